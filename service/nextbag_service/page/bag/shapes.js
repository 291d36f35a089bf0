// Where instances lie on a plane. A shape is `{ corners, box }`.

import { areNumbers, cheapest } from "./places.js";
import { middleOf } from "./viewport.js";

/** A step to the side counts this much more than a step ahead. */
const DETOUR = 3;
const NUDGE = 1e-6;

export const rectangle = ([left, top, right, bottom]) => ({
  isRectangle: true,
  box: [left, top, right, bottom],
  corners: [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ],
});

export function boxAround(points) {
  const box = [Infinity, Infinity, -Infinity, -Infinity];
  for (const point of points) {
    for (const axis of [0, 1]) {
      box[axis] = Math.min(box[axis], point[axis]);
      box[axis + 2] = Math.max(box[axis + 2], point[axis]);
    }
  }
  return box;
}

/** From an `outline` or else a `box`, which are in fractions of a picture of this size. */
export function regionOf({ outline, box }, size) {
  const scaled = (values) => values.map((value, at) => value * size[at % 2]);
  if (Array.isArray(outline) && outline.length > 2 && outline.every((point) => areNumbers(point, 2))) {
    const corners = outline.map(scaled);
    return { corners, box: boxAround(corners) };
  }
  return areNumbers(box, 4) ? rectangle(scaled(box)) : null;
}

export const overlap = (one, other) =>
  one[0] <= other[2] && other[0] <= one[2] && one[1] <= other[3] && other[1] <= one[3];

function contains({ corners, box }, [x, y]) {
  if (!overlap(box, [x, y, x, y])) return false;
  const crossed = corners.filter(([x1, y1], at) => {
    const [x2, y2] = corners.at(at - 1);
    return y1 > y !== y2 > y && x < x1 + ((y - y1) * (x2 - x1)) / (y2 - y1);
  });
  return crossed.length % 2 === 1;
}

/** Of shapes that overlap there, the one whose farthest corner is nearest: small, and centred on the point. */
export function shapeAt(shapes, [x, y]) {
  const reach = ([left, top, right, bottom]) =>
    Math.hypot(Math.max(x - left, right - x), Math.max(y - top, bottom - y));
  return cheapest(shapes, (shape) => (contains(shape, [x, y]) ? reach(shape.box) : Infinity));
}

/** The nearest shape in a direction, or null. Left and right also step among shapes that share a middle. */
export function shapeBeyond(shapes, index, [right, down]) {
  const from = middleOf(shapes.get(index).box);
  return cheapest(shapes, ({ box }, other) => {
    const [x, y] = middleOf(box).map((at, axis) => at - from[axis] + (axis ? 0 : (other - index) * NUDGE));
    const [ahead, aside] = [x * right + y * down, Math.abs(x * down + y * right)];
    return ahead > aside / 100 ? ahead + DETOUR * aside : Infinity;
  });
}
