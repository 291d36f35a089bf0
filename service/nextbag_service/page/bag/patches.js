// A slide as a map of its patches, with the key patches ringed.

import { fill, h, svg } from "../dom.js";
import { plural } from "../format.js";
import { areNumbers, pairsOf } from "./places.js";

const MAP_PIXELS = 1200;
/** Gaps between smaller patches than this would shimmer once the map is scaled. */
const SMALLEST_GRID_PIXELS = 30;
const TISSUE_COLOUR = "#b57fb0";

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

function extent(points, axis) {
  const values = Float64Array.from(points, (point) => point[axis]).sort();
  return [values[0], values.at(-1) - values[0]];
}

/** Null if no instance has coordinates. */
export function drawPatches(instanceMeta) {
  const points = instanceMeta.map(({ coords }) => coords).filter((coords) => areNumbers(coords, 2));
  if (!points.length) return null;
  const [[left, spanX], [top, spanY]] = [extent(points, 0), extent(points, 1)];
  const pitch = pitchOf(points) ?? (Math.max(spanX, spanY) / 50 || 1);
  const scale = MAP_PIXELS / (Math.max(spanX, spanY) + 3 * pitch);
  const side = pitch * scale;
  const [width, height] = [spanX, spanY].map((span) => Math.ceil(span * scale + 3 * side));
  const cornerOf = ([x, y]) => [(x - left) * scale + side, (y - top) * scale + side];

  const map = h("canvas", {
    width,
    height,
    role: "img",
    "aria-label": `A map of ${plural(points.length, "instance")}`,
  });
  const pen = map.getContext("2d");
  const drawnSide = side > SMALLEST_GRID_PIXELS ? 0.9 * side : side + 1;
  pen.fillStyle = TISSUE_COLOUR;
  for (const point of points) pen.fillRect(...cornerOf(point), drawnSide, drawnSide);

  const overlay = svg("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" });
  const ring = (point, rank) => {
    const [cx, cy] = cornerOf(point).map((at) => at + drawnSide / 2);
    const circle = { cx, cy, r: Math.max(0.8 * side, 18) };
    return svg(rank ? "g.key" : "g.key.best", {}, svg("circle.halo", circle), svg("circle", circle));
  };
  return {
    element: h("div.picture", {}, map, overlay),
    mark: (keyInstances) => fill(overlay, pairsOf(keyInstances, "coords").map(ring).reverse()),
  };
}
