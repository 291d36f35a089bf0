// Requests that outlast an outage, and say so while it goes on.

import { ApiError } from "./api.js";
import { fill, h } from "./dom.js";

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 4000;

/**
 * Resolves to the request's reply, however many attempts that takes, or to null if the person gives up.
 * They can during an outage if `giveUp` names a button for it. A refusal is thrown, unless `discard` names one.
 */
export async function insist(request, { problem, signal, giveUp, discard }) {
  const message = h("span");
  const buttons = h("span.row");
  const alert = h("div.alert", {}, h("p", {}, h("strong", {}, problem), " ", message), buttons);
  let decide;
  const retry = h("button", { onclick: () => decide("retry") }, "Retry now");
  const wayOut = (title, onclick) => (title ? h("button", { onclick }, title) : null);
  // Giving up must also end a retry that hangs. Discarding must not: that retry may yet save the answer.
  const givenUp = Promise.withResolvers();
  const giveUpButton = wayOut(giveUp, () => givenUp.resolve(null));
  const discardButton = wayOut(discard, () => decide(null));
  const leave = () => decide?.("retry");
  signal?.addEventListener("abort", leave);

  try {
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      signal?.throwIfAborted();
      try {
        const reply = await Promise.race([request(), givenUp.promise]);
        signal?.throwIfAborted();
        return reply;
      } catch (error) {
        signal?.throwIfAborted();
        if (error.isSignedOut || !(error.isTransient || discard)) throw error;
        const text = error.isTransient ? `${error.message} This page keeps trying.` : error.message;
        // Rewriting an unchanged alert would announce it again and take the focus off its button.
        if (message.textContent !== text) {
          fill(message, text);
          fill(buttons, retry, error.isTransient ? giveUpButton : discardButton);
          document.getElementById("alerts").append(alert);
        }
        const decision = await new Promise((resolve) => {
          decide = resolve;
          givenUp.promise.then(resolve);
          if (error.isTransient) setTimeout(resolve, pause, "retry");
        });
        if (decision === null) return null;
      }
    }
  } finally {
    signal?.removeEventListener("abort", leave);
    alert.remove();
  }
}

export const load = (request, signal, giveUp) =>
  insist(request, { problem: "Waiting for the service.", signal, giveUp });

export function undoAnswer({ api, signal }, answer, query) {
  const problem = `The undo for ${answer.bag_id} is not saved yet.`;
  return insist(() => api.call("DELETE", `/answers/${answer.id}`, { query }), { problem, signal });
}

/** For work in the background, which is tried again later and must not interrupt the labeling. */
export function ignoreApiError(error) {
  if (!(error instanceof ApiError)) throw error;
}
