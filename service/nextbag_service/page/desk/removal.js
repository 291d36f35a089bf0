// Setting a bag aside, bringing it back, and deleting it.

import { askFirst } from "../dialog.js";
import { actionButton, outcomeLine } from "../forms.js";

const QUIET = { selector: "button.quiet" };

/** `onChange` is given the promise of the change. */
export function removalButtons({ api, outbox, signal }, { bag_id, state }, onChange) {
  const outcome = outcomeLine();
  const exclude = () => void onChange(outbox.send({ bag_id, exclude: true }));

  async function bringBack() {
    const answers = await api.all("/answers", "answers", { bag_id });
    const exclusions = answers.filter((answer) => answer.exclude && !answer.undone);
    onChange(Promise.all(exclusions.map((answer) => outbox.undo(answer))));
  }

  async function erase() {
    const question = {
      question: `Delete ${bag_id}?`,
      consequence: "The bag, its answers and its media are erased for good. Excluding it can be undone.",
      action: "Delete the bag",
    };
    if (await askFirst(question, signal)) onChange(await api.call("DELETE", "/bags", { query: { bag_id } }));
  }

  return [
    state === "excluded"
      ? actionButton("Bring it back", outcome, bringBack, QUIET)
      : actionButton("Exclude", outcome, exclude, QUIET),
    actionButton("Delete", outcome, erase, QUIET),
    outcome,
  ];
}
