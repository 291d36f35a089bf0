// Plays a recording, which the browser streams, or just one window of it.

import { h } from "../dom.js";

/** Null if the browser cannot play it. */
export async function openPlayer(src, name, signal) {
  signal.throwIfAborted();
  const audio = h("audio", { controls: true, preload: "metadata", src, "aria-label": name });
  const close = () => {
    // Only this ends the download.
    audio.removeAttribute("src");
    audio.load();
  };
  signal.addEventListener("abort", close);
  const isReadable = await new Promise((resolve) => {
    audio.onloadedmetadata = () => resolve(true);
    // iOS loads nothing before a tap, and says so with `suspend`.
    audio.onsuspend = () => setTimeout(resolve, 1000, true);
    audio.onerror = audio.onemptied = () => resolve(false);
  });
  signal.throwIfAborted();
  if (!isReadable) return null;

  // The browser's controls would swallow the keys that label.
  audio.onfocus = () => audio.matches(":focus-visible") || audio.blur();
  let [stretch, timer] = [null];
  // `timeupdate` comes only four times a second, which is too late to stop on.
  audio.ontimeupdate = audio.onplaying = () => {
    clearTimeout(timer);
    if (!stretch || audio.paused || audio.seeking) return;
    const left = stretch[1] - audio.currentTime;
    if (left > 0.005) timer = setTimeout(audio.ontimeupdate, (1000 * left) / audio.playbackRate);
    else audio.pause();
  };
  audio.onpause = () => {
    if (audio.paused) stretch = null;
  };
  audio.onseeking = () => {
    if (stretch && (audio.currentTime < stretch[0] - 0.01 || audio.currentTime > stretch[1])) stretch = null;
  };
  return {
    audio,
    close,
    play(start, end) {
      stretch = end === undefined ? null : [start, end];
      audio.currentTime = start;
      // A clip that is paused or replaced before it starts rejects, as does one that no click asked for.
      audio.play().catch(() => {});
    },
  };
}
