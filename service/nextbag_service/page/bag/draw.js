// Draws a bag as whatever it is. What comes back is a `Drawing`.

import { h } from "../dom.js";
import { keycap } from "../keys.js";
import { note } from "../widgets.js";
import { drawAudio } from "./audio.js";
import { Drawing } from "./drawing.js";
import { facts } from "./facts.js";
import { drawPatches } from "./patches.js";
import { drawPicture } from "./picture.js";
import { positionOf } from "./places.js";
import { drawText } from "./text.js";

const DRAW_MEDIA = { image: drawPicture, text: drawText, audio: drawAudio };

function factsSurface(bag, reason) {
  const element = h("div.plain", { tabindex: 0 }, facts(bag.meta), note(reason));
  return { element, places: new Map(), shownMeta: Object.keys(bag.meta) };
}

export const drawFacts = (bag, reason) => new Drawing(factsSurface(bag, reason), 0, AbortSignal.abort());

async function instanceMetaOf(api, bag) {
  const { instance_meta } = Array.isArray(bag.instance_meta)
    ? bag
    : await api.get("/display", { bag_id: bag.bag_id });
  return instance_meta ?? [];
}

async function surfaceOf(api, bag, signal) {
  // Not awaited, so that it arrives together with the media.
  const instanceMeta = instanceMetaOf(api, bag);
  instanceMeta.catch(() => {});
  if (!bag.media_type) {
    return (
      drawPatches(await instanceMeta, bag) ?? factsSurface(bag, "This bag has no picture, text or audio.")
    );
  }
  const surface = await DRAW_MEDIA[bag.media_type.split("/")[0]]({ api, bag, instanceMeta, signal });
  return surface ?? factsSurface(bag, "The browser cannot read this bag's media.");
}

/** Resolves once the bag can be painted at once. The drawing works until the signal aborts. */
export async function drawBag(api, bag, signal, options = {}) {
  const drawing = new Drawing(await surfaceOf(api, bag, signal), bag.size, signal);
  drawing.show(options);
  return drawing;
}

/** The session's link to the team's own viewer, if it has one. */
export function viewerLink(session, bag) {
  if (!session.viewer_url) return null;
  // Slashes stay, so that an id which is a path can stand in the URL's path as well as in its query.
  // One that would climb out of the viewer's path keeps none.
  const parts = bag.bag_id.split("/");
  const values = {
    bag_id: parts.map(encodeURIComponent).join(parts.includes("..") ? "%2F" : "/"),
    ...positionOf(bag.reason === "audit" ? undefined : bag.key_instances?.[0]),
  };
  const href = session.viewer_url.replace(/\{(\w+)\}/g, (whole, name) =>
    Object.hasOwn(values, name) ? (values[name] ?? "") : whole,
  );
  return h(
    "a.button.viewer",
    { href, target: "_blank", rel: "noreferrer", "aria-keyshortcuts": "v" },
    keycap("v"),
    "Open in viewer",
  );
}
