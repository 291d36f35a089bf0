// Finds one of many classes by part of its name. It keeps the keys until Escape.

import { h } from "../dom.js";

const STEPS = { ArrowDown: 1, ArrowUp: -1 };

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").trim().toLowerCase();

/** `buttons` are those of `classes`. `onPick(name)` says whether it took the class. */
export function classFinder(classes, buttons, { onPick, onEmptyEnter }) {
  const names = classes.map(plain);
  let found = [];
  let active;

  function activate(at) {
    active = at;
    for (const [each, button] of buttons.entries()) button.classList.toggle("active", each === at);
    buttons[at]?.scrollIntoView({ block: "nearest" });
  }

  function filter() {
    const typed = plain(input.value);
    found = [...names.keys()].filter((at) => names[at].includes(typed));
    for (const [at, button] of buttons.entries()) button.hidden = !found.includes(at);
    const best = found.find((at) => names[at] === typed) ?? found.find((at) => names[at].startsWith(typed));
    activate(typed ? (best ?? found[0]) : undefined);
  }

  function clear() {
    input.value = "";
    filter();
  }

  function onkeydown(event) {
    if (event.isComposing) return;
    if (Object.hasOwn(STEPS, event.key)) {
      const from = active === undefined ? Math.min(0, -STEPS[event.key]) : found.indexOf(active);
      activate(found.at((from + STEPS[event.key]) % found.length));
    } else if (event.key === "Escape") {
      clear();
      input.blur();
    } else if (event.key !== "Enter" || event.repeat) return;
    else if (active === undefined) input.value || onEmptyEnter();
    else if (onPick(classes[active])) clear();
    event.preventDefault();
  }

  const input = h("input", {
    type: "search",
    "aria-label": "Find a class",
    "aria-keyshortcuts": "/",
    placeholder: "Find a class (/)",
    oninput: filter,
    onkeydown,
  });
  filter();
  return { element: input, clear };
}
