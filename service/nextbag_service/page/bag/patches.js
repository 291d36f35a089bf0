// A slide's patches: where they lie, and a map of them for a slide that has no picture.

import { h } from "../dom.js";
import { plural } from "../format.js";
import { pairIn, placesOf } from "./places.js";
import { drawPlane, fillShapes, freshPen } from "./plane.js";
import { boxAround, rectangle } from "./shapes.js";

const TISSUE_COLOUR = "#b57fb0";
const LARGEST_PATCH_PIXELS = 200;

/** The grid's pitch: a typical small gap between neighbours. Separate pieces of tissue need not line up. */
function pitchOf(points) {
  const gaps = [0, 1].flatMap((along) => {
    const across = 1 - along;
    const sorted = points.toSorted((one, other) => one[across] - other[across] || one[along] - other[along]);
    return sorted
      .slice(1)
      .map((point, at) => (point[across] === sorted[at][across] ? point[along] - sorted[at][along] : 0));
  });
  const found = Float64Array.from(gaps.filter(Boolean)).sort();
  return found[found.length >> 2];
}

/** Squares from `coords` and `size`, multiplied by `scale`. Without a size, they fill their grid. */
export function patchesOf(instanceMeta, scale = 1) {
  const points = instanceMeta.map((meta) => pairIn(meta, "coords")).filter(Boolean);
  const [left, top, right, bottom] = boxAround(points);
  let pitch;
  return placesOf(instanceMeta, (meta) => {
    if (!pairIn(meta, "coords")) return null;
    const isSized = Number.isFinite(meta.size) && meta.size > 0;
    if (!isSized) pitch ??= pitchOf(points) ?? (Math.max(right - left, bottom - top) / 50 || 1);
    const [[x, y], side] = [meta.coords, isSized ? meta.size : pitch];
    return rectangle([x, y, x + side, y + side].map((edge) => edge * scale));
  });
}

/** Null if no instance has coordinates. */
export function drawPatches(instanceMeta) {
  const shapes = patchesOf(instanceMeta);
  if (!shapes.size) return null;
  const [left, , right] = shapes.values().next().value.box;
  const side = right - left;
  const tight = boxAround([...shapes.values()].flatMap(({ corners }) => corners));
  const map = h("canvas", { role: "img", "aria-label": `A map of ${plural(shapes.size, "instance")}` });
  const colours = [...shapes.keys()].map((index) => [index, TISSUE_COLOUR]);
  const draw = (view) => fillShapes(freshPen(map, view), view, shapes, colours);
  return drawPlane({
    backdrop: { elements: map, draw, isBlank: true },
    whole: tight.map((edge, at) => edge + (at < 2 ? -side : side)),
    closest: LARGEST_PATCH_PIXELS / side,
    shapes,
  });
}
