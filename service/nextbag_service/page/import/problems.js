// What an import has to say about its files.

import { h } from "../dom.js";
import { count } from "../format.js";
import { card, note } from "../widgets.js";
import { OPTION_TITLES, suggestedChange } from "./options.js";

const KINDS = {
  left_out: "Left out",
  without_media: "No media",
  duplicate: "Duplicate",
  kept_label: "Label kept",
  suspect_value: "Odd value",
};

/** With `onChange`, an option that the message suggests is a button that applies it. */
function message({ parts }, options, onChange) {
  return parts.map((part) => {
    if (typeof part === "string") return part;
    const title = [OPTION_TITLES[part.option] ?? part.option, part.value].filter(Boolean).join(": ");
    const change = onChange && suggestedChange(part, options);
    return change
      ? h("button.suggestion", { onclick: () => onChange(change) }, title)
      : h("strong", {}, `“${title}”`);
  });
}

export const errorOf = (job) => job.problems.find(({ kind }) => kind === "error");

export function errorCard(title, job, onChange) {
  const error = errorOf(job);
  return (
    error &&
    h(
      "section.card.advice.failed",
      { role: "alert" },
      h("h2", {}, title),
      h("p", {}, message(error, job.options, onChange)),
    )
  );
}

export function problemsCard({ problems, problem_count, options }) {
  const others = problems.filter(({ kind }) => kind !== "error");
  const row = (problem) =>
    h(
      "li",
      {},
      h("span.chip", {}, KINDS[problem.kind]),
      h("span", {}, problem.name && [h("strong", {}, problem.name), " "], message(problem, options)),
    );
  return (
    others.length > 0 &&
    card(
      "Problems",
      h("ul.rules.scrolling", { tabindex: 0 }, others.map(row)),
      problem_count > problems.length && note(`and ${count(problem_count - problems.length)} more`),
    )
  );
}
