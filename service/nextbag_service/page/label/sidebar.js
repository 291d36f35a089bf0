// Beside the bag: the counts, your last answers and, for an admin, how the model is coming along.

import { thumbnail } from "../bag/thumbnail.js";
import { fill, h } from "../dom.js";
import { answerText, count, plural } from "../format.js";
import { learningChart } from "../progress/curves.js";
import { ignoreApiError } from "../retry.js";
import { sleep, successive } from "../timing.js";
import { bagName, card, classCounts, note, trainingStatus } from "../widgets.js";

const SHOWN_ANSWERS = 5;
const SHOWN_CLASSES = 6;
const SHOWN_FINDS = 4;
/** Reports share the workers with the next query, so they wait until the bag is up and being looked at. */
const QUIET_MS = 150;
const TRAINING_POLL_MS = 1000;
/** The curves are fetched again once the labels have grown by this share. */
const CURVE_STEP = 0.02;

export class Sidebar {
  #counts = h("div");
  #model = h("div");
  #finds = h("div");
  #recent = h("div");
  #labelsInCurves = -Infinity;
  #context;
  #onSession;
  #nextRefresh;
  #nextFinds;

  /** `onSession` is given the session whenever it has been fetched anew. */
  constructor(context, onSession) {
    this.#context = context;
    this.#onSession = onSession;
    this.#nextRefresh = successive(context.signal);
    this.#nextFinds = successive(context.signal);
    this.element = h(
      "aside.sidebar",
      { "aria-label": "Progress", tabindex: 0 },
      this.#counts,
      this.#finds,
      this.#model,
      this.#recent,
    );
    this.#showCounts(context.session);
  }

  showRecent(answers) {
    const row = (answer) =>
      h("li", {}, h("span.name", {}, bagName(answer.bag_id)), h("span.chip", {}, answerText(answer)));
    const rows = answers.slice(0, SHOWN_ANSWERS).map(row);
    fill(this.#recent, rows.length > 0 && card("Your last answers", h("ol.recent", {}, rows)));
  }

  refresh({ withFinds }) {
    if (!withFinds) fill(this.#finds);
    this.#refresh(withFinds, this.#nextRefresh()).catch(ignoreApiError);
  }

  async #refresh(withFinds, signal) {
    const { api, isAdmin, reopen, session: opened } = this.#context;
    await sleep(QUIET_MS, signal);
    const session = await api.call("GET", "", { signal });
    if (session.classes.length !== opened.classes.length) return reopen();
    this.#showCounts(session);
    this.#onSession(session);
    if (session.training) return sleep(TRAINING_POLL_MS, signal).then(() => this.#refresh(withFinds, signal));
    if (!isAdmin || session.training_error || !session.counts.bags) return;
    if (withFinds && session.positive_class) await this.#showFinds(session, signal);
    await this.#showModel(session.counts.labeled);
  }

  #showCounts(session) {
    const { labeled, bags } = session.counts;
    const total = h("p.total", {}, h("strong", {}, count(labeled)), ` of ${plural(bags, "bag")}`);
    const failure =
      session.training_error &&
      note("Your answers are still saved. ", this.#context.isAdmin && session.training_error);
    fill(
      this.#counts,
      card("Labeled", total, classCounts(session, SHOWN_CLASSES), trainingStatus(session), failure),
    );
  }

  async #showModel(labels) {
    if (Math.abs(labels - this.#labelsInCurves) <= CURVE_STEP * labels) return;
    const { history, stopping } = await this.#context.api.get("/progress");
    this.#labelsInCurves = labels;
    fill(this.#model, card("The model", learningChart(history), h("p", {}, stopping.advice)));
  }

  async #showFinds(session, refreshSignal) {
    const { api } = this.#context;
    const query = { labeled: false, limit: SHOWN_FINDS };
    const { bags } = await api.call("GET", "/ranking", { query, signal: refreshSignal });
    const signal = this.#nextFinds();
    const finds = bags.filter((bag) => bag.score !== null).map((bag) => thumbnail(api, bag, signal));
    fill(
      this.#finds,
      finds.length > 0 && card(`Its best finds: ${session.positive_class}`, h("div.finds", {}, finds)),
    );
  }
}
