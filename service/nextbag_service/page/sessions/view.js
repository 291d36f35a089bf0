// Every session on the service.

import { openDialog } from "../dialog.js";
import { fill, h } from "../dom.js";
import { count, moment, plural } from "../format.js";
import { load } from "../retry.js";
import { href } from "../route.js";
import { meter, note, page, state, trainingStatus } from "../widgets.js";
import { invitations } from "./links.js";
import { ownersCard } from "./owners.js";
import { restore } from "./restore.js";

const NAMED_CLASSES = 4;

function invite(context, session) {
  const { body, signal } = openDialog(`Invite to ${session.id}`, context.signal);
  fill(body, invitations({ ...context, session, signal }));
  body.querySelector("input").focus();
}

function sessionCard(context, session) {
  const { id, classes, counts } = session;
  const link = (selector, title, view) => h(selector, { href: href({ session: id, view }) }, title);
  const others = classes.length - NAMED_CLASSES;
  return h(
    "li.card",
    {},
    h("div.row.apart", {}, h("h2.name", {}, id), trainingStatus(session)),
    h(
      "div.caption",
      {},
      classes.slice(0, NAMED_CLASSES).map((name) => h("span.chip", {}, name)),
      others > 0 && note(`and ${others} more`),
    ),
    meter(counts.labeled / counts.bags),
    note(
      `${count(counts.labeled)} of ${plural(counts.bags, "bag")} labeled · made ${moment(session.created_at)}`,
    ),
    h(
      "div.row",
      {},
      link("a.button.primary", "Label", "label"),
      link("a.button", "Results", "results"),
      link("a.button", "Manage", "manage"),
      h("button", { onclick: () => invite(context, session) }, "Invite"),
    ),
  );
}

export async function sessionsView(context) {
  const { service, signal } = context;
  const [sessions, owners] = await load(
    () => Promise.all([service.all("/sessions", "sessions"), ownersCard(context)]),
    signal,
  );
  const start = () => h("a.button.primary", { href: href({ view: "import" }) }, "New session");
  const actions = h(
    "div.row",
    {},
    h("button", { onclick: () => restore(context) }, "Restore a backup"),
    sessions.length > 0 && start(),
  );
  const content = sessions.length
    ? h(
        "ul.sessions",
        {},
        sessions.reverse().map((session) => sessionCard(context, session)),
      )
    : state(
        "No sessions yet",
        h("p", {}, "Start one from your pictures, recordings, documents or tables."),
        start(),
      );
  context.show(page("Sessions", actions, content, owners));
}
