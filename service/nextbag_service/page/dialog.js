// Modal dialogs.

import { fill, h } from "./dom.js";

export const frontDialog = () => [...document.querySelectorAll("dialog[open]")].at(-1) ?? null;

/** The signal that comes back aborts when the dialog closes. */
export function openDialog(title, viewSignal) {
  const life = new AbortController();
  const body = h("div.dialog-body");
  const close = () => dialog.close();
  const onclose = () => {
    life.abort();
    dialog.remove();
  };
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose },
    h("div.dialog-head", {}, h("h2", {}, title), h("button", { onclick: close }, "Close")),
    h("div.alerts", { role: "alert" }),
    body,
  );
  viewSignal.addEventListener("abort", close, { signal: life.signal });
  document.body.append(dialog);
  dialog.showModal();
  return { dialog, body, close, signal: life.signal };
}

/** Resolves to whether the person goes ahead. The focus starts on the way out. */
export function askFirst({ question, consequence, action }, viewSignal) {
  const { dialog, body, close, signal } = openDialog(question, viewSignal);
  dialog.querySelector("button").textContent = "Cancel";
  return new Promise((resolve) => {
    const onclick = ({ detail }) => {
      if (detail > 1) return;
      resolve(true);
      close();
    };
    fill(body, h("p", {}, consequence), h("div.row", {}, h("button.danger", { onclick }, action)));
    signal.addEventListener("abort", () => resolve(false));
  });
}
