// One bag at a time. Input is taken only while a bag has been on the screen long enough to be seen.

import { drawBag, drawFacts, viewerLink } from "../bag/draw.js";
import { factsBelow } from "../bag/facts.js";
import { fill, h } from "../dom.js";
import { answerText } from "../format.js";
import { keyButton, listenForShortcuts } from "../keys.js";
import { ClassPicker } from "../picker.js";
import { load } from "../retry.js";
import { glance, sleep, successive } from "../timing.js";
import { bagName, loading } from "../widgets.js";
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
  #picker;
  #nextTurn;
  #endDrawing = () => {};
  #bag = null;
  #drawing = null;
  #isReady = false;
  #showsGuess = false;

  #title = h("h1.name");
  #viewer = h("span");
  #stage = h("div.stage", {}, loading("the first bag"));
  #guess = h("p.guess", { "aria-live": "polite" });
  #news = h("p.news.name", { role: "status" });
  #skipButton = keyButton("Skip", "s", () => this.#answer({ skip: true }));
  #undoButton = keyButton("Undo", "u", () => this.#undo());
  #guessButton = keyButton("Model's guess", "h", () => this.#toggleGuess());
  #desk;

  constructor(context) {
    this.#context = context;
    this.#queue = new Queue(context, (bagId) => this.#sayLost(bagId));
    this.#sidebar = new Sidebar(context);
    this.#picker = new ClassPicker(context.session, (label) => this.#answer({ label }));
    this.#nextTurn = successive(context.signal);
    this.#guessButton.ariaPressed = false;
    this.#desk = h(
      "section.card.desk",
      {},
      h("div.desk-head", {}, this.#title, this.#viewer, this.#guessButton),
      this.#stage,
      this.#guess,
      this.#picker.element,
      h("div.desk-foot", {}, this.#undoButton, this.#news, this.#skipButton),
    );
  }

  open() {
    this.#context.show(h("div.labeling", {}, this.#desk, this.#sidebar.element));
    listenForShortcuts(this.#desk, this.#context.signal);
    return this.#advance(() => this.#queue.start());
  }

  #answer(verdict) {
    if (this.#isReady && this.#bag) this.#advance(() => this.#queue.answer(this.#bag, verdict));
  }

  #undo() {
    if (this.#isReady && this.#queue.recent.length) this.#advance(() => this.#queue.undo(this.#bag));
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
    this.#undoButton.ariaDisabled = !(isReady && this.#queue.recent.length);
  }

  async #advance(step) {
    const signal = this.#nextTurn();
    this.#setReady(false);
    this.#stage.inert = true;
    const turn = await step();
    await (turn.bag ? this.#showBag(turn.bag) : this.#showIdle(turn.status, signal));
    this.#stage.inert = false;
    this.#picker.reset(this.#context.session.multi_label ? turn.bag?.ticked : null);
    this.#drawGuess();
    fill(this.#news, newsOf(turn));
    this.#sidebar.showRecent(this.#queue.recent);
    this.#refreshSidebar();
    await glance(signal);
    this.#setReady(true);
    if (!turn.bag) await this.#waitForBags(turn.status, signal);
  }

  async #showBag(bag) {
    const { api, session, signal } = this.#context;
    // The bag before stays on the screen, with its blob URLs, until this one can be painted.
    const life = new AbortController();
    signal.addEventListener("abort", () => life.abort(), { signal: life.signal });
    const fetched = await load(() => drawBag(api, bag, life.signal), signal, "Go on without the media");
    const drawing =
      fetched ?? drawFacts(bag, "This bag's media could not be fetched. Skip it if you cannot judge it.");
    this.#put(bag, drawing, [drawing.element, factsBelow(drawing, bag)]);
    this.#endDrawing = () => life.abort();
    fill(this.#viewer, viewerLink(session, bag));
  }

  async #showIdle(status, signal) {
    const { api, isAdmin } = this.#context;
    this.#put(null, null, idleState(status, await load(() => api.get(""), signal), isAdmin));
    fill(this.#viewer);
  }

  #put(bag, drawing, content) {
    this.#endDrawing();
    this.#bag = bag;
    this.#drawing = drawing;
    this.#desk.classList.toggle("idle", !bag);
    this.#title.title = bag?.bag_id ?? "";
    fill(this.#title, bag ? bagName(bag.bag_id) : "No bag");
    fill(this.#stage, content);
  }

  #drawGuess() {
    const isShown = this.#showsGuess && this.#bag !== null;
    fill(this.#guess, isShown && guessFor(this.#bag, this.#context.session));
    this.#drawing?.mark(isShown ? keysToShow(this.#bag) : []);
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
