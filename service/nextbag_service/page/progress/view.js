// How the campaign is going, kept current while it is open.

import { fill, h } from "../dom.js";
import { annotatorName, count, figure, openBags, percent, plural } from "../format.js";
import { load } from "../retry.js";
import { href } from "../route.js";
import { sleep } from "../timing.js";
import { card, classCounts, loading, note, page, table, trainingStatus } from "../widgets.js";
import { auditOffer, pastAudit, runningAudit } from "./audit.js";
import { foundChart, qualityChart, stabilityChart } from "./curves.js";

const POLL_MS = 2000;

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
    note("No answer is lost, and training is tried again. If a setting is at fault, change it under Manage."),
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

function team({ annotators, agreement, counts }) {
  if (!annotators.length) {
    const sofar = counts.labeled
      ? `All ${plural(counts.labeled, "label")} so far came with the files.`
      : "No bag has a label yet.";
    return note(sofar, " Start under Label, or invite people under Manage.");
  }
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

function report(session, progress) {
  return [
    advice(progress.stopping),
    progress.recall && search(progress),
    h(
      "div.cards",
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
  ];
}

export async function progressView(context) {
  const { api, signal } = context;
  const status = h("span", { role: "status" });
  const [summary, audits] = [h("div.stack"), h("div.stack")];
  const details = h("div.stack", {}, loading("the curves"));
  context.show(page("Progress", status, summary, details, audits));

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
      const empty = h(
        "div.row",
        {},
        h("a.button", { href: href({ session: session.id, view: "import" }) }, "Add files"),
      );
      fill(details, card("Classes", classCounts(session), !session.counts.bags && empty));
    } else if (session.model_version !== shownVersion && !document.hidden) {
      const progress = await load(() => api.get("/progress"), signal);
      shownVersion = progress.model_version;
      fill(details, report({ ...session, counts: progress.counts }, progress));
      const isRunning = session.audit && progress.audit;
      // Others' labels must not wipe out a size that is being typed.
      if (isRunning || !audits.contains(document.activeElement))
        fill(
          audits,
          card(
            "Audit",
            isRunning ? runningAudit(context, session, progress.audit) : auditOffer(context, session),
          ),
          progress.past_audits.toReversed().map(pastAudit),
        );
    }
    await sleep(POLL_MS, signal);
  }
}
