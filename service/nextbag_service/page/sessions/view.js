// Every session on the service.

import { h } from "../dom.js";
import { count, moment, plural } from "../format.js";
import { load } from "../retry.js";
import { href } from "../route.js";
import { command, meter, note, state, trainingStatus } from "../widgets.js";
import { invite } from "./invite.js";

const NAMED_CLASSES = 4;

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
      link("a.button", "Progress", "progress"),
      link("a.button", "Results", "results"),
      h("button", { onclick: () => invite(context, session) }, "Invite"),
    ),
  );
}

export async function sessionsView(context) {
  const sessions = await load(() => context.service.all("/sessions", "sessions"), context.signal);
  const content = sessions.length
    ? h(
        "ul.sessions",
        {},
        sessions.reverse().map((session) => sessionCard(context, session)),
      )
    : state(
        "No sessions yet",
        h(
          "p",
          {},
          "Make one from a file or a folder, then reload this page: ",
          command("nextbag import SESSION PATH"),
        ),
      );
  context.show(h("div.page", {}, h("div.page-head", {}, h("h1", {}, "Sessions")), content));
}
