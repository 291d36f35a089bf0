// A recording: its spectrogram, the model's score along time, and a strip that shows where in it the view is.

import { fill, h, svg } from "../dom.js";
import { keyButton } from "../keys.js";
import { cheapest, pairIn, placesOf } from "./places.js";
import { badge } from "./plane.js";
import { openPlayer } from "./player.js";
import { noSpectrogram, spectrogram } from "./spectrogram.js";
import { roundDown, Viewport } from "./viewport.js";

const FIRST_VIEW_SECONDS = 60;
/** A window that is shown closely has this many times its length around it. */
const CONTEXT = 5;
const CLOSEST_PIXELS_A_SECOND = 8000;
const TICK_PIXELS = 200;
const STRIP_COLUMNS = 1000;

function clock(seconds, digits = 1) {
  const rounded = Number(seconds.toFixed(digits));
  const [hours, minutes] = [Math.floor(rounded / 3600), Math.floor(rounded / 60) % 60];
  const rest = (rounded % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

function ticks({ box: [start, , end], scale }) {
  const most = TICK_PIXELS / scale;
  const step = most < 30 ? roundDown(most) : most < 60 ? 30 : 60 * roundDown(most / 60);
  const first = Math.ceil(start / step);
  const digits = Math.max(0, -Math.floor(Math.log10(step)));
  return Array.from({ length: Math.ceil(end / step) - first }, (_, at) => {
    const seconds = (first + at) * step;
    return h("span", { style: { left: `${(seconds - start) * scale}px` } }, clock(seconds, digits));
  });
}

/** The area under the scores, in a unit square. Where windows share a column, the best one shows. */
function curve(windows, heat, [start, end]) {
  const best = new Map();
  for (const [index, share] of heat) {
    if (!windows.has(index)) continue;
    const [from, to] = windows.get(index);
    const column = Math.round((STRIP_COLUMNS * ((from + to) / 2 - start)) / (end - start));
    if (Math.abs(column) < 3 * STRIP_COLUMNS && !best.has(column)) best.set(column, share);
  }
  const points = [...best].sort(([one], [other]) => one - other);
  if (!points.length) return null;
  const line = points.map(([column, share]) => `L${column / STRIP_COLUMNS} ${0.97 - 0.9 * share}`).join("");
  return svg("path.curve", { d: `M${points[0][0] / STRIP_COLUMNS} 1${line}V1z` });
}

const unitSquare = (name, attributes) =>
  svg(`svg.${name}`, {
    viewBox: "0 0 1 1",
    preserveAspectRatio: "none",
    "aria-hidden": "true",
    ...attributes,
  });

export async function drawAudio({ api, bag, instanceMeta, signal }) {
  const info = await api.get("/media/info", { bag_id: bag.bag_id });
  const player = await openPlayer(info.url, bag.bag_id, signal);
  if (!player) return null;
  const { audio, play } = player;
  const windows = placesOf(await instanceMeta, (meta) => pairIn(meta, "window"));
  const seconds = info.seconds || (Number.isFinite(audio.duration) && audio.duration) || 1;
  const picture = info.seconds ? spectrogram({ api, bag, info, signal }) : null;
  let [highlights, heat] = [new Map(), new Map()];

  const secondsAt = ({ clientX, currentTarget }, [start, end]) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    return start + ((end - start) * (clientX - left)) / width;
  };
  const inView = () => [view.box[0], view.box[2]];
  const [overlay, playhead] = [svg("svg", { "aria-hidden": "true" }), h("span.playhead")];
  const sound = h("div.sound", {}, picture?.elements ?? noSpectrogram(), overlay, playhead);
  const scores = unitSquare("scores");
  const axis = h("div.seconds", {
    "aria-hidden": "true",
    onclick: (event) => play(secondsAt(event, inView())),
  });
  const [stripContent, here] = [svg("g"), svg("path.here")];
  const strip = unitSquare("strip", {
    onclick: (event) => view.centreOn([secondsAt(event, [0, seconds]), 0]),
  });
  fill(strip, stripContent, here);
  const jumps = h("span.jumps");

  const band = (index, names) => {
    const [left, right] = windows.get(index).map((at) => view.toScreen([at, 0])[0]);
    const sides = { x: left, y: 2, width: Math.max(2, right - left), height: Math.max(0, view.size[1] - 4) };
    return svg(
      ["g", ...names].join("."),
      {},
      svg("rect.edge", sides),
      badge(names, [(left + right) / 2, 18]),
    );
  };
  const movePlayhead = () => {
    playhead.style.left = `${view.toScreen([audio.currentTime, 0])[0]}px`;
  };
  const drawView = () => {
    fill(
      overlay,
      [...highlights].map(([index, names]) => band(index, names)),
    );
    fill(scores, curve(windows, heat, inView()));
    fill(axis, ticks(view));
    here.setAttribute("d", `M${view.box[0] / seconds} 0V1H${view.box[2] / seconds}V0z`);
    movePlayhead();
  };
  const view = new Viewport(sound, [0, 0, seconds, 0], {
    closest: CLOSEST_PIXELS_A_SECOND,
    widest: info.spectrogram_seconds ?? Infinity,
    onChange() {
      picture?.draw(view);
      drawView();
    },
    onTap([at]) {
      const offCentre = ([start, end]) =>
        start <= at && at <= end ? Math.abs(start + end - 2 * at) : Infinity;
      const index = cheapest(windows, offCentre);
      index === null ? play(at) : surface.onPick(index);
    },
  });
  view.frame([0, 0, Math.min(seconds, FIRST_VIEW_SECONDS), 0]);

  const follow = () => {
    if (!audio.paused) requestAnimationFrame(follow);
    const [start, end] = inView();
    // The page turns when the sound runs off it, but not when the listener has looked elsewhere.
    const hasRunOff = audio.currentTime > end && audio.currentTime < end + 0.5;
    if (hasRunOff && !audio.paused) view.centreOn([end + (end - start) / 2, 0]);
    movePlayhead();
  };
  audio.addEventListener("play", follow);
  audio.addEventListener("seeking", () => view.include([audio.currentTime, 0, audio.currentTime, 0]));

  const named = (name) => [...highlights].filter(([, names]) => names.includes(name)).map(([index]) => index);
  const toggle = keyButton("Play or pause", "p", () => {
    const [focus] = named("focus");
    if (!audio.paused) audio.pause();
    else if (focus === undefined) play(audio.ended ? 0 : audio.currentTime);
    else surface.play(focus);
  });
  const jump = (index) => {
    const [start, end] = windows.get(index);
    return h("button", { onclick: () => play(start, end) }, `Play ${clock(start)} to ${clock(end)}`);
  };
  const flag = ([index, names]) =>
    svg(["path.flag", ...names].join("."), {
      d: `M${(windows.get(index)[0] + windows.get(index)[1]) / 2 / seconds} 0V1`,
    });

  const surface = {
    element: h("div.audio", {}, sound, scores, axis, strip, audio),
    places: windows,
    tools: [toggle, jumps, picture?.tool],
    paint(newHighlights, newHeat) {
      [highlights, heat] = [newHighlights, newHeat];
      fill(stripContent, curve(windows, heat, [0, seconds]), [...highlights].map(flag));
      fill(jumps, named("best").map(jump));
      drawView();
    },
    reveal(index, isClosely) {
      const [start, end] = windows.get(index);
      const margin = ((CONTEXT - 1) * (end - start)) / 2;
      isClosely ? view.frame([start - margin, 0, end + margin, 0]) : view.include([start, 0, end, 0]);
    },
    play: (index) => play(...windows.get(index)),
    silence: player.close,
    zoom: (factor) => view.zoom(factor),
  };
  return surface;
}
