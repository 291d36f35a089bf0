// The second step: what was understood, with the means to correct it, until the person starts the import.

import { thumbnail } from "../bag/thumbnail.js";
import { classFields } from "../class-form.js";
import { fill, h } from "../dom.js";
import { actionForm, labeled, radios } from "../forms.js";
import { load } from "../retry.js";
import { successive } from "../timing.js";
import { bagName, card } from "../widgets.js";
import { errorCard, errorOf, problemsCard } from "./problems.js";
import { readingControls } from "./reading.js";

const GOALS = {
  most_positive: "Find them all: show me the likeliest first, and tell me when few are left",
  simple_margin: "Train a model: ask me about the bags that teach it most",
};
const UNNAMED = { classes: ["negative", "positive"], positive_class: "positive", multi_label: false };

const hasSomethingToShow = (bag) => bag.media_type || bag.instance_meta || Object.keys(bag.meta).length;

export class Proposal {
  #context;
  #job;
  #options;
  #nextDrawing;
  /** The service takes one change at a time. */
  #line;
  #looksUnderWay = 0;
  #areClassesOwn = false;
  /** By class, with null for the positive one, whatever it is called by now. */
  #descriptions = new Map();
  #goal = radios("What is your goal?", GOALS, "simple_margin");

  #error = h("div.stack");
  #understood = h("div.stack");
  #reading = h("div.stack");
  #classes = h("div", { onchange: () => this.#takeClasses() });
  #described = h("div.fields");
  #classFields;
  #columns;

  /** `job` has the import's `state`, and can `look` at its files again or `start`, with other options. */
  constructor(context, job, discardButton) {
    this.#context = context;
    this.#job = job;
    this.#options = job.state.options;
    this.#nextDrawing = successive(context.signal);
    const isNew = this.#options.set_classes;
    const fields = h("div.stack", {}, isNew && [this.#classes, this.#described, this.#goal.element]);
    const form = actionForm(fields, "Start the import", () => this.#start());
    form.outcome.before(discardButton);
    // Enter after a class's name must not start what cannot be taken back.
    form.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing || !event.target.matches("input")) return;
      event.preventDefault();
      event.target.blur();
    };
    this.element = h(
      "div.stack",
      {},
      this.#error,
      this.#understood,
      card("How the files are read", this.#reading),
      card(isNew ? "Your question" : "Add them", form),
    );
    this.#line = this.#draw();
  }

  #takeClasses() {
    const { classes, positive_class, multi_label } = this.#classFields.read();
    this.#areClassesOwn = true;
    this.#look({ classes, positive: positive_class ?? undefined, multi_label });
  }

  #look(changes) {
    this.#options = { ...this.#options, ...changes };
    this.#looksUnderWay++;
    this.#understood.ariaBusy = true;
    this.#line = this.#line.then(async () => {
      // A later look will have these options too.
      if (this.#looksUnderWay === 1) await this.#job.look(this.#options);
      if (--this.#looksUnderWay === 0) await this.#draw();
    });
  }

  async #start() {
    await this.#line;
    if (errorOf(this.#job.state)) {
      this.#error.scrollIntoView({ block: "center" });
      return h("span.problem", {}, "First settle the question above.");
    }
    const describe = [...this.#descriptions]
      .filter(([, field]) => field.isConnected && field.value.trim())
      .map(([name, field]) => `${name ?? this.#job.state.understood.positive_class}=${field.value.trim()}`);
    const choices = this.#options.set_classes && { describe, strategy: this.#goal.value };
    await this.#job.start({ ...this.#options, ...choices });
  }

  async #draw() {
    const { state } = this.#job;
    const signal = this.#nextDrawing();
    const follow = (changes) => {
      this.#areClassesOwn &&= !["classes", "positive", "multi_label"].some((name) => name in changes);
      this.#look(changes);
    };
    fill(this.#error, errorCard("One question first", state, follow));
    this.#drawReading();
    if (!this.#areClassesOwn && !this.#classes.contains(document.activeElement)) {
      this.#classFields = classFields(state.understood ?? UNNAMED);
      fill(this.#classes, this.#classFields.element);
    }
    const { featurizer, cards } = state.preview ? await this.#preview(state.preview, signal) : {};
    const fact = ([name, words]) => h("div", {}, h("dt", {}, name), h("dd", {}, words));
    const facts = state.understood?.summary.map(fact);
    fill(
      this.#understood,
      facts && card("What was understood", h("dl.summary", {}, facts), h("ol.gallery", {}, cards)),
      problemsCard(state),
    );
    this.#understood.ariaBusy = false;
    if (state.understood) this.#drawDescriptions(state.understood, featurizer);
  }

  #drawReading() {
    const { state } = this.#job;
    // A question stops the reading before the columns have their roles.
    if (state.understood || String(this.#columns?.names) !== String(state.columns?.names))
      this.#columns = state.columns;
    const focused = this.#reading.contains(document.activeElement) && document.activeElement.name;
    const wasOpen = this.#reading.querySelector("details")?.open;
    fill(
      this.#reading,
      readingControls({ ...state, columns: this.#columns }, this.#options, (changes) => this.#look(changes)),
    );
    const more = this.#reading.querySelector("details");
    const named = errorOf(state)?.parts.some(
      ({ option }) => option && more.querySelector(`[name="${option}"]`),
    );
    more.open ||= wasOpen || named;
    if (focused)
      this.#reading.querySelector(`[name="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  }

  async #preview({ session, bag_ids }, signal) {
    const api = this.#context.service.session(session);
    const requests = () =>
      Promise.all([api.get(""), ...bag_ids.map((bag_id) => api.get("/display", { bag_id }))]);
    const [{ featurizer }, ...bags] = await load(requests, signal);
    const cardOf = (bag) =>
      h("li", {}, thumbnail(api, bag, signal), h("p.name.note", {}, bagName(bag.bag_id)));
    return { featurizer, cards: bags.filter(hasSomethingToShow).map(cardOf) };
  }

  #drawDescriptions(understood, featurizer) {
    const names = featurizer?.split ? (understood.positive_class ? [null] : understood.classes) : [];
    const field = (name) => {
      if (!this.#descriptions.has(name)) this.#descriptions.set(name, h("textarea", { maxlength: 2000 }));
      const title =
        name === null ? "Describe what you look for, if you like" : `Describe “${name}”, if you like`;
      return labeled(
        title,
        this.#descriptions.get(name),
        name === null && "Plain words. They choose the first documents to show you.",
      );
    };
    if (!this.#described.contains(document.activeElement)) fill(this.#described, names.map(field));
  }
}
