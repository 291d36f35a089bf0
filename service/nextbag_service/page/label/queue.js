// Which bag an annotator sees next. Each step resolves to a turn: `{ status, bag }`, with a bag if it is "ok".

import { newIdempotencyKey } from "../api.js";
import { ignoreApiError, load } from "../retry.js";
import { sleep } from "../timing.js";

const REMEMBERED_ANSWERS = 100;
const LONGEST_RENEWAL_SECONDS = 600;

/** Gives the turn's bag what was begun of its answer, if it is the same bag. */
export const withDraft = (turn, draft) =>
  turn.bag && turn.bag.bag_id === draft?.bag_id ? { ...turn, bag: { ...turn.bag, draft } } : turn;

export class Queue {
  /** The annotator's standing answers, newest first, each with its `bag` if that was seen in this tab. */
  recent = [];
  /** Bags whose answers were undone, and which wait their turn behind an earlier one. */
  #takenBack = [];
  /** Skips to undo, one by one, whenever there is no other bag. */
  #toRevisit = [];
  /** The ids of the bags that this view was given and has not answered. */
  #leased = new Set();
  /** The same link may be open elsewhere, and show the same bag. */
  #tab = newIdempotencyKey();
  #context;
  #onLost;

  /** `onLost` is given the id of a bag that went to someone else while this view was away. */
  constructor(context, onLost) {
    const { signal } = context;
    this.#context = context;
    this.#onLost = onLost;
    signal.addEventListener("abort", () => this.#release());
    addEventListener("pagehide", () => this.#release(), { signal });
    addEventListener("online", () => this.#renew(), { signal });
    document.addEventListener("visibilitychange", () => this.#renew(), { signal });
    this.#keepLease();
  }

  async start() {
    const { api, annotator, outbox, session, signal } = this.#context;
    await outbox.drained();
    const query = { annotator, order: "newest", limit: REMEMBERED_ANSWERS };
    const { answers } = await load(() => api.get("/answers", query), signal);
    const wasAsked = ({ label, skip, marks }) =>
      label !== null || skip || (session.ask === "instances" && marks.length);
    this.recent = answers.filter((answer) => wasAsked(answer) && !answer.undone && !answer.final);
    return this.next();
  }

  async next() {
    const { api, annotator, signal } = this.#context;
    return this.#turnOf(await load(() => api.get("/next-query", { annotator, tab: this.#tab }), signal));
  }

  /** The annotator's skips of bags that are still open. */
  skips() {
    const { api, annotator } = this.#context;
    return api.all("/skips", "answers", { annotator });
  }

  revisit(skips) {
    this.#toRevisit = [...skips];
    return this.next();
  }

  /** `verdict` is an answer without its bag. */
  async answer(bag, verdict) {
    const query = { next: this.#takenBack.length ? 0 : 1, tab: this.#tab };
    const reply = await this.#context.outbox.send({ bag_id: bag.bag_id, ...verdict }, query);
    if (!reply)
      return { ...withDraft(await this.next(), { bag_id: bag.bag_id, ...verdict }), isDiscarded: true };
    this.#leased.delete(bag.bag_id);
    const [answer] = reply.answers;
    const others = this.recent.filter(({ id }) => id !== answer.id);
    this.recent = [{ ...answer, bag }, ...others].slice(0, REMEMBERED_ANSWERS);
    return {
      ...(reply.next ? await this.#turnOf(reply.next) : { status: "ok", bag: this.#takenBack.pop() }),
      saved: answer,
    };
  }

  /** The undone bag is leased again, so that nobody else gets it meanwhile. The lease on `shown` stays. */
  async undo(shown) {
    const { signal } = this.#context;
    const [undone] = this.recent;
    if (!(await this.#takeBack(undone))) return this.#stayOn(shown);
    // Whoever has a skipped bag by now, or its place in the label budget, keeps it.
    const isKept =
      !undone.skip || (await load(() => this.#changeLease("renew", [undone.bag_id]), signal)).length;
    if (!isKept) return { ...(await this.#stayOn(shown)), lost: undone };
    this.#leased.add(undone.bag_id);
    if (shown?.isTakenBack && shown.bag_id !== undone.bag_id) this.#takenBack.push(shown);
    const bag = undone.bag ?? (await this.#bagOf(undone));
    return { status: "ok", bag: { ...bag, isTakenBack: true, draft: undone }, undone };
  }

  async #bagOf({ bag_id, marks }) {
    const { api, session, signal } = this.#context;
    const bag = await load(() => api.get("/display", { bag_id }), signal);
    return { ...bag, instance: session.ask === "instances" && marks.length === 1 ? marks[0].instance : null };
  }

  #stayOn(shown) {
    return shown ? { status: "ok", bag: shown } : this.next();
  }

  /** Resolves to null if the service refuses, as it does once the bag is deleted. */
  #takeBack(answer) {
    this.recent = this.recent.filter(({ id }) => id !== answer.id);
    return this.#context.outbox.undo(answer, { lease: true, tab: this.#tab });
  }

  async #turnOf({ status, queries: [query] }) {
    if (query) {
      // A query has only the metadata of the instance that it asks about, and a drawing needs them all.
      const { instance_meta: _, ...bag } = query;
      this.#leased.add(bag.bag_id);
      return { status, bag };
    }
    if (status === "stopped" || !this.#toRevisit.length) return { status };
    await this.#takeBack(this.#toRevisit.shift());
    return this.next();
  }

  /** Resolves to the ids of the bags whose leases changed. */
  async #changeLease(change, bagIds, options) {
    const { api, annotator } = this.#context;
    if (!bagIds.length) return [];
    const body = { annotator, tab: this.#tab, bag_ids: bagIds, ...options };
    const { leases } = await api.call("POST", `/leases/${change}`, { body, keepalive: true });
    return leases.map((lease) => lease.bag_id);
  }

  /** Only while the tab is in front: a forgotten one must not keep its bag for ever. */
  async #renew() {
    const due = document.hidden ? [] : [...this.#leased];
    const kept = await this.#changeLease("renew", due, { retake: true }).catch(ignoreApiError);
    for (const bagId of kept ? due : []) {
      if (!kept.includes(bagId) && this.#leased.delete(bagId)) this.#onLost(bagId);
    }
  }

  async #keepLease() {
    const { session, signal } = this.#context;
    for (;;) {
      await sleep(1000 * Math.min(session.lease_seconds / 3, LONGEST_RENEWAL_SECONDS), signal);
      await this.#renew();
    }
  }

  #release() {
    // A lease that cannot be released runs out by itself.
    this.#changeLease("release", [...this.#leased]).catch(ignoreApiError);
  }
}
