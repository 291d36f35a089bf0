// One bag at a time. An answer is taken only while a bag has been on the screen long enough to be seen.

import { Bench } from "../desk/bench.js";
import { toolbar } from "../desk/toolbar.js";
import { fill, h } from "../dom.js";
import { answerText, isAudited, plural } from "../format.js";
import { everyClick, keyButton, listenForShortcuts } from "../keys.js";
import { load } from "../retry.js";
import { glance, sleep, successive } from "../timing.js";
import { bagName } from "../widgets.js";
import { Banner } from "./banner.js";
import { guessFor } from "./guess.js";
import { idleState } from "./idle.js";
import { Queue, withDraft } from "./queue.js";
import { Sidebar } from "./sidebar.js";

const IDLE_POLL_MS = 3000;

/** By session, so that a look at the search or the progress costs no marks. */
const leftDrafts = new Map();

function newsOf({ saved, undone, lost }) {
  if (lost) return `Undid the skip, but ${lost.bag_id} is no longer free.`;
  const marks = saved?.label && saved.marks.length ? `, ${plural(saved.marks.length, "mark")}` : "";
  if (saved) return `Saved ${saved.bag_id}: ${answerText(saved)}${marks}`;
  return undone ? `Undid “${answerText(undone)}”. Answer again.` : "";
}

class LabelView {
  #context;
  #queue;
  #sidebar;
  #banner;
  #bench;
  #nextTurn;
  #turn = null;
  #isBusy = false;
  #isReady = false;
  /** An undo needs no look at the bag, so presses that come early wait their turn. */
  #undosWanted = 0;
  #showsGuess = false;

  #title = h("h1.name");
  #question = h("p.question", { hidden: true }, "What is the highlighted part?");
  #guess = h("p.guess", { "aria-live": "polite" });
  #news = h("p.news.name", { role: "status" });
  #skipButton = keyButton("Skip", "s", () => this.#answer({ skip: true, ...this.#bench.note.change }));
  #noneButton = keyButton("None of these", "x", () => this.#answer(this.#bench.answerWith([])));
  #undoButton = keyButton("Undo", "u", () => this.#undo(), everyClick);
  #guessButton = keyButton("Model's guess", "h", () => this.#toggleGuess());
  #desk;

