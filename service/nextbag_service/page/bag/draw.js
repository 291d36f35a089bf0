// Draws a bag as whatever it is. Each kind gives `{ element, mark(keyInstances) }`, and starts unmarked.

import { h } from "../dom.js";
import { keycap } from "../keys.js";
import { note } from "../widgets.js";
import { drawAudio } from "./audio.js";
import { facts } from "./facts.js";
import { drawPatches } from "./patches.js";
import { drawPicture } from "./picture.js";
import { drawText } from "./text.js";

const DRAW_MEDIA = { image: drawPicture, text: drawText, audio: drawAudio };

export function drawFacts(bag, reason) {
  const element = h("div.plain", { tabindex: 0 }, facts(bag.meta), note(reason));
  return { element, mark() {}, showsMeta: true };
}

/** Resolves once the bag can be painted at once. Its blob URLs last until the signal aborts. */
export async function drawBag(api, bag, signal) {
  const query = { bag_id: bag.bag_id };
  if (bag.media_type) {
    const { blob } = await api.file("/media", query, signal);
    const drawing = await DRAW_MEDIA[bag.media_type.split("/")[0]](blob, bag, signal);
    return drawing ?? drawFacts(bag, "The browser cannot read this bag's media.");
  }
  const { instance_meta } = "instance_meta" in bag ? bag : await api.get("/display", query);
  return drawPatches(instance_meta ?? []) ?? drawFacts(bag, "This bag has no picture, text or audio.");
}

/** The session's link to the team's own viewer, if it has one. */
export function viewerLink(session, bag) {
  if (!session.viewer_url) return null;
  // Slashes stay, so that an id which is a path can stand in the URL's path as well as in its query.
  // One that would climb out of the viewer's path keeps none.
  const parts = bag.bag_id.split("/");
  const id = parts.map(encodeURIComponent).join(parts.includes("..") ? "%2F" : "/");
  const href = session.viewer_url.replaceAll("{bag_id}", id);
  return h(
    "a.button.viewer",
    { href, target: "_blank", rel: "noreferrer", "aria-keyshortcuts": "v" },
    keycap("v"),
    "Open in viewer",
  );
}
