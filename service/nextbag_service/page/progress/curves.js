// The campaign's curves, from the checkpoints of `/progress`.

import { h } from "../dom.js";
import { count } from "../format.js";
import { lineChart } from "./chart.js";

const CROSS_VALIDATED = { field: "cross_validated_auc", name: "Cross-validated AUC", colour: "first" };
const AUDITED = { field: "audit_auc", name: "Audit AUC", colour: "second" };
const STABILITY = { field: "stability", name: "Stability", colour: "third" };

function chart(history, kinds, scale, whenEmpty) {
  const series = kinds
    .map((kind) => ({
      ...kind,
      points: history.map((each) => [each.labels, each[kind.field]]).filter(([, value]) => value !== null),
    }))
    .filter(({ points }) => points.length > 0);
  return series.length
    ? lineChart(series, { ...scale, end: history.at(-1).labels })
    : h("p.no-chart", {}, whenEmpty);
}

const startsAt = (labels) => `The curve needs at least ${labels} labels, and a few bags of each kind.`;

export const qualityChart = (history) =>
  chart(history, [CROSS_VALIDATED, AUDITED], { floor: 0.5 }, startsAt(10));

export const stabilityChart = (history, goal) =>
  chart(history, [STABILITY], { floor: 0, goal }, startsAt(20));

export function foundChart(curve) {
  const { read, found } = curve.at(-1);
  if (!read) return h("p.no-chart", {}, "The curve starts with the first answered query.");
  const points = curve.map((point) => [point.read, point.found]);
  const scale = { floor: 0, end: read, top: 2 * Math.ceil((found + 1) / 2), format: count, unit: "queries" };
  return lineChart([{ name: "Found", colour: "first", points }], scale);
}

/** Without cross-validation: on the hard bags that get labeled it stays flat while the model improves. */
export const learningChart = (history) => chart(history, [AUDITED, STABILITY], { floor: 0 }, startsAt(20));
