// Audits: starting one, following it, ending it, and those that have ended.

import { newIdempotencyKey } from "../api.js";
import { askFirst } from "../dialog.js";
import { h } from "../dom.js";
import { auditAnswers, auditText, count, figure, openBags, plural } from "../format.js";
import { actionButton, actionForm, labeled, outcomeLine } from "../forms.js";
import { goTo, href } from "../route.js";
import { card, meter, note, table } from "../widgets.js";

const USUAL_BAGS = 100;
const MOST_BAGS = 10_000;

export function auditOffer({ api }, session) {
  // The model cannot learn from an audit's bags, so it must be left some.
  const usual = Math.min(USUAL_BAGS, Math.floor(openBags(session.counts) / 2));
  const size = h("input", { type: "number", value: usual, min: 1, max: MOST_BAGS, required: true });
  const idempotencyKey = newIdempotencyKey();
  const form = actionForm(labeled("Bags to draw", size), "Start an audit", async () => {
    await api.call("POST", "/audit", { body: { size: size.valueAsNumber }, idempotencyKey });
    goTo({ session: session.id, view: "label" });
  });
  form.classList.add("inline", "short");
  return [
    h(
      "p",
      {},
      "An audit is a random sample that you label and the model never trains on. It gives unbiased figures for the whole pool.",
    ),
    usual ? form : note("Too few bags are open for one."),
  ];
}

function qualityTable({ quality }) {
  const interval = ({ value, low, high }) => [
    h("strong", {}, figure(value)),
    " ",
    h("span.note.interval", {}, `${figure(low)} to ${figure(high)}`),
  ];
  const estimate = (found) => (found ? h("span", {}, interval(found)) : "–");
  const rows = quality.map((each) => [
    each.class_name,
    ...[each.auc, each.precision, each.recall].map(estimate),
  ]);
  const hasFigures = quality.some((each) => each.auc);
  const reasons = [...new Set(quality.map((each) => each.note))].join(" ");
  return [
    hasFigures && table(["Class", "AUC", "Precision", "Recall"], rows),
    note(hasFigures && "The model's figures, each with its 95% interval. ", reasons),
  ];
}

function ending({ audit }) {
  if (!auditAnswers(audit))
    return {
      action: "Cancel the audit",
      consequence: "Its bags go back to the pool. None has an answer yet.",
    };
  const early = audit.labeled < audit.size ? " Its open bags go back to the pool." : "";
  return {
    action: "End the audit",
    consequence: `The model then learns from its labels, so it can judge no later model. Its figures are kept.${early}`,
  };
}

export function runningAudit({ api, signal, reopen }, session, figures) {
  const { audit } = session;
  const outOfTurn = figures.answered - figures.counted;
  const outcome = outcomeLine();
  const { action, consequence } = ending(session);
  const end = async () => {
    if (!(await askFirst({ question: `${action}?`, consequence, action }, signal))) return;
    await api.call("DELETE", "/audit");
    reopen();
  };
  const label = h(
    "a.button.primary",
    { href: href({ session: session.id, view: "label" }) },
    "Label its bags",
  );
  return [
    h("p", {}, `${auditText(audit)}.`),
    meter(auditAnswers(audit) / audit.size),
    outOfTurn > 0 &&
      note(`${count(outOfTurn)} were answered out of turn, and count once those before them are.`),
    figures.counted > 0 && qualityTable(figures),
    h("div.row", {}, auditAnswers(audit) < audit.size && label, actionButton(action, outcome, end), outcome),
  ];
}

/** One that was cancelled has nothing to show. */
export const pastAudit = (audit) =>
  audit.counted > 0 &&
  card(
    `Audit at ${plural(audit.labels, "label")}`,
    h(
      "p",
      {},
      `Ended on ${new Date(audit.ended_at).toLocaleDateString()}, with ${plural(audit.counted, "bag")} counted.`,
    ),
    qualityTable(audit),
  );
