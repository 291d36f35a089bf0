// The two questions before any work: which token, and under what name.

import { account } from "./account.js";
import { h } from "./dom.js";
import { nameForm } from "./names.js";
import { KEPT_NAME } from "./owner.js";
import { href } from "./route.js";
import { note } from "./widgets.js";

const panel = (title, ...content) => h("section.card.entry", {}, h("h1", {}, title), content);

export function signInForm(reason) {
  const input = h("input", {
    type: "password",
    required: true,
    autocomplete: "current-password",
    autofocus: true,
  });
  const enter = (typed) => {
    const link = new URLSearchParams(typed.split("#")[1]);
    if (link.has("token")) history.replaceState(null, "", href(link));
    else account.signIn(typed);
    location.reload();
  };
  const onsubmit = (event) => {
    event.preventDefault();
    enter(input.value.trim());
  };
  return panel(
    "You are signed out",
    reason ? h("p.problem", {}, reason) : null,
    h("p", {}, "Open your link again, or ask for a new one. Unsaved answers are sent when you are back."),
    h("form.field", { onsubmit }, h("label", {}, "Link or token", input), h("button.primary", {}, "Sign in")),
    account.kept
      ? h("button", { onclick: () => enter(account.kept.token) }, "Go on as this browser's owner")
      : note("Did you start the service yourself? Its window shows your link."),
  );
}

export function askName(context) {
  const onName = (name) => {
    account.setName(name);
    context.reopen();
  };
  const { name } = context.me;
  const names = { own: account.lastName, suggestion: name && name !== KEPT_NAME ? name : account.lastName };
  return panel(
    "Who is labeling?",
    h("p", {}, "Your answers are kept under your name, and everyone gets bags of their own."),
    nameForm(context, { title: "Your name", action: "Start", onName, ...names }),
  );
}

/** For an owner who opens someone's link in their own tab. `guest` is null if the link is dead. */
export function invitationNotice({ reopen }, token, guest) {
  const visit = () => {
    account.visit(token);
    reopen();
  };
  return panel(
    guest ? `This is the invitation of ${guest.name}` : "This link does not work",
    h(
      "p",
      {},
      guest ? "It works. " : "It is wrong or has been revoked. ",
      "You are still signed in as before.",
    ),
    h(
      "div.row",
      {},
      h("button.primary", { onclick: () => reopen(), autofocus: true }, "Go on as yourself"),
      guest && h("button", { onclick: visit }, "Label under their name"),
    ),
  );
}
