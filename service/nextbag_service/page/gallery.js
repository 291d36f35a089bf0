// Bags as pages of cards. A card opens its bag.

import { thumbnail } from "./bag/thumbnail.js";
import { inspect } from "./desk/inspect.js";
import { h } from "./dom.js";
import { labelText } from "./format.js";
import { pager } from "./pager.js";
import { bagName } from "./widgets.js";

const CARDS_PER_PAGE = 24;

export const labelChip = ({ label = null }) => label !== null && h("span.chip.strong", {}, labelText(label));

function bagCard(context, bag, signal, onChange, ...below) {
  const title = bag.meta.document?.title;
  const onclick = () => inspect(context, bag, onChange);
  return h(
    "li.card",
    {},
    thumbnail(context.api, bag, signal),
    h(
      "button.name.open",
      { title: bag.bag_id, onclick },
      typeof title === "string" ? title : bagName(bag.bag_id),
    ),
    below,
  );
}

/** The bags come from a GET of `path` with `query`, or else from `fetchPage`. */
export function gallery(context, { path, query, fetchPage, intro, empty, caption }) {
  const draw = (bags, { offset, signal, refresh }) => {
    const cards = bags
      .map((bag) => ({ ...bag, rankedFor: query?.class }))
      .map((bag, at) =>
        bagCard(context, bag, signal, refresh, h("div.caption", {}, caption(bag, offset + at + 1))),
      );
    return cards.length ? [intro?.(bags), h("ol.gallery", {}, cards)] : empty;
  };
  const getPage = (page) => context.api.get(path, { ...query, ...page });
  return pager(context.signal, {
    fetchPage: fetchPage ?? getPage,
    name: "bags",
    limit: CARDS_PER_PAGE,
    draw,
  });
}
