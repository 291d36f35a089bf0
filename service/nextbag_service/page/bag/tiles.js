// Deep zoom: the tiles of a large picture over its overview, with a locator and a scale bar.

import { fill, h } from "../dom.js";
import { ignoreApiError } from "../retry.js";
import { freshPen } from "./plane.js";
import { roundDown } from "./viewport.js";

const KEPT_TILES = 500;
/** A level is fine enough while one of its pixels covers no more screen pixels than this. */
const COARSEST_PIXEL = 1.4;
const REQUESTS_AT_ONCE = 4;
const BAR_PIXELS = 140;

/** The tiles of a level that are in view, each with its part of the level and its box in the picture. */
function tilesIn(box, { levels }, number) {
  const { width, height, tile_width, tile_height } = levels[number];
  const [columns, rows] = [
    [box[0], box[2], width, tile_width, levels[0].width / width],
    [box[1], box[3], height, tile_height, levels[0].height / height],
  ].map(([from, to, length, side, shrink]) => {
    const first = Math.max(0, Math.floor(from / shrink / side));
    const end = Math.ceil(Math.min(length, to / shrink) / side);
    return Array.from({ length: Math.max(0, end - first) }, (_, step) => {
      const at = first + step;
      const pixels = Math.min(side, length - at * side);
      return { at, pixels, from: at * side * shrink, to: (at * side + pixels) * shrink };
    });
  });
  const tile = (x, y) => ({ name: `${number}/${x.at}/${y.at}`, level: number, x, y });
  return rows.flatMap((y) => columns.map((x) => tile(x, y)));
}

function drawScale(bar, micronsPerScreenPixel) {
  const microns = roundDown(BAR_PIXELS * micronsPerScreenPixel);
  bar.style.width = `${microns / micronsPerScreenPixel}px`;
  fill(bar, microns < 1000 ? `${+microns.toPrecision(1)} µm` : `${microns / 1000} mm`);
}

export function deepZoom({ api, query, info, overview, signal }) {
  const [{ width, height }] = info.levels;
  const canvas = h("canvas", { "aria-hidden": "true" });
  const here = h("span");
  const style = { backgroundImage: `url(${overview.src})`, aspectRatio: `${width} / ${height}` };
  const locator = h(width > height ? "div.locator.wide" : "div.locator", { style }, here);
  const bar = info.microns_per_pixel ? h("div.scale") : null;
  /** By name, the least recently drawn first. Null while a tile is on its way. */
  const bitmaps = new Map();
  let [view, missing, requests] = [null, [], 0];

  async function fetchMissing() {
    if (requests >= REQUESTS_AT_ONCE || !missing.length || signal.aborted) return;
    const { name, level, x, y } = missing.pop();
    requests++;
    bitmaps.set(name, null);
    fetchMissing();
    try {
      const { blob } = await api.file("/media/tile", { ...query, level, column: x.at, row: y.at }, signal);
      // A damaged tile leaves the coarser level to show.
      bitmaps.set(name, await createImageBitmap(blob).catch(() => null));
      requests--;
      drawTiles();
    } catch (error) {
      // It is asked for again when the view next changes.
      requests--;
      bitmaps.delete(name);
      ignoreApiError(error);
    }
  }

  function drawTiles() {
    const pen = freshPen(canvas, view);
    const isEnough = (pixels) => (width / pixels) * view.scale * devicePixelRatio <= COARSEST_PIXEL;
    const finest = Math.max(
      0,
      info.levels.findLastIndex((level) => isEnough(level.width)),
    );
    const isFiner = (number) => info.levels[number].width > overview.naturalWidth;
    missing = [];
    for (let number = info.levels.length - 1; number >= finest; number--) {
      for (const tile of isFiner(number) ? tilesIn(view.box, info, number) : []) {
        const { name, x, y } = tile;
        const bitmap = bitmaps.get(name);
        if (number === finest && !bitmaps.has(name)) missing.push(tile);
        if (!bitmap) continue;
        bitmaps.delete(name);
        bitmaps.set(name, bitmap);
        const [left, top] = view.toScreen([x.from, y.from]).map(Math.round);
        const [right, bottom] = view.toScreen([x.to, y.to]).map(Math.round);
        pen.drawImage(bitmap, 0, 0, x.pixels, y.pixels, left, top, right - left, bottom - top);
      }
    }
    const room = Math.max(KEPT_TILES, 2 * tilesIn(view.box, info, finest).length);
    for (const name of [...bitmaps.keys()].slice(0, -room)) bitmaps.delete(name);
    fetchMissing();
  }

  return {
    elements: [canvas, locator, bar],
    draw(newView) {
      view = newView;
      const share = (at, whole) => `${Math.max(0, (100 * at) / whole)}%`;
      const [left, top, right, bottom] = view.box;
      const sides = [share(top, height), share(width - right, width), share(height - bottom, height)];
      here.style.inset = [...sides, share(left, width)].join(" ");
      if (bar) drawScale(bar, info.microns_per_pixel / view.scale);
      drawTiles();
    },
  };
}
