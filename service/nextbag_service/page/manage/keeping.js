// Backing a session up, starting another on its bags, and deleting it.

import { askFirst } from "../dialog.js";
import { h } from "../dom.js";
import { downloadButton } from "../downloads.js";
import { plural } from "../format.js";
import { actionButton, outcomeLine } from "../forms.js";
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

export function keeping(context) {
  const { api, session } = context;
  return h(
    "div.pair",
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
    card("Delete", h("p", {}, "This erases the session with all its labels."), deletion(context)),
  );
}
