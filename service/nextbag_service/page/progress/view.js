// How the campaign is going, kept current while it is open.

import { newIdempotencyKey } from "../api.js";
import { fill, h } from "../dom.js";
import { annotatorName, count, figure, percent, plural } from "../format.js";
import { insist, load } from "../retry.js";
import { href } from "../route.js";
import { sleep } from "../timing.js";
import { card, classCounts, command, loading, meter, note, table, trainingStatus } from "../widgets.js";
import { foundChart, qualityChart, stabilityChart } from "./curves.js";

const POLL_MS = 2000;
const AUDIT_BAGS = 100;

const openBags = (counts) => counts.bags - counts.labeled - counts.review - counts.excluded;

function totals({ counts }) {
  const tile = (number, name) => h("div.card", {}, h("strong", {}, count(number)), h("span", {}, name));
  return h(
    "div.tiles",
    {},
    tile(counts.labeled, "labeled"),
    tile(openBags(counts), "open"),
    tile(counts.review, "in review"),
    counts.excluded > 0 && tile(counts.excluded, "excluded"),
    tile(counts.instances, `instances in ${plural(counts.bags, "bag")}`),
  );
}

const failure = (session) =>
  h(
    "section.card.advice.failed",
    {},
    h("h2", {}, "Training failed"),
    h("p", {}, session.training_error),
    note(
      "No answer is lost, and training is tried again. If a setting is at fault, change it with ",
      command(`nextbag sessions set ${session.id}`),
    ),
  );

function advice({ advice, rules }) {
  const rule = ({ met, detail }) =>
    h("li", {}, h(met ? "span.chip.strong" : "span.chip", {}, met ? "Met" : "Not met"), detail);
  return h(
    "section.card.advice",
    {},
    h("h2", {}, "Should you stop?"),
    h("p", {}, advice),
    rules.length > 0 && h("ul.rules", {}, rules.map(rule)),
  );
}

function search({ recall, found_curve: curve }) {
  const bound = percent(Math.floor(100 * recall.lower_bound) / 100);
  const share =
    recall.estimate !== null &&
    `That is about ${percent(recall.estimate)} of those in the pool, and at least ${bound} with 95% confidence.`;
  return card("Positives found", foundChart(curve), note(`${count(recall.found)} so far. `, share));
}

function team({ annotators, agreement }) {
  if (!annotators.length)
    return note("Nobody has answered yet. Start under Label, or invite people under Sessions.");
  const rows = annotators.map(({ annotator, labels, skips }) => [
    annotatorName(annotator),
    count(labels),
    count(skips),
  ]);
  return [
    table(["Annotator", "Labels", "Skips"], rows),
    agreement &&
      note(
        `On the ${plural(agreement.bags, "bag")} with several votes, ${percent(agreement.observed)} of pairs agree`,
        agreement.alpha === null ? "." : ` (Krippendorff's alpha ${figure(agreement.alpha)}).`,
      ),
  ];
}

function auditOffer({ api, session, signal }) {
  // The model cannot learn from an audit's bags, so it must be left some.
  const size = Math.min(AUDIT_BAGS, Math.floor(openBags(session.counts) / 2));
  const request = { body: { size }, idempotencyKey: newIdempotencyKey() };
  const onclick = async () => {
    const options = { problem: "No audit was drawn.", signal, discard: "Close" };
    if (await insist(() => api.call("POST", "/audit", request), options))
      location.hash = href({ session: session.id, view: "label" });
  };
  return [
    h(
      "p",
      {},
      "An audit is a random sample that you label and the model never trains on. It gives unbiased figures for the whole pool.",
    ),
    size
      ? h("div.row", {}, h("button", { onclick }, `Audit about ${plural(size, "bag")}`))
      : note("Too few bags are open for one."),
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
  return [
    table(["Class", "AUC", "Model's precision", "Model's recall"], rows),
    note("Each figure has its 95% interval. ", [...new Set(quality.map((each) => each.note))].join(" ")),
  ];
}

function runningAudit(audit, session) {
  const { answered, counted, size } = audit;
  return [
    h("p", {}, `${count(answered)} of ${plural(size, "bag")} answered.`),
    meter(answered / size),
    counted < answered &&
      note(
        `${count(answered - counted)} of them were answered out of turn, and count once those before them are.`,
      ),
    qualityTable(audit),
    note("To end it and let the model learn from its labels: ", command(`nextbag audit end ${session.id}`)),
  ];
}

const pastAudit = (audit) =>
  card(
    `Audit at ${plural(audit.labels, "label")}`,
    h(
      "p",
      {},
      `Ended on ${new Date(audit.ended_at).toLocaleDateString()}, with ${plural(audit.counted, "bag")} counted.`,
    ),
    qualityTable(audit),
  );

function report(context, session, progress) {
  return [
    advice(progress.stopping),
    progress.recall && search(progress),
    h(
      "div.pair",
      {},
      card(
        "Quality",
        qualityChart(progress.history),
        note(
          "1 is a perfect ranking and 0.5 is chance. Cross-validation sees only the labeled bags, which are the hard ones, so it can stay low while the model improves. Trust an audit.",
        ),
      ),
      card(
        "Stability",
        stabilityChart(progress.history, session.stopping.stability),
        note("How well each model agrees with the one before. Near 1, new labels change little."),
      ),
      card("Classes", classCounts(session)),
      card("Annotators", team(progress)),
    ),
    card(
      "Audit",
      progress.audit ? runningAudit(progress.audit, session) : auditOffer({ ...context, session }),
    ),
    progress.past_audits.toReversed().map(pastAudit),
  ];
}

export async function progressView(context) {
  const { api, signal } = context;
  const [status, summary, details] = [
    h("span", { role: "status" }),
    h("div.stack"),
    h("div.stack", {}, loading("the curves")),
  ];
  context.show(h("div.page", {}, h("div.page-head", {}, h("h1", {}, "Progress"), status), summary, details));

  let shownStatus;
  let shownVersion;
  for (let { session } = context; ; session = await load(() => api.get(""), signal)) {
    if (JSON.stringify(session) !== shownStatus) {
      shownStatus = JSON.stringify(session);
      fill(status, trainingStatus(session));
      fill(summary, session.training_error && failure(session), totals(session));
    }
    if (session.training_error || !session.counts.bags) {
      shownVersion = undefined;
      const empty = note("Add bags with ", command(`nextbag import ${session.id} PATH`));
      fill(details, card("Classes", classCounts(session), !session.counts.bags && empty));
    } else if (session.model_version !== shownVersion && !document.hidden) {
      const progress = await load(() => api.get("/progress"), signal);
      shownVersion = progress.model_version;
      fill(details, report(context, { ...session, counts: progress.counts }, progress));
    }
    await sleep(POLL_MS, signal);
  }
}
