// Which part of a picture or a recording is on the screen. Drag, wheel and pinch change it.
// A box is [left, top, right, bottom], in the units of what is shown.

/** What is costly to draw is stretched to fit until the view has rested this long. */
export const REST_MS = 80;

const DRAG_PIXELS = 6;
const WHEEL_PIXELS_TO_DOUBLE = 200;
const PIXELS_A_LINE = 30;

export const middleOf = ([left, top, right, bottom]) => [(left + right) / 2, (top + bottom) / 2];

/** The largest of 1, 2 and 5 times a power of ten that is no more than this: a step for a scale. */
export function roundDown(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [5, 2, 1].find((lead) => lead * power <= value * 1.000001);
}

const clamp = (value, lowest, highest) => Math.max(lowest, Math.min(highest, value));

export class Viewport {
  /** Screen pixels to a unit. */
  scale = 1;
  /** What is on the screen. */
  box;
  /** The element's width and height. */
  size = [0, 0];
  isWhole = true;

  #element;
  #whole;
  #wanted;
  #options;
  #pointers = new Map();
  #dragged = 0;

  /** `closest` is the highest scale, and `widest` the most units that are shown across. */
  constructor(element, whole, options) {
    this.#element = element;
    this.#options = { widest: Infinity, ...options };
    this.box = this.#wanted = this.#whole = whole;
    new ResizeObserver(() => this.frame(this.#wanted)).observe(element);
    element.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    element.addEventListener("pointerdown", (event) => this.#onPress(event));
    element.addEventListener("pointermove", (event) => this.#onMove(event));
    element.addEventListener("pointerup", (event) => this.#onRelease(event));
    element.addEventListener("pointercancel", (event) => this.#pointers.delete(event.pointerId));
  }

  toScreen([x, y]) {
    return [(x - this.box[0]) * this.scale, (y - this.box[1]) * this.scale];
  }

  /** Shows the box as large as it fits. An element that is not on the page yet does so once it is. */
  frame(wanted) {
    this.#wanted = wanted;
    this.size = [this.#element.clientWidth, this.#element.clientHeight];
    if (this.size.includes(0)) return;
    this.scale = this.#allowed(this.#fitting(wanted));
    this.isWhole = this.scale <= 1.001 * this.#fitting(this.#whole);
    const [[left, right], [top, bottom]] = [0, 1].map((axis) => {
      const half = this.size[axis] / this.scale / 2;
      const [low, high] = [this.#whole[axis] + half, this.#whole[axis + 2] - half];
      const middle = low < high ? clamp(middleOf(wanted)[axis], low, high) : middleOf(this.#whole)[axis];
      return [middle - half, middle + half];
    });
    this.box = [left, top, right, bottom];
    this.#element.classList.toggle("zoomed", !this.isWhole);
    this.#options.onChange();
  }

  centreOn(point) {
    const shown = this.size.includes(0) ? this.#wanted : this.box;
    this.frame(shown.map((edge, at) => edge + point[at % 2] - middleOf(shown)[at % 2]));
  }

  /** Keeps the scale, and moves only if part of the box is off the screen. */
  include(box) {
    const isInside = box.every((edge, at) => (at < 2 ? edge >= this.box[at] : edge <= this.box[at]));
    if (!isInside || this.size.includes(0)) this.centreOn(middleOf(box));
  }

  zoom(factor, about = middleOf(this.box)) {
    const applied = this.#allowed(this.scale * factor) / this.scale;
    this.frame(this.box.map((edge, at) => about[at % 2] + (edge - about[at % 2]) / applied));
  }

  #fitting([left, top, right, bottom]) {
    return Math.min(this.size[0] / (right - left), this.size[1] / (bottom - top));
  }

  #allowed(scale) {
    const farthest = Math.max(this.#fitting(this.#whole), this.size[0] / this.#options.widest);
    return clamp(scale, farthest, this.#options.closest);
  }

  #pan(pixels) {
    this.frame(this.box.map((edge, at) => edge + pixels[at % 2] / this.scale));
  }

  #pointAt([x, y]) {
    const { left, top } = this.#element.getBoundingClientRect();
    return [this.box[0] + (x - left) / this.scale, this.box[1] + (y - top) / this.scale];
  }

  #onWheel(event) {
    event.preventDefault();
    const [across, down] = [event.deltaX, event.deltaY].map(
      (by) => by * (event.deltaMode ? PIXELS_A_LINE : 1),
    );
    if (Math.abs(across) > Math.abs(down)) this.#pan([across, 0]);
    else this.zoom(2 ** (-down / WHEEL_PIXELS_TO_DOUBLE), this.#pointAt([event.clientX, event.clientY]));
  }

  #onPress(event) {
    if (event.button) return;
    this.#element.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, [event.clientX, event.clientY]);
    this.#dragged = this.#pointers.size > 1 ? Infinity : 0;
  }

  #onMove({ pointerId, clientX, clientY }) {
    const [from, to] = [this.#pointers.get(pointerId), [clientX, clientY]];
    if (!from) return;
    const other = [...this.#pointers.values()].find((point) => point !== from);
    const distance = (one, two) => Math.hypot(one[0] - two[0], one[1] - two[1]);
    this.#pointers.set(pointerId, to);
    this.#dragged += distance(from, to);
    if (other) this.zoom(distance(to, other) / distance(from, other) || 1, this.#pointAt(other));
    else this.#pan([from[0] - to[0], from[1] - to[1]]);
  }

  #onRelease({ pointerId, clientX, clientY }) {
    const isTap = this.#pointers.delete(pointerId) && this.#dragged < DRAG_PIXELS;
    if (isTap) this.#options.onTap(this.#pointAt([clientX, clientY]));
  }
}
