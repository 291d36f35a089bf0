// A line chart against the number of labels. It is placed in percent, so its text never scales.

import { h, svg } from "../dom.js";
import { count, figure } from "../format.js";

const MOST_TICKS = 5;
const MOST_DOTS = 30;

function ticksUpTo(end) {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(end / MOST_TICKS)));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((each) => end / each <= MOST_TICKS);
  return Array.from({ length: Math.floor(end / step) + 1 }, (_, at) => at * step);
}

/** Each series is `{ name, colour, points }`: `colour` is a CSS class, and a point is `[labels, value]`. */
export function lineChart(series, { floor, goal, end, top = 1, format = figure, unit = "labels" }) {
  const points = series.flatMap((each) => each.points);
  const low = Math.min(floor, ...points.map(([, value]) => Math.floor(2 * value) / 2));
  const x = (labels) => `${(100 * labels) / end}%`;
  const y = (value) => `${(100 * (top - value)) / (top - low)}%`;
  const level = (kind, value) => svg(`line.${kind}`, { x2: "100%", y1: y(value), y2: y(value) });

  const grid = [low, (low + top) / 2, top].map((value) => [
    level("grid", value),
    svg("text.y", { x: -8, y: y(value) }, format(value)),
  ]);
  const ticks = ticksUpTo(end).map((labels) =>
    svg("text.x", { x: x(labels), y: "100%", dy: 18 }, count(labels)),
  );
  const curve = ({ name, colour, points }) =>
    svg(
      `g.${colour}`,
      {},
      points.map(([labels, value], at) => {
        const [labelsBefore, valueBefore] = points[Math.max(0, at - 1)];
        return [
          svg("line", { x1: x(labelsBefore), y1: y(valueBefore), x2: x(labels), y2: y(value) }),
          svg(
            "circle",
            { cx: x(labels), cy: y(value), r: points.length > MOST_DOTS ? 2 : 3.5 },
            svg("title", {}, `${name}: ${format(value)} at ${count(labels)} ${unit}`),
          ),
        ];
      }),
    );
  const entry = ({ name, colour, points }) => {
    const [labels, value] = points.at(-1);
    const since = labels < end && ` at ${count(labels)} labels, none since`;
    return h(`span.${colour}`, {}, `${name} `, h("strong", {}, format(value)), since);
  };

  return h(
    "figure.chart",
    {},
    h("figcaption", {}, series.map(entry), goal ? h("span.goal", {}, `Stops at ${figure(goal)}`) : null),
    svg("svg", { "aria-hidden": "true" }, grid, ticks, goal ? level("goal", goal) : null, series.map(curve)),
    h("span.axis", {}, unit),
  );
}
