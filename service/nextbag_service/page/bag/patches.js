// A slide's patches: where they lie, and a map of them for a slide that has no picture.

import { h } from "../dom.js";
import { plural } from "../format.js";
import { pairIn, placesOf } from "./places.js";
import { drawPlane, shapeLayer } from "./plane.js";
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

function sideOf(points) {
  const [left, top, right, bottom] = boxAround(points);
  return pitchOf(points) ?? (Math.max(right - left, bottom - top) / 50 || 1);
}

/** Squares at the `coords`, multiplied by `scale`. Where the bag states no size, they fill their grid. */
export function patchesOf(instanceMeta, { meta: { patch_size } }, scale = 1) {
  const corners = placesOf(instanceMeta, (meta) => pairIn(meta, "coords"));
  const side = Number.isFinite(patch_size) && patch_size > 0 ? patch_size : sideOf([...corners.values()]);
  const square = ([x, y]) => rectangle([x, y, x + side, y + side].map((edge) => edge * scale));
  return new Map([...corners].map(([index, corner]) => [index, square(corner)]));
}

/** Null if no instance has coordinates. */
export function drawPatches(instanceMeta, bag) {
  const shapes = patchesOf(instanceMeta, bag);
  if (!shapes.size) return null;
  const [left, , right] = shapes.values().next().value.box;
  const side = right - left;
  const tight = boxAround([...shapes.values()].flatMap(({ corners }) => corners));
  const map = h("canvas", { role: "img", "aria-label": `A map of ${plural(shapes.size, "instance")}` });
  const colours = [...shapes.keys()].map((index) => [index, TISSUE_COLOUR]);
  const drawColours = shapeLayer(map, shapes);
  return drawPlane({
    backdrop: { elements: map, draw: (view) => drawColours(view, colours), isBlank: true },
    whole: tight.map((edge, at) => edge + (at < 2 ? -side : side)),
    closest: LARGEST_PATCH_PIXELS / side,
    shapes,
  });
}
