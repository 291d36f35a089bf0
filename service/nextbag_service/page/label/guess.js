// The model's opinion of the bag in hand, for those who ask for it.

import { keyText } from "../bag/facts.js";
import { keysOf } from "../bag/places.js";
import { h } from "../dom.js";
import { guessText } from "../format.js";

const REASONS = {
  margin: "Asked because the model is unsure of it.",
  most_positive: "Asked because it looks the most positive.",
  similar: "Asked because it is like the positives so far.",
  explore: "Asked to explore the pool.",
  random: "Drawn at random.",
  second_opinion: "Asked for a second opinion.",
};

/** An audit judges the model, so its labels must owe nothing to the model. */
export const isAudited = (bag) => bag.reason === "audit";

export const keysToShow = (bag) => (isAudited(bag) ? [] : keysOf(bag));

export function guessFor(bag, session) {
  if (isAudited(bag)) return "This bag is part of an audit, so the model's guess stays hidden.";
  if (!bag.reason) return "There is no guess for a bag that was answered before this page was opened.";
  const verdict =
    bag.prediction === null
      ? h("span", {}, "No guess yet: the model needs examples of two classes.")
      : h("span", {}, "The model guesses ", h("strong", {}, guessText(bag, session)));
  return [verdict, h("span.note", {}, `${REASONS[bag.reason]} ${keyText(keysOf(bag))}`)];
}
