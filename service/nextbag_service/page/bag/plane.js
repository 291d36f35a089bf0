// The surface of pictures, slides and patch maps: a backdrop, a heat map and outlines, which zoom together.

import { fill, h, svg } from "../dom.js";
import { heatColour } from "./heat.js";
import { overlap, shapeAt, shapeBeyond } from "./shapes.js";
import { middleOf, REST_MS, Viewport } from "./viewport.js";

/** An instance that is shown closely has this many times its size around it. */
const CONTEXT = 3;
/** A smaller outline would be overlooked, so it gets a ring. */
const RING_PIXELS = 16;
const QUICKLY_DRAWN = 5000;
const HEAT_OPACITY = 0.5;
/** As zoom takes an instance from the one size to the other, the heat map fades out: a stain is judged by its colour. */
const FADING_PIXELS = [40, 120];

/** Clears a canvas that covers the viewport, and returns its pen, which draws in screen pixels. */
export function freshPen(canvas, view) {
  [canvas.width, canvas.height] = view.size.map((side) => side * devicePixelRatio);
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

/** `colours` maps indices to colours; later ones cover earlier ones. */
function fillShapes(pen, view, shapes, colours) {
  const onScreen = (box, side) => Math.round((box[side] - view.box[side % 2]) * view.scale);
  let inPen;
  for (const [index, colour] of colours) {
    const shape = shapes.get(index);
    if (!shape || !overlap(shape.box, view.box)) continue;
    if (colour !== inPen) pen.fillStyle = colour;
    inPen = colour;
    if (shape.isRectangle) {
      // On whole pixels, neighbours leave no seam.
      const { box } = shape;
      const [left, top] = [onScreen(box, 0), onScreen(box, 1)];
      pen.fillRect(left, top, onScreen(box, 2) - left || 1, onScreen(box, 3) - top || 1);
    } else {
      pen.beginPath();
      for (const corner of shape.corners) pen.lineTo(...view.toScreen(corner));
      pen.fill();
    }
  }
}

/** Returns what draws shapes on the canvas. Very many are only stretched along until the view rests. */
export function shapeLayer(canvas, shapes) {
  let [drawn, timer] = [{}];
  return (view, colours) => {
    const draw = () => {
      drawn = { box: view.box, scale: view.scale, colours };
      canvas.style.transform = "";
      fillShapes(freshPen(canvas, view), view, shapes, colours);
    };
    clearTimeout(timer);
    if (shapes.size <= QUICKLY_DRAWN || colours !== drawn.colours) return draw();
    const [x, y] = view.toScreen(drawn.box);
    canvas.style.transform = `translate(${x}px, ${y}px) scale(${view.scale / drawn.scale})`;
    timer = setTimeout(draw, REST_MS);
  };
}

function outline({ corners, box }, names, view) {
  const [[left, top], [right, bottom]] = [box.slice(0, 2), box.slice(2)].map((at) => view.toScreen(at));
  const [x, y] = view.toScreen(middleOf(box));
  const isTiny = Math.max(right - left, bottom - top) < RING_PIXELS;
  const points = corners.map((corner) => view.toScreen(corner)).join(" ");
  const edge = (name) =>
    isTiny ? svg(`circle.${name}`, { cx: x, cy: y, r: RING_PIXELS }) : svg(`polygon.${name}`, { points });
  const corner = isTiny ? [x + RING_PIXELS, y - RING_PIXELS] : [right - 14, top + 14];
  return svg(["g", ...names].join("."), {}, edge("halo"), edge("edge"), badge(names, corner));
}

/** A tick or a cross, so that marks differ by more than their colour. */
export function badge(names, [x, y]) {
  const sign = { why: "M-5 0l3 4l7-8", against: "M-4-4l8 8m0-8l-8 8" };
  const d = sign[names.find((name) => name in sign)];
  const parts = d && [svg("circle", { r: 10 }), svg("path", { d })];
  return parts ? svg("g.badge", { transform: `translate(${x} ${y})` }, parts) : null;
}

/** `backdrop` is `{ elements, draw(view) }`, `whole` its box, and `closest` the most screen pixels to a unit. */
export function drawPlane({ backdrop, whole, closest, shapes }) {
  const heatMap = h("canvas.heat", { "aria-hidden": "true" });
  const overlay = svg("svg", { "aria-hidden": "true" });
  const element = h("div.picture", {}, backdrop.elements, overlay);
  let [highlights, heat, colours] = [new Map(), new Map(), []];

  const drawColours = shapeLayer(heatMap, shapes);
  const drawHeat = () => {
    if (!colours.length) return heatMap.remove();
    overlay.before(heatMap);
    drawColours(view, colours);
    const [left, , right] = shapes.values().next().value.box;
    const [from, to] = FADING_PIXELS;
    const fading = view.isWhole ? 1 : Math.min(1, (to - (right - left) * view.scale) / (to - from));
    heatMap.style.opacity = backdrop.isBlank ? 1 : HEAT_OPACITY * fading;
  };
  const drawOutlines = () =>
    fill(
      overlay,
      [...highlights].map(([index, names]) => outline(shapes.get(index), names, view)),
    );
  const view = new Viewport(element, whole, {
    closest,
    onChange() {
      backdrop.draw(view);
      drawHeat();
      drawOutlines();
    },
    onTap(point) {
      const index = shapeAt(shapes, point);
      if (index !== null) surface.onPick(index);
    },
  });
  const surface = {
    element,
    places: shapes,
    paint(newHighlights, newHeat) {
      highlights = newHighlights;
      drawOutlines();
      if (newHeat === heat) return;
      heat = newHeat;
      colours = [...heat].reverse().map(([index, share]) => [index, heatColour(share)]);
      drawHeat();
    },
    reveal(index, isClosely) {
      const { box } = shapes.get(index);
      const around = box.map((edge, at) => edge + (CONTEXT - 1) * (edge - middleOf(box)[at % 2]));
      isClosely ? view.frame(around) : view.include(box);
    },
    neighbour: (index, direction) => shapeBeyond(shapes, index, direction),
    zoom: (factor) => view.zoom(factor),
  };
  return surface;
}
