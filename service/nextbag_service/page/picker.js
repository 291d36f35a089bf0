// The class buttons. One press gives the label; in a multi-label session presses tick classes and Enter sends.

import { h } from "./dom.js";
import { keycap, singleClick } from "./keys.js";

// H, P, S, U and V are taken by the labeling view.
const CLASS_KEYS = [..."1234567890abcdefgijklmnoqrtwxyz"];
const FEW_CLASSES = 4;

export class ClassPicker {
  #classes;
  #isMultiLabel;
  #onLabel;
  #buttons;
  #send;
  #finder;
  #ticked = new Set();
  #isEnabled = true;

  constructor(session, onLabel) {
    this.#classes = session.classes;
    this.#isMultiLabel = session.multi_label;
    this.#onLabel = onLabel;
    this.#buttons = session.classes.map((name, at) =>
      h(
        "button.class",
        { "aria-keyshortcuts": CLASS_KEYS[at], onclick: singleClick(() => this.#press(name)) },
        at < CLASS_KEYS.length && keycap(CLASS_KEYS[at]),
        h("span", {}, name),
      ),
    );

    this.#send = session.multi_label
      ? h(
          "button.send",
          { "aria-keyshortcuts": "Enter", onclick: singleClick(() => this.#sendTicked()) },
          keycap("↵"),
          h("span"),
        )
      : null;
    this.#finder = session.classes.length > CLASS_KEYS.length ? this.#makeFinder() : null;
    const classes = h(
      session.classes.length > FEW_CLASSES ? "div.classes.many" : "div.classes",
      {},
      this.#buttons,
    );
    this.element = h(
      "div.picker",
      { role: "group", "aria-label": "Classes" },
      this.#finder,
      classes,
      this.#send,
    );
    this.reset();
  }

  set enabled(isEnabled) {
    this.#isEnabled = isEnabled;
    for (const button of this.element.querySelectorAll("button")) button.ariaDisabled = !isEnabled;
  }

  reset(label) {
    this.#ticked = new Set([label ?? []].flat());
    this.#draw();
  }

  #press(name) {
    if (!this.#isEnabled) return;
    if (!this.#isMultiLabel) {
      this.reset(name);
      this.#onLabel(name);
    } else {
      if (!this.#ticked.delete(name)) this.#ticked.add(name);
      this.#draw();
    }
  }

  #sendTicked() {
    if (this.#isEnabled) this.#onLabel(this.#classes.filter((name) => this.#ticked.has(name)));
  }

  #draw() {
    this.#buttons.forEach((button, at) => {
      const isTicked = this.#ticked.has(this.#classes[at]);
      button.classList.toggle("ticked", isTicked);
      if (this.#isMultiLabel) button.ariaPressed = isTicked;
    });
    if (!this.#send) return;
    this.#send.lastChild.textContent = this.#ticked.size ? "Save" : "None of these";
    this.#send.classList.toggle("primary", this.#ticked.size > 0);
  }

  /** With more classes than keys, type part of a name; Enter picks it once it leaves no doubt. */
  #makeFinder() {
    const typed = () => finder.value.trim().toLowerCase();
    const fits = (name) => name.toLowerCase().includes(typed());
    const oninput = () => {
      for (const [at, button] of this.#buttons.entries()) button.hidden = !fits(this.#classes[at]);
    };
    const onkeydown = (event) => {
      const found = this.#classes.filter(fits);
      const name = found.length === 1 ? found[0] : found.find((each) => each.toLowerCase() === typed());
      if (event.key !== "Enter" || event.repeat || event.isComposing || !name) return;
      this.#press(name);
      finder.value = "";
      finder.blur();
      oninput();
    };
    const finder = h("input", {
      type: "search",
      "aria-label": "Find a class",
      "aria-keyshortcuts": "/",
      placeholder: "Find a class (/)",
      oninput,
      onkeydown,
    });
    return finder;
  }
}
