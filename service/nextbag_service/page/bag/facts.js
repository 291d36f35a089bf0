// A bag's metadata, as text.

import { h } from "../dom.js";

const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));

const LONGEST_UNFOLDED = 160;

/** A database's export can hold pages of references in one column. */
const folded = (text) =>
  text.length > LONGEST_UNFOLDED ? h("details", {}, h("summary", {}, `${text.slice(0, 60)}…`), text) : text;

const DRAWN_PLACES = ["box", "outline", "span", "window"];

/** Null if there are none. The checksum is the importer's own bookkeeping. */
export function facts({ checksum: _, ...meta }) {
  const fact = ([name, value]) =>
    h("div", {}, h("dt", {}, name), h("dd", { dir: "auto" }, folded(asText(value))));
  return Object.keys(meta).length ? h("dl.facts", {}, Object.entries(meta).map(fact)) : null;
}

/** The metadata to put under a drawing that does not show it already. */
export function factsBelow(drawing, { meta }) {
  const rest = Object.entries(meta).filter(([name]) => !drawing.shownMeta.includes(name));
  const list = facts(Object.fromEntries(rest));
  return list && h("div.below", { tabindex: 0 }, list);
}

/** Names the key instances that a drawing cannot point out, or that must be found again on the slide. */
export function keyText(keyInstances) {
  const names = keyInstances
    .filter(({ meta = {} }) => !DRAWN_PLACES.some((place) => place in meta))
    .map(({ index, meta }) =>
      Array.isArray(meta?.coords) ? `(${meta.coords.map(asText).join(", ")})` : index,
    );
  return names.length ? `Key instance${names.length > 1 ? "s" : ""}: ${names.join(", ")}.` : "";
}
