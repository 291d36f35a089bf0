// An answer is written to the browser's storage before it is sent, and stays until the service has it.

import { newIdempotencyKey } from "./api.js";
import { answerText } from "./format.js";
import { insist } from "./retry.js";

const TIMEOUT_MS = 20_000;

const outboxes = new Map();

class Outbox {
  #api;
  #prefix;
  #annotator;
  /** Answers leave one at a time, so that a correction cannot overtake what it corrects. */
  #line = Promise.resolve();

  constructor(api, prefix, annotator) {
    this.#api = api;
    this.#prefix = prefix;
    this.#annotator = annotator;
    const leftOver = Object.entries(localStorage)
      .filter(([name]) => name.startsWith(prefix))
      .map(([, stored]) => JSON.parse(stored));
    for (const letter of leftOver.sort((one, other) => one.at - other.at)) this.#post(letter);
  }

  /** Resolves to the service's reply, or to null if it refused and the person discarded the answer. */
  send(answer, query) {
    const body = { ...answer, annotator: this.#annotator };
    const letter = { body, idempotencyKey: newIdempotencyKey(), at: Date.now() };
    localStorage.setItem(this.#prefix + letter.idempotencyKey, JSON.stringify(letter));
    return this.#post(letter, query);
  }

  /** Takes an answer back, after those given before. */
  undo(answer, query) {
    const problem = `The undo for ${answer.bag_id} is not saved yet.`;
    const request = () => this.#api.call("DELETE", `/answers/${answer.id}`, { query });
    return this.#inLine(() => insist(request, { problem, discard: "Close" }));
  }

  /** Resolves once every answer given so far has been dealt with. */
  drained() {
    return this.#line;
  }

  #inLine(work) {
    this.#line = this.#line.then(work);
    return this.#line;
  }

  #post({ body, idempotencyKey }, query) {
    const request = () =>
      this.#api.call("POST", "/answers", {
        query,
        body,
        idempotencyKey,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
    const problem = `Your answer for ${body.bag_id} (${answerText(body)}) is not saved yet, but is kept in this browser.`;
    return this.#inLine(async () => {
      const reply = await insist(request, { problem, discard: "Discard the answer" });
      localStorage.removeItem(this.#prefix + idempotencyKey);
      return reply;
    });
  }
}

/** The creation time tells a session from a later one with the same id. */
export function outboxFor(api, session, annotator) {
  const prefix = `nextbag.unsent${JSON.stringify([session.id, session.created_at, annotator])}`;
  if (!outboxes.has(prefix)) outboxes.set(prefix, new Outbox(api, prefix, annotator));
  return outboxes.get(prefix);
}

export const allSent = () => Promise.all([...outboxes.values()].map((outbox) => outbox.drained()));
