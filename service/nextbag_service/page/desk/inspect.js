// One bag, large, in a dialog: to label it, mark it or remove it.

import { keyText } from "../bag/facts.js";
import { keysOf } from "../bag/places.js";
import { openDialog } from "../dialog.js";
import { fill, h } from "../dom.js";
import { annotatorName, answerText, guessText, labelText } from "../format.js";
import { keyButton, listenForShortcuts } from "../keys.js";
import { instanceExport } from "../results/instance-export.js";
import { load } from "../retry.js";
import { glance } from "../timing.js";
import { note } from "../widgets.js";
import { Bench } from "./bench.js";
import { removalButtons } from "./removal.js";
import { toolbar } from "./toolbar.js";

export const voteChips = ({ votes }) =>
  votes.map((vote) =>
    h(
      "span.chip",
      {},
      `${annotatorName(vote.annotator)}: ${answerText(vote)}`,
      vote.note && ` · ${vote.note}`,
    ),
  );

/** An owner's word overrules the annotators', except on an open bag that a search has turned up. */
export const weightOf = ({ isAdmin, view }, bag) =>
  isAdmin && (view !== "search" || bag.label !== null || bag.state === "review") ? { final: true } : {};

function standing(bag) {
  if (bag.state === "excluded") return "Excluded: it is asked of nobody, and has no label.";
  if (bag.state === "review") return "The answers for this bag differ.";
  return bag.label === null ? "No label yet." : ["Labeled ", h("strong", {}, labelText(bag.label)), "."];
}

function summary(bag, session) {
  const guesser = bag.doubt ? "Without this label, the model" : "The model";
  return h(
    "div.caption",
    {},
    h("p", {}, standing(bag)),
    bag.votes && voteChips(bag),
    bag.prediction ? note(`${guesser} guesses ${guessText(bag, session)}. ${keyText(keysOf(bag))}`) : null,
  );
}

/** A row of the history is about an earlier moment, and an annotator's row holds all that they may know. */
async function currentBag({ api, isAdmin, signal }, row) {
  if (!isAdmin) return row;
  const { bags } = await load(() => api.get("/bags", { bag_id: row.bag_id }), signal);
  return { ...row, ...bags[0] };
}

/** `row` is a row of any list that names a bag. */
export async function inspect(viewContext, row, onChange) {
  const { dialog, body, close, signal } = openDialog(row.bag_id, viewContext.signal);
  const context = { ...viewContext, signal };
  const { session, outbox, isAdmin } = context;

  async function change(saving) {
    bench.enabled = false;
    close();
    await saving;
    onChange();
  }
  const send = (answer) => change(outbox.send({ bag_id: bag.bag_id, ...answer, ...weightOf(context, bag) }));
  const news = h("p.news.name", { role: "status" });
  const keep = keyButton("Save marks and note", "s", () => bench.additions && send(bench.additions));
  keep.classList.add("primary");
  keep.hidden = true;
  const bench = new Bench(context, {
    onAnswer: send,
    onChange: () => keep.toggleAttribute("hidden", !bench.additions),
    onNews: (line) => fill(news, line),
    hasHeat: isAdmin,
  });
  bench.enabled = false;

  dialog.classList.add("wide");
  fill(body, bench.stage.element);
  const bag = await currentBag(context, row);
  await bench.stage.draw(bag);
  const { picker } = bag.state === "excluded" ? {} : bench;
  const head = h(
    "div.desk-head",
    {},
    summary(bag, session),
    toolbar(bench.tools, isAdmin && instanceExport(context, bag)),
  );
  const foot = h(
    "div.desk-foot",
    {},
    isAdmin && removalButtons(context, bag, change),
    news,
    keep,
    picker?.saveButton,
  );
  fill(
    body,
    h(
      "div.desk",
      {},
      h("div.desk-bag", {}, head, bench.stage.element, bench.note.field),
      h("div.desk-answer", {}, picker?.element, foot),
    ),
  );
  bench.take(bag);
  bench.showKeys(true);
  listenForShortcuts(body, signal);
  await glance(signal);
  bench.enabled = true;
}
