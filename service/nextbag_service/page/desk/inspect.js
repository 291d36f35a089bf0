// One bag, large, with the buttons to set its label.

import { viewerLink } from "../bag/draw.js";
import { keyText } from "../bag/facts.js";
import { keysOf } from "../bag/places.js";
import { openDialog } from "../dialog.js";
import { fill, h } from "../dom.js";
import { annotatorName, guessText, labelText } from "../format.js";
import { listenForShortcuts } from "../keys.js";
import { ClassPicker } from "../picker/picker.js";
import { load } from "../retry.js";
import { glance } from "../timing.js";
import { note } from "../widgets.js";
import { removalButtons } from "./removal.js";
import { Stage } from "./stage.js";

export const voteChips = ({ votes }) =>
  votes.map((vote) => h("span.chip", {}, `${annotatorName(vote.annotator)}: ${labelText(vote.label)}`));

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

/** `row` is a row of any list that names a bag. A label given here is final: it overrules the annotators. */
export async function inspect(viewContext, row, onChange) {
  const { dialog, body, close, signal } = openDialog(row.bag_id, viewContext.signal);
  const context = { ...viewContext, signal };
  const { api, session, outbox } = context;
  const stage = new Stage(context);
  dialog.classList.add("wide");
  fill(body, stage.element);
  const { bags } = await load(() => api.get("/bags", { bag_id: row.bag_id }), signal);
  const bag = { ...row, ...bags[0] };
  await stage.draw(bag);
  stage.drawing.mark(keysOf(bag));

  const change = async (saving) => {
    picker.enabled = false;
    close();
    await saving;
    onChange();
  };
  const picker = new ClassPicker(session, (label) =>
    change(outbox.send({ bag_id: bag.bag_id, label, final: true })),
  );
  picker.reset(bag.label);
  picker.enabled = false;
  const isExcluded = bag.state === "excluded";
  fill(
    body,
    h(
      "div.desk",
      {},
      h(
        "div.desk-bag",
        {},
        h("div.desk-tools", {}, viewerLink(session, bag)),
        stage.element,
        summary(bag, session),
      ),
      h(
        "div.desk-answer",
        {},
        !isExcluded && picker.element,
        h("div.desk-foot", {}, removalButtons(context, bag, change), !isExcluded && picker.saveButton),
      ),
    ),
  );
  listenForShortcuts(body, signal);
  await glance(signal);
  picker.enabled = true;
}
