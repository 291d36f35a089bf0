// An audio clip: a player, its waveform, and buttons that play the key windows.

import { blobUrl, fill, h, svg } from "../dom.js";
import { keyButton } from "../keys.js";
import { pairsOf } from "./places.js";

const BARS = 160;
const SAMPLE_RATE = 32_000;
/** A waveform needs the whole clip decoded in memory, which is 77 MB a channel at this length. */
const LONGEST_WAVEFORM_SECONDS = 600;

const clock = (seconds) => `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(1).padStart(4, "0")}`;

async function waveform(blob) {
  const sound = await new OfflineAudioContext(1, 1, SAMPLE_RATE).decodeAudioData(await blob.arrayBuffer());
  const samples = sound.getChannelData(0);
  const step = samples.length / BARS;
  const peaks = Array.from({ length: BARS }, (_, bar) =>
    samples
      .subarray(bar * step, (bar + 1) * step)
      .reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 0),
  );
  const loudest = Math.max(...peaks) || 1;
  const heights = peaks.map((peak) => Math.max(0.01, (0.9 * peak) / loudest));
  return heights.map((height, bar) => `M${bar + 0.5} ${-height}V${height}`).join("");
}

export async function drawAudio(blob, bag, signal) {
  const player = h("audio", { controls: true, src: blobUrl(blob, signal), "aria-label": bag.bag_id });
  const isReadable = await new Promise((resolve) => {
    // iOS loads nothing before a tap, and says so with `suspend`.
    player.onloadedmetadata = player.onsuspend = () => resolve(true);
    player.onerror = () => resolve(false);
  });
  if (!isReadable) return null;
  signal.addEventListener("abort", () => player.pause());

  const barAt = (seconds) => (BARS * seconds) / player.duration || 0;
  const playFrom = (seconds) => {
    player.currentTime = seconds;
    // A clip that is paused or replaced before it starts rejects, which is no fault.
    player.play().catch(() => {});
  };
  const [wave, shades, playhead] = [svg("path.wave"), svg("g"), svg("path.playhead")];
  const onclick = (event) => playFrom((player.duration * event.offsetX) / timeline.clientWidth || 0);
  const timeline = svg(
    "svg",
    { viewBox: `0 -1 ${BARS} 2`, preserveAspectRatio: "none", "aria-hidden": "true", onclick },
    shades,
    wave,
    playhead,
  );
  const toggle = keyButton("Play or pause", "p", () =>
    player.paused ? playFrom(player.ended ? 0 : player.currentTime) : player.pause(),
  );
  const buttons = h("div.row", {}, toggle);
  let windows = [];

  const shade = ([start, end], rank) =>
    svg(rank ? "path.key" : "path.key.best", { d: `M${barAt(start)} -1V1H${barAt(end)}V-1z` });
  const jump = ([start, end]) =>
    h("button", { onclick: () => playFrom(start) }, `Play ${clock(start)} to ${clock(end)}`);
  const drawDetail = async () => {
    fill(shades, windows.map(shade));
    // Without its waveform, a clip is still worth playing.
    if (player.duration <= LONGEST_WAVEFORM_SECONDS)
      wave.setAttribute("d", await waveform(blob).catch(() => ""));
  };
  player.ontimeupdate = () => playhead.setAttribute("d", `M${barAt(player.currentTime)} -1V1`);
  if (player.readyState) drawDetail();
  else player.onloadedmetadata = drawDetail;

  return {
    element: h("div.audio", {}, timeline, player, buttons),
    mark(keyInstances) {
      windows = pairsOf(keyInstances, "window");
      fill(shades, windows.map(shade));
      fill(buttons, toggle, windows.map(jump));
    },
  };
}
