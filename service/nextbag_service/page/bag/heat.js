// Instances' scores as colours.

import { h } from "../dom.js";
import { figure } from "../format.js";

/** From the lowest score to the highest. Blue and yellow stand apart from a pink stain, and for every eye. */
const RAMP = ["#2a4bd7", "#35b6d9", "#f4e842", "#f58a1f", "#d7191c"];
const STEPS = 64;

const channels = (colour) => [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));

const COLOURS = Array.from({ length: STEPS + 1 }, (_, step) => {
  const along = (step / STEPS) * (RAMP.length - 1);
  const [low, high] = [Math.floor(along), Math.ceil(along)].map((at) => channels(RAMP[at]));
  return `rgb(${low.map((value, at) => Math.round(value + (high[at] - value) * (along % 1))).join(" ")})`;
});

export const heatColour = (share) => COLOURS[Math.round(share * STEPS)];

/** Each score as a share of the bag's range, by index and best first. Empty while there is no model. */
export function heatOf(scores) {
  if (!scores?.length || scores[0].score === null) return new Map();
  const [highest, lowest] = [scores[0].score, scores.at(-1).score];
  return new Map(scores.map(({ index, score }) => [index, (score - lowest) / (highest - lowest || 1)]));
}

/** The colours span one bag's scores, so even a negative bag has its red: the figures tell. */
export const legend = (scores) =>
  h(
    "span.note.legend",
    {},
    `Score ${figure(scores.at(-1).score)}`,
    h("span", { style: { background: `linear-gradient(to right, ${RAMP})` } }),
    figure(scores[0].score),
  );
