// A text, with its key sentences marked.

import { fill, h } from "../dom.js";
import { nextFrame } from "../timing.js";
import { pairsOf } from "./places.js";

/** Spans count code points, and JavaScript's strings count an emoji twice. */
function offsetOf(text, codePoints) {
  let offset = 0;
  for (let seen = 0; seen < codePoints && offset < text.length; seen++) {
    offset += text.codePointAt(offset) > 0xffff ? 2 : 1;
  }
  return offset;
}

function marked(text, spans) {
  const ranges = spans.map((span, rank) => [...span.map((at) => offsetOf(text, at)), rank]);
  const parts = [];
  let done = 0;
  for (const [start, end, rank] of ranges.sort(([one], [other]) => one - other)) {
    const from = Math.max(start, done);
    if (end <= from) continue;
    parts.push(text.slice(done, from), h(rank ? "mark.key" : "mark.key.best", {}, text.slice(from, end)));
    done = end;
  }
  return [parts, text.slice(done)];
}

export async function drawText(blob) {
  // A byte-order mark counts as a code point in the spans.
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(await blob.arrayBuffer());
  const body = h("p", { dir: "auto" }, text);
  const element = h("div.text", { tabindex: 0 }, body);
  return {
    element,
    async mark(keyInstances) {
      fill(body, marked(text, pairsOf(keyInstances, "span")));
      await nextFrame();
      const best = body.querySelector(".best");
      if (best) element.scrollTop = best.offsetTop - element.clientHeight / 3;
    },
  };
}
