// The bar at the top: where you are, and who you are.

import { account } from "./account.js";
import { fill, h } from "./dom.js";
import { signOut } from "./owner.js";
import { href } from "./route.js";
import { tabs } from "./widgets.js";

export const ANNOTATORS_VIEWS = { label: "Label", search: "Search" };
const SESSION_VIEWS = { ...ANNOTATORS_VIEWS, progress: "Progress", results: "Results", manage: "Manage" };

export function signOutButton() {
  const endVisit = () => {
    account.endVisit();
    location.reload();
  };
  return account.isGuest
    ? h("button.quiet", { onclick: endVisit }, "Back to your own view")
    : h("button.quiet", { onclick: signOut }, "Sign out");
}

function navigation({ session, view: current, isAdmin }) {
  const views = isAdmin ? { ...(session && SESSION_VIEWS), sessions: "Sessions" } : ANNOTATORS_VIEWS;
  const links = Object.entries(views).map(([view, title]) => ({
    title,
    href: href({ ...(session && { session: session.id }), view }),
    isCurrent: view === current,
  }));
  return tabs("Views", links);
}

export function showHeader(context = {}) {
  const { me, session, view, annotator } = context;
  document.title = [SESSION_VIEWS[view], session?.id, "Nextbag"].filter(Boolean).join(" · ");
  fill(
    document.getElementById("header"),
    h(
      "div.brand",
      {},
      h("img", { src: "page/icon.svg", alt: "", width: 26, height: 26 }),
      h("strong", {}, "Nextbag"),
      session && h("span.name.session-id", {}, session.id),
    ),
    me && navigation(context),
    me && h("div.who", {}, h("span.name", {}, annotator), signOutButton()),
  );
}
