// The model's opinion of the bag in hand, for those who ask for it.

import { keyText } from "../bag/facts.js";
import { keysOf } from "../bag/places.js";
import { h } from "../dom.js";
import { guessText, isAudited } from "../format.js";

const REASONS = {
  margin: "Asked because the model is unsure of it.",
  most_positive: "Asked because it looks the most positive.",
  similar: "Asked because it is like the positives so far.",
  described: "Asked because it fits the description.",
  explore: "Asked to explore the pool.",
  random: "Drawn at random.",
  second_opinion: "Asked for a second opinion.",
};

export function guessFor(bag, session) {
  if (isAudited(bag)) return "This bag is part of an audit, so the model's guess stays hidden.";
  if (!bag.reason) return "There is no guess for a bag that was answered earlier or elsewhere.";
  const verdict =
    bag.prediction === null
      ? h("span", {}, "No guess yet: the model needs examples of two classes.")
      : h("span", {}, "The model guesses ", h("strong", {}, guessText(bag, session)));
  return [verdict, h("span.note", {}, `${REASONS[bag.reason]} ${keyText(keysOf(bag))}`)];
}
