// One bag, large, with the buttons to set its label.

import { drawBag, viewerLink } from "../bag/draw.js";
import { factsBelow, keyText } from "../bag/facts.js";
import { keysOf } from "../bag/places.js";
import { fill, h } from "../dom.js";
import { annotatorName, guessText, labelText } from "../format.js";
import { listenForShortcuts } from "../keys.js";
import { ClassPicker } from "../picker.js";
import { load } from "../retry.js";
import { glance } from "../timing.js";
import { loading, note, openDialog } from "../widgets.js";

export const voteChips = ({ votes }) =>
  votes.map((vote) => h("span.chip", {}, `${annotatorName(vote.annotator)}: ${labelText(vote.label)}`));

function standing(bag) {
  if (bag.state === "excluded") return "Excluded. To label it, first undo the exclusion under History.";
  if (bag.state === "review") return "The answers for this bag differ.";
  return bag.label === null ? "No label yet." : ["Labeled ", h("strong", {}, labelText(bag.label)), "."];
}

/** `row` is a row of any list that names a bag. A label given here is final: it overrules the annotators. */
export async function inspect({ api, session, outbox, signal: viewSignal }, row, onChange) {
  const { dialog, body, close, signal } = openDialog(row.bag_id, viewSignal);
  dialog.classList.add("wide");
  fill(body, loading("the bag"));
  const { bags } = await load(() => api.get("/bags", { bag_id: row.bag_id }), signal);
  const bag = { ...row, ...bags[0] };
  const drawing = await load(() => drawBag(api, bag, signal), signal);
  drawing.mark(keysOf(bag));

  const picker = new ClassPicker(session, async (label) => {
    picker.enabled = false;
    close();
    await outbox.send({ bag_id: bag.bag_id, label, final: true });
    onChange();
  });
  picker.reset(bag.label);
  picker.enabled = false;
  listenForShortcuts(body, signal);
  const guesser = bag.doubt ? "Without this label, the model" : "The model";
  const summary = h(
    "div",
    {},
    h("p", {}, standing(bag)),
    bag.votes && h("div.caption", {}, voteChips(bag)),
    bag.prediction ? note(`${guesser} guesses ${guessText(bag, session)}. ${keyText(keysOf(bag))}`) : null,
  );
  fill(
    body,
    h("div.stage", {}, drawing.element, factsBelow(drawing, bag)),
    h("div.row.apart", {}, summary, viewerLink(session, bag)),
    bag.state !== "excluded" && picker.element,
  );
  await glance(signal);
  picker.enabled = true;
}
