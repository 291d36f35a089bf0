// A text, laid out as a record if it has a title, with its sentences as its instances.

import { h } from "../dom.js";
import { nextFrame } from "../timing.js";
import { heatColour } from "./heat.js";
import { cheapest, pairIn, placesOf } from "./places.js";

/** Spans count code points, and JavaScript's strings count an emoji twice. */
function offsetsIn(text) {
  const pairs = [...text.matchAll(/[\u{10000}-\u{10ffff}]/gu)].map(({ index }, before) => index - before);
  return (codePoints) => {
    let [low, high] = [0, pairs.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (pairs[middle] < codePoints) low = middle + 1;
      else high = middle;
    }
    return Math.max(0, Math.min(text.length, Math.floor(codePoints) + low));
  };
}

/** Cuts the text wherever a span starts or ends. Each piece knows the instances that it is part of. */
function piecesOf(text, spans, otherCut) {
  const cuts = [...new Set([0, otherCut, text.length, ...[...spans.values()].flat()])].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, at) => ({ start: cuts[at], end, indices: [] }));
  const numberAt = new Map(cuts.map((cut, at) => [cut, at]));
  for (const [index, [start, end]] of spans) {
    for (const piece of pieces.slice(numberAt.get(start), numberAt.get(end))) piece.indices.push(index);
  }
  return pieces;
}

/** An import notes a record's fields under `document`. Any that is of another shape is passed over. */
function recordOf({ document }) {
  const isPlain = ([, value]) => [value].flat().every((each) => ["string", "number"].includes(typeof each));
  const fields = Object.entries(document ?? {}).filter(isPlain);
  return Object.fromEntries(fields.map(([name, value]) => [name, [value].flat().join("; ")]));
}

/** The names of the metadata that the record's head repeats. */
function shownOf(meta, record) {
  const isShown = (name) => name === "document" || Object.values(record).includes(String(meta[name]));
  return meta.document?.constructor === Object ? Object.keys(meta).filter(isShown) : [];
}

function byline({ authors, source, year, doi }) {
  const where = [source, year, doi && `doi:${doi}`].filter(Boolean).join(" · ");
  return [authors, where].filter(Boolean).map((line) => h("p.byline", { dir: "auto" }, line));
}

export async function drawText({ api, bag, instanceMeta, signal }) {
  const { blob } = await api.file("/media", { bag_id: bag.bag_id }, signal);
  // A byte-order mark counts as a code point in the spans.
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(await blob.arrayBuffer());
  const [metas, record, offsetOf] = [await instanceMeta, recordOf(bag.meta), offsetsIn(text)];
  const spans = placesOf(metas, (meta) => {
    const [start, end] = pairIn(meta, "span")?.map(offsetOf) ?? [];
    return start < end && [start, end];
  });
  // A title that opens the text is shown once, as the heading, where it can still be marked.
  const opensWithTitle = record.title && text.startsWith(record.title);
  const titleEnd = opensWithTitle
    ? record.title.length + /^[.\s]*/.exec(text.slice(record.title.length))[0].length
    : 0;
  const pieces = piecesOf(text, spans, titleEnd);

  const pick = ({ indices, start, end }) => {
    // Whoever selects words to copy them means no mark.
    if (!indices.length || !getSelection().isCollapsed) return;
    const own = new Map(indices.map((index) => [index, spans.get(index)]));
    surface.onPick(cheapest(own, ([from, to]) => Math.max(start - from, to - end)));
  };
  const draw = (piece, names = [], share = 0) => {
    const tag = names.length ? "mark" : "span";
    const tint = `color-mix(in srgb, ${heatColour(share)} ${Math.round(45 * share ** 2)}%, transparent)`;
    const node = h(
      [tag, ...(piece.indices.length ? ["instance"] : []), ...names].join("."),
      {
        onclick: () => pick(piece),
        style: share && !names.includes("best") ? { backgroundColor: tint } : {},
      },
      text.slice(piece.start, piece.end),
    );
    piece.node?.replaceWith(node);
    piece.node = node;
    return node;
  };
  let page = null;
  const withPageNumber = (piece) => {
    const number = metas[piece.indices[0]]?.page;
    const isNew = Number.isInteger(number) && number !== page;
    if (isNew) page = number;
    return isNew ? [h("span.page", {}, `Page ${number}`), draw(piece)] : [draw(piece)];
  };
  const heading = pieces.filter(({ end }) => end <= titleEnd).map((piece) => draw(piece));
  const body = h("p", { dir: "auto" });
  // One by one, since a book has more sentences than a call takes arguments.
  for (const piece of pieces.slice(heading.length)) body.append(...withPageNumber(piece));
  const head = [
    record.title ? h("h2", { dir: "auto" }, titleEnd ? heading : record.title) : null,
    byline(record),
  ];
  const element = h("div.text", { tabindex: 0 }, h("div", {}, head, body));

  const surface = {
    element,
    places: spans,
    shownMeta: shownOf(bag.meta, record),
    paint(highlights, heat) {
      for (const piece of pieces) {
        const names = piece.indices.flatMap((index) => highlights.get(index) ?? []);
        const share = Math.max(0, ...piece.indices.map((index) => heat.get(index) ?? 0));
        const look = names.length || share ? `${names} ${share}` : undefined;
        if (look !== piece.look) draw(piece, names, share);
        piece.look = look;
      }
    },
    async reveal(index) {
      await nextFrame();
      const { offsetTop, offsetHeight } = pieces.find(({ indices }) => indices.includes(index)).node;
      const { scrollTop, clientHeight } = element;
      const isInView = offsetTop >= scrollTop && offsetTop + offsetHeight <= scrollTop + clientHeight;
      if (!isInView) element.scrollTop = offsetTop - clientHeight / 3;
    },
  };
  return surface;
}
