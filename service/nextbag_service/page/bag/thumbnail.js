// A small drawing of a bag, fetched when it scrolls into view.

import { fill, h } from "../dom.js";
import { ignoreApiError } from "../retry.js";
import { drawBag } from "./draw.js";
import { keysOf } from "./places.js";

export function thumbnail(api, bag, signal) {
  const frame = h("div.thumbnail", { inert: true });
  const draw = async () => {
    try {
      const drawing = await drawBag(api, bag, signal, { keys: keysOf(bag, 1) });
      drawing.dropControls();
      fill(frame, drawing.element);
    } catch (error) {
      ignoreApiError(error);
      fill(frame, h("div.plain", {}, "Not loaded"));
    }
  };
  const observer = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      draw();
    },
    { rootMargin: "400px" },
  );
  observer.observe(frame);
  signal.addEventListener("abort", () => observer.disconnect());
  return frame;
}
