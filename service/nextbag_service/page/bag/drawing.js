// What every kind of bag shares: which instances stand out, and the keys that move among them and mark one.
//
// A kind supplies a surface:
//   element, places            the instances that it can point out, as a map from their indices
//   paint(highlights, heat)    maps from indices: to class names, and to scores from 0 to 1
//   reveal(index, isClosely)   brings one into view
//   onPick                     is set here, and called with the index that was clicked
// and optionally neighbour(index, [right, down]), zoom(factor), play(index), silence(), tools and shownMeta.

import { frontDialog } from "../dialog.js";
import { fill, h } from "../dom.js";
import { count, figure } from "../format.js";
import { everyClick, keycap } from "../keys.js";
import { heatOf, legend } from "./heat.js";
import { drawNumbers } from "./numbers.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_STEP = 2;

const tool = (title, key, action) => h("button", { onclick: everyClick(action) }, keycap(key), title);

export class Drawing {
  #state = { keys: [], marks: [], onMark: null, focus: null, scores: null };
  #heat = new Map();
  #cursor = null;
  /** How far the best instances have been stepped through. */
  #rank = -1;
  #toolsFor;
  #surface;
  #pointer;
  #status = h("span.note.cursor-text", { "aria-live": "polite" });
  #tools = h("div.tools");

  /** `size` is the number of instances. */
  constructor(surface, size, signal) {
    this.#surface = surface;
    // Where the picture, text or sound cannot point instances out, their numbers do.
    this.#pointer = surface.places.size ? surface : drawNumbers(size ?? 0);
    this.#pointer.onPick = (index) => this.#pick(index);
    this.shownMeta = surface.shownMeta ?? [];
    this.element = h("div.drawing", {}, [...new Set([surface.element, this.#pointer.element])], this.#tools);
    document.addEventListener("keydown", (event) => this.#onKey(event), { signal });
  }

  /**
   * Changes any of these, and keeps the rest:
   *   keys     the model's key instances, best first
   *   marks    `[{ instance, against, text }]`, where `against` says "is not it", and `text` names a class
   *   onMark   called with the index of an instance that is clicked, or chosen with Space
   *   focus    the index of an instance to show in its context, or null
   *   scores   `[{ index, score }]`, best first, or null
   */
  show(changes) {
    const before = this.#state;
    this.#state = { ...before, ...changes };
    const { keys, focus, scores } = this.#state;
    if (scores !== before.scores) this.#heat = heatOf(scores);
    this.#drawTools();
    if (this.#has(focus) && focus !== before.focus) return this.#moveTo(focus, true);
    this.#paint();
    const best = keys[0]?.index;
    if (this.#cursor === null && this.#has(best) && best !== before.keys[0]?.index)
      this.#pointer.reveal(best);
  }

  /** For a drawing that is only looked at. A browser has too few connections for a gallery of players. */
  dropControls() {
    this.#tools.remove();
    this.#surface.silence?.();
  }

  #has(index) {
    return this.#pointer.places.has(index);
  }

  #ranked() {
    const ranked = this.#heat.size ? [...this.#heat.keys()] : this.#state.keys.map(({ index }) => index);
    return ranked.filter((index) => this.#has(index));
  }

  #paint() {
    const { keys, marks, focus, onMark } = this.#state;
    const highlights = new Map();
    const add = (index, ...names) =>
      this.#has(index) && highlights.set(index, [...(highlights.get(index) ?? []), ...names]);
    for (const { index } of keys.toReversed()) add(index, "key");
    add(keys[0]?.index, "best");
    for (const { instance, against } of marks) add(instance, against ? "against" : "why");
    add(focus, "focus");
    if (this.#cursor !== focus) add(this.#cursor, "cursor");
    this.element.classList.toggle("markable", Boolean(onMark));
    this.#pointer.paint(highlights, this.#heat);
    fill(this.#status, this.#cursor !== null && this.#describe(this.#cursor));
  }

  #describe(index) {
    const mark = this.#state.marks.find(({ instance }) => instance === index);
    const rank = this.#state.scores?.findIndex((each) => each.index === index && each.score !== null) ?? -1;
    const parts = [
      `Instance ${index}`,
      rank >= 0 && `score ${figure(this.#state.scores[rank].score)}, rank ${count(rank + 1)}`,
      mark && (mark.against ? "is not it" : "is why"),
      mark?.text,
    ];
    return parts.filter(Boolean).join(" · ");
  }

  #drawTools() {
    const { zoom, tools } = this.#surface;
    const canMark = this.#state.onMark && this.#pointer.places.size > 0;
    const wanted = [canMark, this.#ranked().length > 1, this.#state.scores];
    // Drawn anew, a button would lose the focus.
    if (this.#toolsFor?.every((each, at) => each === wanted[at])) return;
    this.#toolsFor = wanted;
    fill(
      this.#tools,
      tools,
      zoom && [tool("Zoom in", "+", () => zoom(ZOOM_STEP)), tool("Out", "−", () => zoom(1 / ZOOM_STEP))],
      wanted[1] && tool("Next best", ".", () => this.#stepBest(1)),
      canMark ? h("span.note.hint", {}, keycap("←"), keycap("→"), "move", keycap("Space"), "mark") : null,
      this.#status,
      this.#heat.size > 0 && legend(this.#state.scores),
    );
  }

  #moveTo(index, isClosely) {
    this.#cursor = index;
    this.#pointer.reveal(index, isClosely);
    this.#pointer.play?.(index);
    this.#paint();
  }

  #pick(index) {
    const { onMark } = this.#state;
    this.#cursor = index;
    this.#pointer.play?.(index);
    this.#paint();
    onMark?.(index);
  }

  /** The first step starts at what is already pointed out. */
  #step([right, down]) {
    const indices = [...this.#pointer.places.keys()];
    if (this.#cursor === null) return this.#moveTo(this.#ranked()[0] ?? indices[0]);
    const next = this.#pointer.neighbour
      ? this.#pointer.neighbour(this.#cursor, [right, down])
      : indices[indices.indexOf(this.#cursor) + right];
    this.#moveTo(next ?? this.#cursor);
  }

  #stepBest(by) {
    const ranked = this.#ranked();
    if (!ranked.length) return;
    this.#rank = Math.max(0, Math.min(ranked.length - 1, this.#rank + by));
    this.#moveTo(ranked[this.#rank], true);
  }

  #actionFor({ key, target, repeat }) {
    const { zoom } = this.#surface;
    if (zoom && ["+", "=", "-"].includes(key)) return () => zoom(key === "-" ? 1 / ZOOM_STEP : ZOOM_STEP);
    if (!this.#pointer.places.size) return null;
    if (key === "." || key === ",") return () => this.#stepBest(key === "." ? 1 : -1);
    // Up and down are left to scroll a text.
    if (key in ARROWS && (ARROWS[key][0] || this.#pointer.neighbour)) {
      return () => {
        if (target.matches("a, button")) target.blur();
        this.#step(ARROWS[key]);
      };
    }
    const isMarking = key === " " && this.#state.onMark && this.#cursor !== null && !target.matches("button");
    return isMarking ? () => repeat || this.#state.onMark(this.#cursor) : null;
  }

  #onKey(event) {
    const front = frontDialog() ?? document;
    const isInFront = front.contains(this.element) && !this.element.closest("[inert]");
    const isForOthers = event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented;
    if (!isInFront || isForOthers || event.target.matches("input, textarea, select, summary, audio")) return;
    const action = this.#actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  }
}
