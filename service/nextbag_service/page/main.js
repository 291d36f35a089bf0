// Opens the view that the address names. A view is a function of a context, and lives until its signal aborts.

import { account } from "./account.js";
import { Api, ApiError } from "./api.js";
import { fill, h } from "./dom.js";
import { askName, invitationNotice, signInForm } from "./entry.js";
import { ANNOTATORS_VIEWS, showHeader, signOutButton } from "./header.js";
import { importView } from "./import/view.js";
import { labelView } from "./label/view.js";
import { manageView } from "./manage/view.js";
import { outboxFor } from "./outbox.js";
import { holderOf, welcomeOwner } from "./owner.js";
import { progressView } from "./progress/view.js";
import { resultsView } from "./results/view.js";
import { load } from "./retry.js";
import { currentRoute, takeToken } from "./route.js";
import { searchView } from "./search/view.js";
import { sessionsView } from "./sessions/view.js";
import { successive } from "./timing.js";
import { loading, state } from "./widgets.js";

const VIEWS = {
  label: labelView,
  search: searchView,
  progress: progressView,
  results: resultsView,
  manage: manageView,
  import: importView,
  sessions: sessionsView,
};

const needsName = ({ view, route }) => ["label", "search", "results"].includes(view) || route.tab === "bags";

const main = document.getElementById("view");
const nextView = successive();

function show(...content) {
  fill(main, content);
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
}

function chooseView(me, route) {
  const isAdmin = me.role === "admin";
  if (isAdmin && !route.session) return { view: route.view === "import" ? "import" : "sessions" };
  const view = Object.hasOwn(isAdmin ? VIEWS : ANNOTATORS_VIEWS, route.view) ? route.view : "label";
  return { view, sessionId: isAdmin ? route.session : me.session };
}

async function open() {
  const signal = nextView();
  if (!account.token) return showSignedOut();
  show(loading("the session"));
  const route = currentRoute();
  const service = new Api(account.token);
  const me = await load(() => service.get("/me"), signal);
  const { view, sessionId } = chooseView(me, route);
  const isAdmin = me.role === "admin";
  if (isAdmin) await load(() => welcomeOwner({ service, me }), signal);
  const annotator = isAdmin ? account.name : me.name;
  const api = sessionId && service.session(sessionId);
  const session = api && (await load(() => api.get(""), signal));
  const context = { service, api, me, isAdmin, annotator, session, route, view, signal, show, reopen: open };
  showHeader(context);
  if (!annotator && needsName(context)) return show(askName(context));
  return VIEWS[view]({ ...context, outbox: session && annotator && outboxFor(api, session, annotator) });
}

function showSignedOut(reason) {
  showHeader();
  show(signInForm(reason));
}

function showFailure(error) {
  nextView();
  if (error.isSignedOut && account.isGuest) {
    account.endVisit();
    return open();
  }
  if (error.isSignedOut) return showSignedOut(error.message);
  showHeader();
  const reload = h("button.primary", { onclick: () => location.reload() }, "Try again");
  show(
    state(
      "This could not be opened",
      h("p", {}, error.message),
      h("div.row", {}, reload, h("a.button", { href: "#" }, "Back to the start"), signOutButton()),
    ),
  );
}

// Whatever a view does not handle itself ends up here. An abort only means that the view was left.
addEventListener("unhandledrejection", (event) => {
  const wasLeft = event.reason.name === "AbortError";
  if (wasLeft || event.reason instanceof ApiError) event.preventDefault();
  if (!wasLeft) showFailure(event.reason);
});

addEventListener("hashchange", () => (currentRoute().token ? location.reload() : open()));

/** An owner is signed out by no link but another owner's. */
async function follow(token) {
  if (account.isOwner) {
    account.endVisit();
    const holder = await load(() => holderOf(token));
    showHeader();
    if (holder?.role !== "admin") return show(invitationNotice({ reopen: open }, token, holder));
  }
  account.signIn(token);
  return open();
}

const token = takeToken();
if (token) follow(token);
else open();
