// The bar at the top: where you are, and who you are.

import { account } from "./account.js";
import { fill, h } from "./dom.js";
import { href } from "./route.js";
import { tabs } from "./widgets.js";

const SESSION_VIEWS = { label: "Label", progress: "Progress", results: "Results" };

export function signOutButton() {
  const onclick = () => {
    account.signOut();
    location.reload();
  };
  return h("button.quiet", { onclick }, "Sign out");
}

function navigation(session, current) {
  const links = Object.entries(session ? SESSION_VIEWS : {}).map(([view, title]) => ({
    title,
    href: href({ session: session.id, view }),
    isCurrent: view === current,
  }));
  const sessions = href({ ...(session && { session: session.id }), view: "sessions" });
  return tabs("Views", [...links, { title: "Sessions", href: sessions, isCurrent: current === "sessions" }]);
}

export function showHeader({ me, session, view, annotator } = {}) {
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
    me?.role === "admin" && navigation(session, view),
    me && h("div.who", {}, h("span.name", {}, annotator), signOutButton()),
  );
}
