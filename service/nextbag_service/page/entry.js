// The two questions before any work: which token, and under what name.

import { account } from "./account.js";
import { h } from "./dom.js";
import { nameForm } from "./names.js";
import { href } from "./route.js";
import { command, note } from "./widgets.js";

const panel = (title, ...content) => h("section.card.entry", {}, h("h1", {}, title), content);

export function signInForm(reason) {
  const input = h("input", { type: "password", required: true, autocomplete: "off", autofocus: true });
  const onsubmit = (event) => {
    event.preventDefault();
    const typed = input.value.trim();
    const link = new URLSearchParams(typed.split("#")[1]);
    if (link.has("token")) history.replaceState(null, "", href(link));
    else account.signIn(typed);
    location.reload();
  };
  return panel(
    "You are signed out",
    reason ? h("p.problem", {}, reason) : null,
    h(
      "p",
      {},
      "Open your invitation link again, or ask for a new one. Unsaved answers are sent when you are back.",
    ),
    h("form.field", { onsubmit }, h("label", {}, "Link or token", input), h("button.primary", {}, "Sign in")),
    note("If you run the service, ", command("nextbag link SESSION"), " prints a link."),
  );
}

export function askName({ service, session, me, reopen }) {
  const onName = (name) => {
    account.setName(name);
    reopen();
  };
  const names = { own: account.lastName, suggestion: me.name ?? account.lastName };
  return panel(
    "Who is labeling?",
    h("p", {}, "Your answers are kept under your name, and everyone gets bags of their own."),
    nameForm({ service, session, title: "Your name", action: "Start", onName, ...names }),
  );
}
