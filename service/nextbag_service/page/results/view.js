// What the campaign has produced.

import { h } from "../dom.js";
import { href } from "../route.js";
import { tabs } from "../widgets.js";
import { downloads } from "./downloads.js";
import { doubts, ranking, review } from "./galleries.js";
import { history } from "./history.js";

const TABS = {
  ranking: { title: "Ranking", draw: ranking },
  history: { title: "History", draw: history },
  review: { title: "Review", draw: review },
  doubts: { title: "Doubts", draw: doubts },
};

export function resultsView(context) {
  const { session, route } = context;
  const current = Object.hasOwn(TABS, route.tab) ? route.tab : "ranking";
  const links = Object.entries(TABS).map(([tab, { title }]) => ({
    title,
    href: href({ session: session.id, view: "results", tab }),
    isCurrent: tab === current,
  }));
  const head = h("div.page-head", {}, h("h1", {}, "Results"), downloads(context));
  context.show(h("div.page", {}, head, tabs("Results", links), TABS[current].draw(context)));
}
