// From files to a session: send them, check what was understood, and follow the import. The address names it,
// and the workers do it, so the tab can be closed at any time after the upload.

import { askFirst } from "../dialog.js";
import { fill, h } from "../dom.js";
import { count, moment, plural } from "../format.js";
import { actionButton, outcomeLine } from "../forms.js";
import { insist, load } from "../retry.js";
import { goTo, href } from "../route.js";
import { sleep, successive } from "../timing.js";
import { card, loading, meter, note, page, table } from "../widgets.js";
import { errorCard, problemsCard } from "./problems.js";
import { Proposal } from "./proposal.js";
import { uploadStep } from "./upload.js";

const POLL_MS = 500;
const STATUSES = {
  queued: "Waiting for a worker",
  running: "Importing",
  waiting: "Waiting for you",
  done: "Imported",
  failed: "Failed",
  cancelled: "Cancelled",
};

const isUnderWay = ({ status }) => status === "queued" || status === "running";

function jobAt({ api, signal, reopen }, path) {
  const job = {
    state: null,
    /** Resolves once the workers have nothing more to do. */
    async settle(onState) {
      for (; ; await sleep(POLL_MS, signal)) {
        job.state = await load(() => api.get(path), signal);
        onState?.(job.state);
        if (!isUnderWay(job.state)) return;
      }
    },
    async look(options) {
      const request = () => api.call("PUT", path, { body: { ...options, preview: true } });
      await insist(request, { problem: "The files were not read again.", signal, discard: "Close" });
      await job.settle();
    },
    async start(options) {
      await api.call("PUT", path, { body: { ...options, preview: false } });
      reopen();
    },
    cancel: () => api.call("DELETE", path),
  };
  return job;
}

function cancelButton({ api, session, signal, reopen }, job, outcome, stopWatching) {
  async function cancel() {
    const { preview, set_classes } = job.state.options;
    const isEmpty = preview && set_classes && !(await api.get("")).counts.bags;
    const kept = isEmpty ? `So is the empty session ${session.id}.` : "Bags that are in already stay.";
    const question = {
      question: "Stop this import?",
      consequence: `The uploaded files are removed. ${kept}`,
      action: "Stop it",
    };
    if (!(await askFirst(question, signal))) return;
    stopWatching();
    await job.cancel();
    if (!isEmpty) return void reopen();
    await api.call("DELETE", "");
    goTo({ view: "import" });
  }
  return actionButton("Cancel the import", outcome, cancel);
}

function tally({ done, total, added, unchanged, labeled, status }) {
  const parts = [
    isUnderWay({ status }) && total !== null && `${count(done)} of ${count(total)} read`,
    `${plural(added, "bag")} added`,
    unchanged && `${count(unchanged)} there already`,
    labeled && `${plural(labeled, "label")} taken`,
  ];
  return parts.filter(Boolean).join(" · ");
}

/** The buttons are made once, so that they keep the focus while the figures change. */
function progressOf({ session }, cancel, outcome) {
  const link = (selector, title, view) => h(selector, { href: href({ session: session.id, view }) }, title);
  const next = h(
    "div.row",
    {},
    link("a.button.primary", "Start labeling", "label"),
    link("a.button", "Search first", "search"),
  );
  const again = link("a.button", "Add other files", "import");
  const [figures, error, problems] = [h("div.stack"), h("div.stack"), h("div.stack")];
  let shownProblems = 0;
  const draw = (state) => {
    const goesOn = isUnderWay(state);
    fill(
      figures,
      h("h2", {}, `${STATUSES[state.status]}: ${state.name}`),
      goesOn && meter(state.done / state.total),
      h("p", {}, tally(state)),
      goesOn && note("You can label meanwhile, or close this tab: the import goes on."),
    );
    [next.hidden, cancel.hidden, again.hidden] = [!(state.added || state.unchanged), !goesOn, goesOn];
    fill(error, errorCard("What went wrong", state));
    if (state.problem_count !== shownProblems) fill(problems, problemsCard(state));
    shownProblems = state.problem_count;
  };
  return {
    draw,
    element: h(
      "div.stack",
      {},
      h("section.card", {}, figures, h("div.row", {}, next, cancel, again, outcome)),
      error,
      problems,
    ),
  };
}

async function follow(context, id) {
  const nextWatch = successive(context.signal);
  const watching = { ...context, signal: nextWatch() };
  const job = jobAt(watching, `/imports/${encodeURIComponent(id)}`);
  const outcome = outcomeLine();
  const cancel = cancelButton(context, job, outcome, nextWatch);
  const content = h("div.stack");
  context.show(page("Import", null, content));
  let progress;
  await job.settle((state) => {
    if (state.status === "waiting") {
      fill(content, new Proposal(watching, job, cancel).element, outcome);
    } else if (isUnderWay(state) && state.options.preview) {
      if (!content.hasChildNodes())
        fill(content, loading("your files"), h("div.row.centered", {}, cancel, outcome));
    } else {
      progress ??= progressOf(context, cancel, outcome);
      if (!content.contains(progress.element)) fill(content, progress.element);
      progress.draw(state);
    }
  });
}

async function earlierImports({ api, session, signal }) {
  const { imports } = await load(() => api.get("/imports"), signal);
  const cells = (job) => [
    h("a", { href: href({ session: session.id, view: "import", import: job.id }) }, job.name),
    STATUSES[job.status],
    count(job.added),
    moment(job.created_at),
  ];
  return (
    imports.length > 0 &&
    card("Imports", table(["Files", "Status", "Bags added", "Sent"], imports.map(cells)))
  );
}

export async function importView(context) {
  const { session, route } = context;
  if (session && route.import) return follow(context, route.import);
  const earlier = session && (await earlierImports(context));
  context.show(page(session ? "Add files" : "New session", null, uploadStep(context), earlier));
}
