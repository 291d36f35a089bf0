// Single-key shortcuts. A key clicks the control that names it in `aria-keyshortcuts`.

import { frontDialog } from "./dialog.js";
import { h } from "./dom.js";

const ACTIVATING_KEYS = ["Enter", " "];
const SCROLLING_KEYS = ["PageDown", "PageUp", "ArrowDown", "ArrowUp", "Home", "End"];
const TEXT_CONTROLS = "input:not([type=range], [type=checkbox]), textarea";

export const keycap = (name) => h("kbd", { "aria-hidden": "true" }, name.toUpperCase());

/** A clicked button that kept the focus would be pressed again by the Enter or Space meant for the next bag. */
export const everyClick = (action) => (event) => {
  if (event.detail) event.currentTarget.blur();
  action(event);
};

/** A click handler that ignores all but the first click of a double click. */
export const singleClick = (action) => everyClick(({ detail }) => detail <= 1 && action());

export const keyButton = (title, key, action, click = singleClick) =>
  h("button", { "aria-keyshortcuts": key, onclick: click(action) }, keycap(key), title);

/** The top row gives digits on any layout, and another alphabet's key gives the Latin one in its place. */
function nameOf({ key, code, shiftKey }) {
  const isOfAnotherAlphabet = code.startsWith("Key") && /^[^\p{ASCII}]$/u.test(key);
  return (code.startsWith("Digit") && !shiftKey) || isOfAnotherAlphabet ? code.at(-1) : key;
}

/** Enter belongs to the link or button that has the focus, unless that is a toggle, which Space works. */
const isTypedIn = ({ key, target }) =>
  target.matches(TEXT_CONTROLS) ||
  (key === "Enter" && target.matches("a, summary, button:not([aria-pressed])"));

/** A key that is held counts once. Keys that scroll go to the bag, unless they have another use. */
export function listenForShortcuts(root, signal) {
  const onKey = (event) => {
    const { key, target } = event;
    if (frontDialog() !== root.closest("dialog")) return;
    // The browser clicks a focused button again and again while Enter is held.
    if (event.repeat && ACTIVATING_KEYS.includes(key) && target.matches("button")) event.preventDefault();
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || isTypedIn(event)) return;
    if (SCROLLING_KEYS.includes(key) && !target.closest(".stage, .sidebar, select"))
      return root.querySelector('.stage [tabindex="0"]')?.focus();
    const control = root.querySelector(`[aria-keyshortcuts="${CSS.escape(nameOf(event))}" i]:not([hidden])`);
    if (!control) return;
    event.preventDefault();
    event.stopPropagation();
    // Or the Enter that follows a tick would go to the focused button, and skip or undo.
    if (key !== "Enter" && target.matches("a, button")) target.blur();
    if (control.matches(TEXT_CONTROLS)) control.focus();
    else control.click();
  };
  document.addEventListener("keydown", onKey, { signal, capture: true });
}
