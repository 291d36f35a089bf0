// Values as people read them.

export const count = (number) => number.toLocaleString("en");

export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export const percent = (share) => `${Math.round(100 * share)}%`;

export const figure = (number) => number.toFixed(2);

export const moment = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const annotatorName = (name) => name ?? "(no name)";

export const labelText = (label) =>
  Array.isArray(label) ? label.join(", ") || "none of the classes" : label;

export function answerText(answer) {
  if (answer.skip) return "skipped";
  return answer.exclude ? "excluded" : labelText(answer.label);
}

/** The probability is of the class that the bag was ranked for, or else of the positive or the top one. */
export function guessText({ prediction, probability, rankedFor }, session) {
  const isOfAnother = prediction !== (rankedFor ?? session.positive_class ?? prediction);
  const isUnknown =
    probability === null || session.multi_label || (isOfAnother && session.classes.length > 2);
  if (isUnknown) return labelText(prediction);
  const chance = isOfAnother ? 1 - probability : probability;
  // Calibration can put the predicted one of two classes below a half, which would read as a contradiction.
  if (session.classes.length === 2 && chance < 0.5) return `${prediction} (uncertain)`;
  return `${prediction} (${chance > 0.99 ? "over 99%" : percent(chance)})`;
}
