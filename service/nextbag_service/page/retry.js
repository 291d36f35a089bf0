// Requests that outlast an outage, and say so while it goes on.

import { ApiError } from "./api.js";
import { frontDialog } from "./dialog.js";
import { fill, h } from "./dom.js";

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 4000;
/** Longer than the service waits for a model. */
const PATIENCE_MS = 8000;

const GIVEN_UP = Symbol("given up");

/**
 * Resolves to the request's reply, however many attempts that takes, or to null if the person gives up.
 * They can during an outage or a long wait if `giveUp` names a button for it.
 * A refusal is thrown, unless `discard` names one.
 */
export async function insist(request, { problem, signal, giveUp, discard, patience = PATIENCE_MS }) {
  const message = h("span");
  const buttons = h("span.row");
  const alert = h("div.alert", {}, h("p", {}, h("strong", {}, problem), " ", message), buttons);
  let decide;
  const retry = h("button", { onclick: () => decide("retry") }, "Retry now");
  const wayOut = (title, onclick) => (title ? h("button", { onclick }, title) : null);
  // Giving up must also end an attempt that hangs. Discarding must not: that attempt may yet save the answer.
  const givenUp = Promise.withResolvers();
  const giveUpButton = wayOut(giveUp, () => givenUp.resolve(GIVEN_UP));
  const discardButton = wayOut(discard, () => decide(GIVEN_UP));

  function say(text, ...choices) {
    // Rewriting an unchanged alert would announce it again and take the focus off its button.
    if (alert.isConnected && message.textContent === text) return;
    fill(message, text);
    fill(buttons, choices);
    // An open dialog covers the page's alerts.
    (frontDialog() ?? document).querySelector(".alerts").append(alert);
  }
  const slow = setTimeout(
    () => alert.isConnected || say("It is taking longer than usual.", giveUpButton),
    patience,
  );
  const leave = () => givenUp.resolve(GIVEN_UP);
  signal?.addEventListener("abort", leave);

  try {
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      signal?.throwIfAborted();
      try {
        const reply = await Promise.race([request(), givenUp.promise]);
        signal?.throwIfAborted();
        return reply === GIVEN_UP ? null : reply;
      } catch (error) {
        signal?.throwIfAborted();
        if (error.isSignedOut || !(error.isTransient || discard)) throw error;
        if (error.isTransient) say(`${error.message} This page keeps trying.`, retry, giveUpButton);
        else say(error.message, retry, discardButton);
        const decision = await new Promise((resolve) => {
          decide = resolve;
          givenUp.promise.then(resolve);
          if (error.isTransient) setTimeout(resolve, pause, "retry");
        });
        signal?.throwIfAborted();
        if (decision === GIVEN_UP) return null;
      }
    }
  } finally {
    clearTimeout(slow);
    signal?.removeEventListener("abort", leave);
    alert.remove();
  }
}

export const load = (request, signal) => insist(request, { problem: "Waiting for the service.", signal });

/** For work in the background, which is tried again later and must not interrupt the labeling. */
export function ignoreApiError(error) {
  if (!(error instanceof ApiError)) throw error;
}
