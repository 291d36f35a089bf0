// The campaign's curves, from the checkpoints of `/progress`.

import { h } from "../dom.js";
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
  return series.length ? lineChart(series, { ...scale, end: history.at(-1).labels }) : h("p.no-chart", {}, whenEmpty);
}

const startsAt = (labels) => `The curve needs at least ${labels} labels, and a few bags of each kind.`;

export const qualityChart = (history) =>
  chart(history, [CROSS_VALIDATED, AUDITED], { floor: 0.5 }, startsAt(10));

export const stabilityChart = (history, goal) =>
  chart(history, [STABILITY], { floor: 0, goal }, startsAt(20));

/** Without cross-validation: on the hard bags that get labeled it stays flat while the model improves. */
export const learningChart = (history) => chart(history, [AUDITED, STABILITY], { floor: 0 }, startsAt(20));
