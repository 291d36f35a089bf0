// The frame that holds the bag in hand.

import { drawBag, drawFacts } from "../bag/draw.js";
import { factsBelow } from "../bag/facts.js";
import { fill, h } from "../dom.js";
import { insist } from "../retry.js";
import { loading } from "../widgets.js";

const GO_ON = "Go on without the media";
const MEDIA_WAIT = {
  problem: "Waiting for this bag's media.",
  giveUp: GO_ON,
  discard: GO_ON,
  patience: 4000,
};
const NOT_FETCHED = "This bag's media could not be fetched. Skip it if you cannot judge it.";

export class Stage {
  element = h("div.stage", {}, loading("the bag"));
  drawing = null;
  #context;
  #life = new AbortController();

  constructor(context) {
    this.#context = context;
  }

  /** The bag before stays on the screen, with its blob URLs, until this one can be painted. */
  async draw(bag) {
    const { api, signal } = this.#context;
    const life = new AbortController();
    signal.addEventListener("abort", () => life.abort(), { signal: life.signal });
    const fetched = await insist(() => drawBag(api, bag, life.signal), { ...MEDIA_WAIT, signal });
    const drawing = fetched ?? drawFacts(bag, NOT_FETCHED);
    this.put([drawing.element, factsBelow(drawing, bag)]);
    this.drawing = drawing;
    this.#life = life;
  }

  put(content) {
    this.#life.abort();
    this.drawing = null;
    fill(this.element, content);
  }
}
