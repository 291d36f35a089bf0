// The spectrogram of the stretch of a recording that is in view. The service draws it.

import { fill, h } from "../dom.js";
import { ignoreApiError } from "../retry.js";
import { sleep, successive } from "../timing.js";
import { REST_MS, roundDown } from "./viewport.js";

const TICKS = 3;

/** The top frequency that was last chosen, which holds for the next bags too. */
let chosenHertz;

/** An empty frame would pass for silence. */
export const noSpectrogram = () => h("p.absent", {}, "The spectrogram cannot be shown.");

export function spectrogram({ api, bag, info, signal }) {
  const image = h("img", { alt: `The spectrogram of ${bag.bag_id}`, draggable: "false", hidden: true });
  const axis = h("div.hertz", { "aria-hidden": "true" });
  const nextRequest = successive(signal);
  const highest = info.sample_rate / 2;
  const choices = [1, 2, 4, 8, 16].map((part) => highest / part).filter((hertz) => hertz >= 500);
  const absent = Object.assign(noSpectrogram(), { hidden: true });
  let [view, shown, top] = [null, [0, 0], choices.includes(chosenHertz) ? chosenHertz : highest];
  signal.addEventListener("abort", () => URL.revokeObjectURL(image.src));

  function place() {
    const [left, right] = shown.map((seconds) => view.toScreen([seconds, 0])[0]);
    Object.assign(image.style, { left: `${left}px`, width: `${right - left}px` });
  }

  function drawAxis() {
    const step = roundDown(top / TICKS);
    const ticks = Array.from({ length: Math.ceil((0.95 * top) / step) - 1 }, (_, at) => (at + 1) * step);
    const tick = (hertz) =>
      h("span", { style: { bottom: `${(100 * hertz) / top}%` } }, `${hertz / 1000} kHz`);
    fill(axis, ticks.map(tick));
  }

  async function refresh() {
    const request = nextRequest();
    const [start, end] = [Math.max(0, view.box[0]), Math.min(info.seconds, view.box[2])];
    try {
      await sleep(image.hidden ? 0 : REST_MS, request);
      const query = { bag_id: bag.bag_id, start, end, hertz: top };
      const { blob } = await api.file("/media/spectrogram", query, request);
      URL.revokeObjectURL(image.src);
      Object.assign(image, { src: URL.createObjectURL(blob), hidden: false });
      [shown, absent.hidden] = [[start, end], true];
      place();
      drawAxis();
    } catch (error) {
      if (request.aborted) return;
      // Without its spectrogram, a recording is still worth playing.
      ignoreApiError(error);
      absent.hidden = false;
    }
  }

  const onchange = ({ target }) => {
    top = chosenHertz = Number(target.value);
    target.blur();
    refresh();
  };
  const choice = (hertz) =>
    h("option", { value: hertz, selected: hertz === top }, `to ${+(hertz / 1000).toFixed(1)} kHz`);
  return {
    elements: [image, axis, absent],
    tool: choices.length > 1 && h("select", { "aria-label": "Frequencies", onchange }, choices.map(choice)),
    draw(newView) {
      view = newView;
      place();
      refresh();
    },
  };
}
