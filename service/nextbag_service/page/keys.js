// Single-key shortcuts. A key clicks the control that names it in `aria-keyshortcuts`.

import { h } from "./dom.js";

const ACTIVATING_KEYS = ["Enter", " "];

export const keycap = (name) => h("kbd", { "aria-hidden": "true" }, name.toUpperCase());

/** A click handler that ignores all but the first click of a double click. */
export const singleClick = (action) => (event) => {
  // A clicked button that kept the focus would be pressed again by the Enter or Space meant for the next bag.
  if (event.detail) event.currentTarget.blur();
  if (event.detail <= 1) action();
};

export const keyButton = (title, key, action) =>
  h("button", { "aria-keyshortcuts": key, onclick: singleClick(action) }, keycap(key), title);

/** Enter belongs to the link or button that has the focus, unless that is a toggle, which Space works. */
const isTypedIn = ({ key, target }) =>
  target.matches(key === "Enter" ? "input, a, button:not([aria-pressed])" : "input");

/** A key that is held counts once. */
export function listenForShortcuts(root, signal) {
  const onKey = (event) => {
    // The browser clicks a focused button again and again while Enter is held.
    if (event.repeat && ACTIVATING_KEYS.includes(event.key) && event.target.matches("button"))
      event.preventDefault();
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || isTypedIn(event)) return;
    const control = root.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}" i]`);
    if (!control) return;
    event.preventDefault();
    // Or the Enter that follows a tick would go to the focused button, and skip or undo.
    if (event.key !== "Enter" && event.target.matches("a, button")) event.target.blur();
    if (control.matches("input")) control.focus();
    else control.click();
  };
  document.addEventListener("keydown", onKey, { signal });
}
