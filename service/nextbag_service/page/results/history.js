// Who said what and when, newest first, with a way to take it back or correct it.

import { inspect } from "../desk/inspect.js";
import { h } from "../dom.js";
import { annotatorName, answerText, markText } from "../format.js";
import { singleClick } from "../keys.js";
import { pager } from "../pager.js";
import { note, state, table, time } from "../widgets.js";

const ROWS_PER_PAGE = 50;
const NAMED_MARKS = 4;

function details({ label, marks, note: words }) {
  const named = marks.slice(0, NAMED_MARKS).map(markText).join("; ");
  const more = marks.length > NAMED_MARKS && ` and ${marks.length - NAMED_MARKS} more`;
  return [
    marks.length > (label === null ? 1 : 0) && note("Marks: ", named, more),
    words && h("p.said", { dir: "auto" }, words),
  ];
}

function cells(context, answer, refresh) {
  const undo = () => context.outbox.undo(answer).then(refresh);
  const action = (title, run) =>
    h("button.quiet", { "aria-label": `${title} ${answer.bag_id}`, onclick: singleClick(run) }, title);
  const said = h("span.chip", {}, answerText(answer));
  return [
    answer.bag_id,
    h(
      "div",
      {},
      answer.undone
        ? [h("s", {}, said), " undone"]
        : [said, answer.final ? " final" : answer.replaced && " correction"],
      details(answer),
    ),
    answer.uploaded ? "(uploaded)" : annotatorName(answer.annotator),
    time(answer.created_at),
    h(
      "span.row",
      {},
      action("Correct", () => inspect(context, answer, refresh)),
      !answer.undone && action("Undo", undo),
    ),
  ];
}

export function history(context) {
  const draw = (answers, { refresh }) => {
    if (!answers.length) return state("No answers yet", h("p", {}, "Give the first one under Label."));
    const rows = answers.map((answer) => cells(context, answer, refresh));
    return h("div.card.history", {}, table(["Bag", "Answer", "Annotator", "Time", "Change"], rows));
  };
  const fetchPage = (page) => context.api.get("/answers", { order: "newest", ...page });
  return pager(context.signal, { fetchPage, name: "answers", limit: ROWS_PER_PAGE, draw });
}
