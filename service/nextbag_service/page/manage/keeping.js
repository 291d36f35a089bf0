// Backing a session up, starting another on its bags, and deleting it.

import { newIdempotencyKey } from "../api.js";
import { classFields } from "../class-form.js";
import { askFirst } from "../dialog.js";
import { h } from "../dom.js";
import { downloadButton } from "../downloads.js";
import { plural } from "../format.js";
import { actionButton, actionForm, labeled, outcomeLine, sessionIdInput } from "../forms.js";
import { goTo } from "../route.js";
import { card } from "../widgets.js";

function deletion({ api, session, signal }) {
  const outcome = outcomeLine();
  const erase = async () => {
    const { counts } = await api.get("");
    const question = {
      question: `Delete ${session.id}?`,
      consequence: `Its ${plural(counts.bags, "bag")}, ${plural(counts.labeled, "label")} and invitations are erased for good. Only a backup brings it back.`,
      action: "Delete for good",
    };
    if (!(await askFirst(question, signal))) return;
    await api.call("DELETE", "");
    goTo({ view: "sessions" });
  };
  return h(
    "div.row",
    {},
    actionButton("Delete the session", outcome, erase, { selector: "button.danger" }),
    outcome,
  );
}

function anotherQuestion({ service, session }) {
  const [id, fields] = [sessionIdInput(`${session.id}-2`), classFields(session)];
  const idempotencyKey = newIdempotencyKey();
  return actionForm(
    [labeled("Name of the new session", id), fields.element],
    "Make the session",
    async () => {
      const named = fields.read();
      const classes = named.classes.length
        ? named.classes
        : [`not ${named.positive_class}`, named.positive_class];
      const body = { ...named, classes, id: id.value, pool_from: session.id };
      await service.call("POST", "/sessions", { body, idempotencyKey });
      goTo({ session: id.value, view: "label" });
    },
  );
}

export function keeping(context) {
  const { api, session } = context;
  return h(
    "div.stack.narrow",
    {},
    card(
      "Back up",
      h(
        "p",
        {},
        "One file holds the bags, media, answers and settings. Labeling can go on meanwhile. Restore it under Sessions, here or on another service.",
      ),
      h("div.row", {}, downloadButton(api, "Download a backup", `${session.id}.tar`, "/backup")),
    ),
    card(
      "Ask another question",
      h("p", {}, "A new session gets the same bags, unlabeled, and classes of its own."),
      anotherQuestion(context),
    ),
    card("Delete", h("p", {}, "This erases the session with all its labels."), deletion(context)),
  );
}