  constructor(context) {
    this.#context = context;
    this.#queue = new Queue(context, (bagId) => this.#sayLost(bagId));
    this.#banner = new Banner(context);
    this.#sidebar = new Sidebar(context, (session) => this.#banner.update({ session }));
    this.#bench = new Bench(context, {
      onAnswer: (answer) => this.#answer(answer),
      onNews: (line) => fill(this.#news, line),
    });
    const { stage, picker, note, tools } = this.#bench;
    this.#nextTurn = successive(context.signal);
    this.#guessButton.ariaPressed = false;
    this.#noneButton.hidden = true;
    this.#undoButton.ariaDisabled = true;
    this.#desk = h(
      "section.card.desk",
      {},
      h(
        "div.desk-bag",
        {},
        this.#banner.element,
        h("div.desk-head", {}, this.#title, toolbar(tools, this.#guessButton)),
        stage.element,
        note.field,
        this.#guess,
      ),
      h(
        "div.desk-answer",
        {},
        this.#question,
        picker.element,
        h(
          "div.desk-foot",
          {},
          this.#undoButton,
          this.#news,
          this.#skipButton,
          this.#noneButton,
          picker.saveButton,
        ),
      ),
    );
  }

  get #bag() {
    return this.#turn?.bag ?? null;
  }

  open() {
    this.#context.show(h("div.labeling", {}, this.#desk, this.#sidebar.element));
    const { session, signal } = this.#context;
    listenForShortcuts(this.#desk, signal);
    signal.addEventListener("abort", () =>
      leftDrafts.set(session.id, this.#isBusy ? null : this.#bench.draft),
    );
    return this.#advance(async () => withDraft(await this.#queue.start(), leftDrafts.get(session.id)));
  }

  #answer(verdict) {
    if (!(this.#isReady && this.#bag)) return;
    this.#undoButton.ariaDisabled = false;
    this.#advance(() => this.#queue.answer(this.#bag, verdict));
  }

  #undo() {
    if (this.#undoButton.ariaDisabled === "true") return;
    this.#undosWanted++;
    if (!this.#isBusy) this.#advance(() => this.#turn);
  }

  #sayLost(bagId) {
    if (this.#isReady && bagId === this.#bag?.bag_id)
      fill(this.#news, "This bag was answered or handed on while you were away. You can skip it.");
  }

  #toggleGuess() {
    this.#showsGuess = !this.#showsGuess;
    this.#guessButton.ariaPressed = this.#showsGuess;
    this.#drawGuess();
    this.#refreshSidebar();
  }

  #refreshSidebar() {
    this.#sidebar.refresh({ withFinds: this.#showsGuess && !(this.#bag && isAudited(this.#bag)) });
  }

  #setReady(isReady) {
    this.#isReady = isReady;
    this.#bench.enabled = isReady && Boolean(this.#bag);
    this.#skipButton.ariaDisabled = !(isReady && this.#bag);
  }

  async #advance(step) {
    const signal = this.#nextTurn();
    this.#isBusy = true;
    this.#setReady(false);
    this.#bench.picker.clearFinder();
    this.#bench.stage.element.inert = true;
    let turn = await step();
    // The answer that these presses meant is gone already.
    if (turn.isDiscarded) this.#undosWanted = 0;
    do {
      for (; this.#undosWanted > 0; this.#undosWanted--) {
        if (this.#queue.recent.length) turn = await this.#queue.undo(turn.bag);
      }
      await (turn.bag ? this.#bench.stage.draw(turn.bag) : this.#showIdle(turn.status, signal));
    } while (this.#undosWanted > 0);
    this.#show(turn);
    this.#isBusy = false;
    await glance(signal);
    this.#setReady(true);
    if (!turn.bag) await this.#waitForBags(turn.status, signal);
  }

  async #showIdle(status, signal) {
    const { api, isAdmin } = this.#context;
    const [session, skips] = await load(() => Promise.all([api.get(""), this.#queue.skips()]), signal);
    const revisit = () => this.#advance(() => this.#queue.revisit(skips));
    this.#bench.stage.put(idleState({ status, session, isAdmin, skips: skips.length, revisit }));
  }

  #show(turn) {
    const { session } = this.#context;
    const { status, bag = null } = turn;
    this.#turn = { status, bag };
    this.#desk.classList.toggle("idle", !bag);
    this.#title.title = bag?.bag_id ?? "";
    fill(this.#title, bag ? bagName(bag.bag_id) : "No bag");
    fill(this.#news, newsOf(turn));
    this.#bench.stage.element.inert = false;
    this.#undoButton.ariaDisabled = !this.#queue.recent.length;
    this.#question.hidden = !Number.isInteger(bag?.instance);
    this.#noneButton.hidden = this.#question.hidden || Boolean(session.positive_class) || session.multi_label;
    this.#bench.take(bag);
    this.#banner.update({ bag });
    this.#drawGuess();
    this.#sidebar.showRecent(this.#queue.recent);
    this.#refreshSidebar();
  }

  #drawGuess() {
    const isShown = this.#showsGuess && this.#bag !== null;
    fill(this.#guess, isShown && guessFor(this.#bag, this.#context.session));
    this.#bench.showKeys(isShown);
  }

  async #waitForBags(status, signal) {
    for (;;) {
      await sleep(IDLE_POLL_MS, signal);
      if (document.hidden) continue;
      const turn = await this.#queue.next();
      signal.throwIfAborted();
      if (turn.status !== status) return this.#advance(() => turn);
    }
  }
}

export const labelView = (context) => new LabelView(context).open();
