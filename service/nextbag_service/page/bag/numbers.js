// Instances that have no place to be shown at, as a row of their numbers.

import { fill, h } from "../dom.js";
import { count } from "../format.js";
import { note } from "../widgets.js";
import { heatColour } from "./heat.js";

const ROW_LENGTH = 200;

export function drawNumbers(size) {
  const element = h("div.numbers", { tabindex: 0, role: "group", "aria-label": "Instances" });
  let first = 0;
  let paintRow = () => {};
  const surface = {
    element,
    places: new Map(Array.from({ length: size }, (_, index) => [index, index])),
    paint(highlights, heat) {
      const chip = (index) =>
        h(
          ["span.number", ...(highlights.get(index) ?? [])].join("."),
          {
            onclick: () => surface.onPick(index),
            style: heat.has(index) ? { boxShadow: `inset 0 -5px ${heatColour(heat.get(index))}` } : {},
          },
          index,
        );
      paintRow = () => {
        const shown = Array.from({ length: Math.min(ROW_LENGTH, size - first) }, (_, at) => first + at);
        fill(element, shown.map(chip), shown.length < size && note(`of ${count(size)}`));
      };
      paintRow();
    },
    reveal(index) {
      first = index - (index % ROW_LENGTH);
      paintRow();
      element.scrollTop = (element.children[index - first]?.offsetTop ?? 0) - element.clientHeight / 3;
    },
  };
  return surface;
}
