// The class buttons. One press gives the label; in a multi-label session presses tick classes and Enter sends.

import { fill, h } from "../dom.js";
import { keycap, singleClick } from "../keys.js";
import { classKeys } from "./class-keys.js";
import { classFinder } from "./finder.js";

const FEW_CLASSES = 4;
/** More than these get a finder, and a column of their own where there is room. */
const SEVERAL_CLASSES = 10;

export class ClassPicker {
  #classes;
  #isMultiLabel;
  #onLabel;
  #onTicks;
  #buttons;
  #finder;
  #ticks = h("div.ticks");
  #ticked = new Set();
  #isEnabled = true;

  /** `onTicks` is given the ticked classes, the latest last, whenever the person changes them. */
  constructor(session, onLabel, onTicks = () => {}) {
    const { classes } = session;
    this.#classes = classes;
    this.#isMultiLabel = session.multi_label;
    this.#onLabel = onLabel;
    this.#onTicks = onTicks;
    this.#buttons = classKeys(classes).map((key, at) =>
      h(
        "button.class",
        { "aria-keyshortcuts": key, onclick: singleClick(() => this.#press(classes[at])) },
        key && keycap(key),
        h("span", {}, classes[at]),
      ),
    );
    const save = () => this.#sendTicked();
    /** Multi-label only. It is not part of `element`, so that it can stand where it is always in view. */
    this.saveButton = session.multi_label
      ? h("button.send", { "aria-keyshortcuts": "Enter", onclick: singleClick(save) }, keycap("↵"), h("span"))
      : null;
    const isCrowded = classes.length > SEVERAL_CLASSES;
    const onPick = (name) => this.#press(name, true);
    this.#finder = isCrowded ? classFinder(classes, this.#buttons, { onPick, onEmptyEnter: save }) : null;
    this.element = h(
      isCrowded ? "div.picker.crowded" : "div.picker",
      { role: "group", "aria-label": "Classes" },
      this.#finder?.element,
      h(classes.length > FEW_CLASSES ? "div.classes.many" : "div.classes", {}, this.#buttons),
      session.multi_label && classes.length > FEW_CLASSES && this.#ticks,
    );
    this.reset();
  }

  set enabled(isEnabled) {
    this.#isEnabled = isEnabled;
    for (const button of [...this.#buttons, this.saveButton]) if (button) button.ariaDisabled = !isEnabled;
  }

  get ticked() {
    return this.#classes.filter((name) => this.#ticked.has(name));
  }

  reset(label) {
    this.#ticked = new Set([label ?? []].flat());
    this.#draw();
  }

  tick(name) {
    this.#ticked.add(name);
    this.#draw();
  }

  clearFinder() {
    this.#finder?.clear();
  }

  /** Says whether the press was taken. A class that was found by name is never unticked. */
  #press(name, wasFound = false) {
    if (!this.#isEnabled) return false;
    if (this.#isMultiLabel) {
      if (!this.#ticked.delete(name) || wasFound) this.#ticked.add(name);
      this.#draw();
      this.#onTicks([...this.#ticked]);
    } else {
      this.reset(name);
      this.#onLabel(name);
    }
    return true;
  }

  #sendTicked() {
    if (this.#isEnabled && this.#isMultiLabel) this.#onLabel(this.ticked);
  }

  #draw() {
    this.#buttons.forEach((button, at) => {
      const isTicked = this.#ticked.has(this.#classes[at]);
      button.classList.toggle("ticked", isTicked);
      if (this.#isMultiLabel) button.ariaPressed = isTicked;
    });
    if (!this.#isMultiLabel) return;
    const chip = (name) =>
      h(
        "button.chip.strong",
        { "aria-label": `Untick ${name}`, title: name, onclick: singleClick(() => this.#press(name)) },
        h("span.name", {}, name),
        "×",
      );
    fill(this.#ticks, [...this.#ticked].map(chip));
    this.saveButton.lastChild.textContent = this.#ticked.size ? "Save" : "None of these";
    this.saveButton.classList.toggle("primary", this.#ticked.size > 0);
  }
}
