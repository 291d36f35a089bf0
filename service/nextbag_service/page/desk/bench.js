// A bag in hand, with all that a person can say of it: its classes, its marks and a note.

import { viewerLink } from "../bag/draw.js";
import { keysOf } from "../bag/places.js";
import { fill, h } from "../dom.js";
import { isAudited } from "../format.js";
import { selectName } from "../forms.js";
import { keyButton } from "../keys.js";
import { ClassPicker } from "../picker/picker.js";
import { ignoreApiError } from "../retry.js";
import { goTo } from "../route.js";
import { successive } from "../timing.js";
import { Marks } from "./marks.js";
import { Note } from "./note.js";
import { Stage } from "./stage.js";

export class Bench {
  stage;
  picker;
  note;
  tools;
  #context;
  #onChange;
  #onNews;
  #nextHeat;
  #bag = null;
  #marks;
  #isEnabled = false;
  #className;
  #viewer = h("span");
  #keyButton = keyButton("Mark key instance", "k", () => this.#markKey());
  #likeButton = keyButton("More like this", "l", () => this.#searchAlike());
  #heatButton = keyButton("Heat map", "t", () => this.#toggleHeat());

  /**
   * `onAnswer` is given an answer without its bag, and `onNews` a line to show.
   * `onChange` is called when the marks or the note change.
   */
  constructor(context, { onAnswer, onChange = () => {}, onNews, hasHeat = true }) {
    const { session, signal } = context;
    this.#context = context;
    this.#onChange = onChange;
    this.#onNews = onNews;
    this.#nextHeat = successive(signal);
    this.stage = new Stage(context);
    this.note = new Note(onChange);
    this.picker = new ClassPicker(
      session,
      (label) => onAnswer(this.answerWith(label)),
      (ticked) => this.#followTicks(ticked),
    );
    this.#className = selectName(session.classes, null, {
      "aria-label": "Class of the next mark",
      title: "Class of the next mark",
      onchange: () => this.#drawHeat(),
    });
    this.#keyButton.title = "Mark the instance that the model, or the search, points to";
    this.#heatButton.ariaPressed = false;
    this.tools = [
      session.multi_label && this.#className,
      this.#keyButton,
      this.note.button,
      this.#likeButton,
      this.#viewer,
      hasHeat && this.#heatButton,
    ];
  }

  set enabled(isEnabled) {
    this.#isEnabled = isEnabled;
    this.picker.enabled = isEnabled;
  }

  /** Starts on the bag that the stage has drawn, or on null. Its `draft` is an answer to go on from. */
  take(bag) {
    const { session } = this.#context;
    const { draft = {}, label = null } = bag ?? {};
    this.#bag = bag;
    this.#marks = new Marks(session, bag?.marks, this.#isQuestion ? [] : draft.marks);
    this.note.reset(bag?.note, draft.note);
    this.picker.reset(session.multi_label ? (draft.label ?? label) : label);
    this.#className.value = this.picker.ticked.at(-1) ?? this.#className.value;
    this.#className.hidden = this.#isQuestion;
    this.#keyButton.hidden = this.#isQuestion;
    this.#keyButton.ariaDisabled = !this.#key;
    for (const button of [this.#likeButton, this.#heatButton]) button.ariaDisabled = !bag || isAudited(bag);
    fill(this.#viewer, bag && viewerLink(session, bag));
    this.stage.drawing?.show({
      marks: this.#marks.drawn,
      focus: bag.instance ?? null,
      onMark: this.#isQuestion
        ? null
        : (index) => this.#mark((name) => this.#marks.cycle(index, name), index),
    });
    this.#drawHeat();
  }

  showKeys(isShown) {
    this.stage.drawing?.show({ keys: isShown && !isAudited(this.#bag) ? keysOf(this.#bag) : [] });
  }

  /** To a question about one instance, the answer is a mark. */
  answerWith(label) {
    const { instance } = this.#bag;
    if (this.#isQuestion) return { marks: [{ instance, label }], ...this.note.change };
    return { label, ...(this.#marks.added.length && { marks: this.#marks.all }), ...this.note.change };
  }

  /** What has been said so far, for `take` to go on from. */
  get draft() {
    return (
      this.#bag && {
        bag_id: this.#bag.bag_id,
        label: this.picker.ticked,
        marks: this.#marks.added,
        ...this.note.change,
      }
    );
  }

  /** The new marks and note as an answer of their own, or null if there are none or they need a label first. */
  get additions() {
    const { added } = this.#marks;
    const answer = { ...(added.length && { marks: added }), ...this.note.change };
    return Object.keys(answer).length && this.#marks.fit(this.#bag.label ?? null) ? answer : null;
  }

  get #isQuestion() {
    return Number.isInteger(this.#bag?.instance);
  }

  get #key() {
    return this.#bag && !isAudited(this.#bag) ? this.#bag.key_instances?.[0] : undefined;
  }

  #markKey() {
    const index = this.#key?.index;
    if (index === undefined) return;
    // The model's key instance is that of its top class.
    const [top] = Object.entries(this.#bag.scores ?? {}).sort(([, one], [, other]) => other - one)[0] ?? [];
    this.#className.value = this.#bag.rankedFor ?? top ?? this.#className.value;
    this.#mark((name) => this.#marks.support(index, name), index);
    this.stage.drawing.show({ focus: index });
  }

  #mark(change, index) {
    if (!this.#isEnabled) return;
    const name = this.#className.value;
    change(name);
    const mark = this.#marks.drawn.find(({ instance }) => instance === index);
    if (mark && !mark.against && this.#context.session.multi_label) this.picker.tick(name);
    const next = mark?.against
      ? "Marked as not it. Once more unmarks it."
      : "Marked as why. Once more says “not it”.";
    this.#onNews(mark ? next : "Unmarked.");
    this.#drawMarks();
  }

  #followTicks(ticked) {
    this.#className.value = ticked.at(-1) ?? this.#className.value;
    this.#marks.keepOnly(ticked);
    this.#drawMarks();
    this.#drawHeat();
  }

  #drawMarks() {
    this.stage.drawing.show({ marks: this.#marks.drawn });
    this.#onChange();
  }

  #searchAlike() {
    if (this.#likeButton.ariaDisabled === "true") return;
    const instance = this.#bag.instance ?? this.#marks.latestWhy;
    const like = { like: this.#bag.bag_id, ...(instance !== undefined && { instance }) };
    goTo({ session: this.#context.session.id, view: "search", ...like });
  }

  #toggleHeat() {
    this.#heatButton.ariaPressed = this.#heatButton.ariaPressed !== "true";
    this.#drawHeat();
  }

  async #drawHeat() {
    const { api, session } = this.#context;
    const [signal, { drawing }] = [this.#nextHeat(), this.stage];
    if (this.#heatButton.ariaPressed !== "true" || !drawing || isAudited(this.#bag))
      return drawing?.show({ scores: null });
    const query = {
      bag_id: this.#bag.bag_id,
      class: session.multi_label ? this.#className.value : this.#bag.rankedFor,
    };
    const reply = await api.call("GET", "/instances", { query, signal }).catch(ignoreApiError);
    if (!reply) this.#onNews("The heat map could not be fetched.");
    else if (reply.instances[0].score === null) this.#onNews("There is no heat map until there is a model.");
    else drawing.show({ scores: reply.instances });
  }
}
