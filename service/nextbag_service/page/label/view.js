// One bag at a time. An answer is taken only while a bag has been on the screen long enough to be seen.

import { viewerLink } from "../bag/draw.js";
import { Stage } from "../desk/stage.js";
import { fill, h } from "../dom.js";
import { answerText } from "../format.js";
import { everyClick, keyButton, listenForShortcuts } from "../keys.js";
import { ClassPicker } from "../picker/picker.js";
import { load } from "../retry.js";
import { glance, sleep, successive } from "../timing.js";
import { bagName } from "../widgets.js";
import { Banner } from "./banner.js";
import { guessFor, isAudited, keysToShow } from "./guess.js";
import { idleState } from "./idle.js";
import { Queue } from "./queue.js";
import { Sidebar } from "./sidebar.js";

const IDLE_POLL_MS = 3000;

function newsOf({ saved, undone, lost }) {
  if (lost) return `Undid the skip, but ${lost.bag_id} is no longer free.`;
  if (saved) return `Saved ${saved.bag_id}: ${answerText(saved)}`;
  return undone ? `Undid “${answerText(undone)}”. Answer again.` : "";
}

class LabelView {
  #context;
  #queue;
  #sidebar;
  #banner;
  #stage;
  #picker;
  #nextTurn;
  #turn = null;
  #isBusy = false;
  #isReady = false;
  /** An undo needs no look at the bag, so presses that come early wait their turn. */
  #undosWanted = 0;
  #showsGuess = false;

  #title = h("h1.name");
  #viewer = h("span");
  #guess = h("p.guess", { "aria-live": "polite" });
  #news = h("p.news.name", { role: "status" });
  #skipButton = keyButton("Skip", "s", () => this.#answer({ skip: true }));
  #undoButton = keyButton("Undo", "u", () => this.#undo(), everyClick);
  #guessButton = keyButton("Model's guess", "h", () => this.#toggleGuess());
  #desk;

  constructor(context) {
    this.#context = context;
    this.#queue = new Queue(context, (bagId) => this.#sayLost(bagId));
    this.#banner = new Banner(context);
    this.#sidebar = new Sidebar(context, (session) => this.#banner.update({ session }));
    this.#stage = new Stage(context);
    this.#picker = new ClassPicker(context.session, (label) => this.#answer({ label }));
    this.#nextTurn = successive(context.signal);
    this.#guessButton.ariaPressed = false;
    this.#desk = h(
      "section.card.desk",
      {},
      h(
        "div.desk-bag",
        {},
        this.#banner.element,
        h("div.desk-head", {}, this.#title, h("div.desk-tools", {}, this.#viewer, this.#guessButton)),
        this.#stage.element,
        this.#guess,
      ),
      h(
        "div.desk-answer",
        {},
        this.#picker.element,
        h("div.desk-foot", {}, this.#undoButton, this.#news, this.#skipButton, this.#picker.saveButton),
      ),
    );
  }

  get #bag() {
    return this.#turn?.bag ?? null;
  }

  open() {
    this.#context.show(h("div.labeling", {}, this.#desk, this.#sidebar.element));
    listenForShortcuts(this.#desk, this.#context.signal);
    return this.#advance(() => this.#queue.start());
  }

  #answer(verdict) {
    if (!(this.#isReady && this.#bag)) return;
    this.#undoButton.ariaDisabled = false;
    this.#advance(() => this.#queue.answer(this.#bag, verdict));
  }

  #undo() {
    if (!this.#turn || this.#undoButton.ariaDisabled === "true") return;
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
    this.#picker.enabled = isReady && Boolean(this.#bag);
    this.#skipButton.ariaDisabled = !(isReady && this.#bag);
  }

  async #advance(step) {
    const signal = this.#nextTurn();
    this.#isBusy = true;
    this.#setReady(false);
    this.#picker.clearFinder();
    this.#stage.element.inert = true;
    let turn = await step();
    // The answer that these presses meant is gone already.
    if (turn.isDiscarded) this.#undosWanted = 0;
    do {
      for (; this.#undosWanted > 0; this.#undosWanted--) {
        if (this.#queue.recent.length) turn = await this.#queue.undo(turn.bag);
      }
      await (turn.bag ? this.#stage.draw(turn.bag) : this.#showIdle(turn.status, signal));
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
    this.#stage.put(idleState({ status, session, isAdmin, skips: skips.length, revisit }));
  }

  #show(turn) {
    const { session } = this.#context;
    const { status, bag = null } = turn;
    this.#turn = { status, bag };
    this.#desk.classList.toggle("idle", !bag);
    this.#title.title = bag?.bag_id ?? "";
    fill(this.#title, bag ? bagName(bag.bag_id) : "No bag");
    fill(this.#viewer, bag && viewerLink(session, bag));
    fill(this.#news, newsOf(turn));
    this.#stage.element.inert = false;
    this.#undoButton.ariaDisabled = !this.#queue.recent.length;
    this.#picker.reset(session.multi_label ? bag?.ticked : null);
    this.#banner.update({ bag });
    this.#drawGuess();
    this.#sidebar.showRecent(this.#queue.recent);
    this.#refreshSidebar();
  }

  #drawGuess() {
    const isShown = this.#showsGuess && this.#bag !== null;
    fill(this.#guess, isShown && guessFor(this.#bag, this.#context.session));
    this.#stage.drawing?.mark(isShown ? keysToShow(this.#bag) : []);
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
