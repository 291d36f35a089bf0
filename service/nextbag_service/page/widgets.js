// Small parts that several views share.

import { h } from "./dom.js";
import { count, moment, percent } from "./format.js";
import { href } from "./route.js";

/** Stands in for content that is not there: what is going on, then what to do next. */
export const state = (title, ...next) => h("div.state", {}, h("h2", {}, title), next);

export const loading = (what) =>
  h("div.state.loading", { role: "status" }, h("span.spinner"), h("p", {}, `Loading ${what}…`));

export const card = (title, ...content) => h("section.card", {}, h("h2", {}, title), content);

export const note = (...text) => h("p.note", {}, text);

export const time = (at) => h("time", { datetime: at }, moment(at));

export const page = (heading, beside, ...content) =>
  h("div.report", {}, h("div.page-head", {}, h("h1", {}, heading), beside), content);

/** For a `.name`, which then cuts a long id at its start: paths differ at their ends. */
export const bagName = (id) => h("bdi", {}, id);

export const meter = (share) =>
  h("span.meter", {}, h("span", { style: { width: share > 0 ? `max(3px, ${percent(share)})` : 0 } }));

export const tabs = (name, links) =>
  h(
    "nav.tabs",
    { "aria-label": name },
    links.map(({ title, href, isCurrent }) => h("a", { href, "aria-current": isCurrent && "page" }, title)),
  );

export function table(headings, rows) {
  const head = h(
    "tr",
    {},
    headings.map((heading) => h("th", { scope: "col" }, heading)),
  );
  const body = rows.map((cells) =>
    h(
      "tr",
      {},
      cells.map((cell) => h("td", {}, cell)),
    ),
  );
  return h("table", {}, h("thead", {}, head), h("tbody", {}, body));
}

export function classCounts({ classes, counts }, limit = Infinity) {
  const rows = classes.map((name) => [name, counts.classes[name]]);
  if (rows.length > limit) rows.sort(([, one], [, other]) => other - one);

  const bar = ([name, labels]) =>
    h(
      "li",
      {},
      h("span.name", { title: name }, name),
      meter(labels / counts.labeled),
      h("span", {}, count(labels)),
    );
  return [
    h("ul.bars", {}, rows.slice(0, limit).map(bar)),
    rows.length > limit && note(`and ${rows.length - limit} more`),
  ];
}

export function trainingStatus(session) {
  if (session.training_error) return h("span.status.failed", {}, "Training failed");
  return session.training
    ? h("span.status.running", {}, "Training")
    : h("span.status", {}, "Model up to date");
}

/** `kinds` holds each tab's `title` and `draw(context)`. The address names one, or else it is the first. */
export function tabbedPage(context, heading, kinds, beside) {
  const { session, view, route } = context;
  const current = Object.hasOwn(kinds, route.tab) ? route.tab : Object.keys(kinds)[0];
  const links = Object.entries(kinds).map(([tab, { title }]) => ({
    title,
    href: href({ session: session.id, view, tab }),
    isCurrent: tab === current,
  }));
  return page(heading, beside, tabs(heading, links), kinds[current].draw(context));
}
