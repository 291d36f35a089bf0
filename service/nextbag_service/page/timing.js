// Waits and lifetimes. An abort signal stands for the life of a view, or of one part of it.

/** Rejects if the signal aborts first. */
export function sleep(milliseconds, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    setTimeout(() => (signal.aborted ? reject(signal.reason) : resolve()), milliseconds);
  });
}

/** Never resolves while the tab is hidden. */
export const nextFrame = () => new Promise((resolve) => requestAnimationFrame(resolve));

/** About the fastest that people react to a picture. */
const GLANCE_MS = 250;

/** Resolves once what was just drawn can have been seen. An earlier press was meant for something else. */
export const glance = (signal) => nextFrame().then(() => sleep(GLANCE_MS, signal));

/** Each call of the returned function ends the previous part's life and gives the next one's signal. */
export function successive(parent) {
  let part = new AbortController();
  parent?.addEventListener("abort", () => part.abort());
  return () => {
    part.abort();
    part = new AbortController();
    if (parent?.aborted) part.abort();
    return part.signal;
  };
}
