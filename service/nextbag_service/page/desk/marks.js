// One bag's marks, until they are sent. A click says “why”, a second one “not it”, and a third neither.

import { isNotIt } from "../format.js";

/** In a single-label session, a mark supports whichever label the bag gets. */
const WHY = null;
const NOT_IT = [];

const isAgainst = (label) => label?.length === 0;

const asSent = (marks) => Array.from(marks, ([instance, label]) => ({ instance, ...(label && { label }) }));

export class Marks {
  #isMultiLabel;
  /** Labels by instance. The service has the standing ones already, so they can only be changed. */
  #standing;
  #own;

  constructor(session, standing = [], own = []) {
    this.#isMultiLabel = session.multi_label;
    const labelOf = (label) => (isNotIt(label, session) ? NOT_IT : session.multi_label ? label : WHY);
    const read = (marks) => new Map(marks.map(({ instance, label }) => [instance, labelOf(label)]));
    [this.#standing, this.#own] = [read(standing), read(own)];
  }

  /** `className` is for a multi-label session. */
  cycle(instance, className) {
    const label = this.#all().get(instance);
    const others = label?.filter((name) => name !== className) ?? [];
    const isWhy = label === WHY || others.length < label?.length;
    if (isWhy) this.#own.set(instance, others.length ? others : NOT_IT);
    else if (!(isAgainst(label) && this.#own.delete(instance))) this.support(instance, className);
  }

  support(instance, className) {
    const classes = new Set([...(this.#all().get(instance) ?? []), className]);
    this.#own.delete(instance);
    this.#own.set(instance, this.#isMultiLabel ? [...classes] : WHY);
  }

  /** No instance can show a class that its bag lacks. */
  keepOnly(classes) {
    for (const marks of [this.#standing, this.#own]) {
      for (const [instance, label] of [...marks].filter(([, label]) => label?.length)) {
        const kept = label.filter((name) => classes.includes(name));
        if (kept.length) marks.set(instance, kept);
        else marks.delete(instance);
      }
    }
  }

  /** Whether the new marks can be added to a bag with this label, which may be null. */
  fit(bagLabel) {
    const fits = (label) =>
      label === WHY ? bagLabel !== null : label.every((name) => bagLabel?.includes(name));
    return [...this.#own.values()].every(fits);
  }

  get drawn() {
    return [...this.#all()].map(([instance, label]) => ({
      instance,
      against: isAgainst(label),
      text: label?.join(", "),
    }));
  }

  get latestWhy() {
    return this.drawn.findLast(({ against }) => !against)?.instance;
  }

  /** To send alone. */
  get added() {
    return asSent(this.#own);
  }

  /** To send with a label, whose marks take the place of those of the label before. */
  get all() {
    return asSent(this.#all());
  }

  #all() {
    return new Map([...this.#standing, ...this.#own]);
  }
}
