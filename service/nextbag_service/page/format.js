// Values as people read them.

export const count = (number) => number.toLocaleString("en");

export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export const percent = (share) => `${Math.round(100 * share)}%`;

export const figure = (number) => number.toFixed(2);

export const bytesText = (bytes) =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${count(Number((bytes / 1e6).toPrecision(3)))} MB`;

export const moment = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const annotatorName = (name) => name ?? "(no name)";

export const labelText = (label) =>
  Array.isArray(label) ? label.join(", ") || "none of the classes" : label;

/** An audit judges the model, so its labels must owe nothing to the model. */
export const isAudited = (bag) => bag.reason === "audit";

export const isNotIt = (label, { positive_class }) =>
  label?.length === 0 || Boolean(label && positive_class && label !== positive_class);

export const markText = ({ instance, label }) =>
  `instance ${instance}: ${label?.length === 0 ? "not it" : labelText(label ?? "why")}`;

export function answerText({ skip, exclude, label = null, marks = [] }) {
  if (skip || exclude) return skip ? "skipped" : "excluded";
  if (label !== null) return labelText(label);
  if (!marks.length) return "a note";
  return marks.length > 1 ? plural(marks.length, "mark") : markText(marks[0]);
}

export const openBags = (counts) => counts.bags - counts.labeled - counts.review - counts.excluded;

export const auditAnswers = ({ labeled, waiting, review }) => labeled + waiting + review;

export const auditText = (audit) =>
  [
    `${count(auditAnswers(audit))} of ${plural(audit.size, "bag")} answered`,
    audit.waiting && `${count(audit.waiting)} awaiting a second opinion`,
    audit.review && `${count(audit.review)} in review`,
  ]
    .filter(Boolean)
    .join(", ");

/** The probability is of the class that the bag was ranked for, or else of the positive or the top one. */
export function guessText({ prediction, probability, rankedFor }, session) {
  const isOfAnother = prediction !== (rankedFor ?? session.positive_class ?? prediction);
  const isUnknown =
    probability === null || session.multi_label || (isOfAnother && session.classes.length > 2);
  if (isUnknown) return labelText(prediction);
  const chance = isOfAnother ? 1 - probability : probability;
  return `${prediction} (${chance > 0.99 ? "over 99%" : percent(chance)})`;
}
