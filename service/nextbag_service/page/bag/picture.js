// A photograph or a slide, with its regions or patches.

import { blobUrl, h } from "../dom.js";
import { drawPatches, patchesOf } from "./patches.js";
import { pairIn, placesOf } from "./places.js";
import { drawPlane } from "./plane.js";
import { regionOf } from "./shapes.js";
import { deepZoom } from "./tiles.js";

/** Screen pixels to one of the picture's. */
const CLOSEST = 4;
const TILED = "image/tiff";

/** Null if the patches cannot be placed: the picture is a thumbnail of a slide of unknown size. */
function patchesOn([width, height], instanceMeta, bag) {
  const [slideWidth] = pairIn(bag.meta, "slide_size") ?? [];
  const patches = patchesOf(instanceMeta, bag, slideWidth > 0 ? width / slideWidth : 1);
  const isOnPicture = ({ box: [left, top] }) => left < width && top < height;
  return [...patches.values()].every(isOnPicture) ? patches : null;
}

export async function drawPicture({ api, bag, instanceMeta, signal }) {
  const query = { bag_id: bag.bag_id };
  const [{ blob }, info] = await Promise.all([
    api.file("/media", query, signal),
    bag.media_type === TILED && api.get("/media/info", query),
  ]);
  const image = h("img", {
    src: blobUrl(blob, signal),
    alt: `The picture of ${bag.bag_id}`,
    draggable: "false",
  });
  try {
    await image.decode();
  } catch {
    return null;
  }
  const size = info
    ? [info.levels[0].width, info.levels[0].height]
    : [image.naturalWidth, image.naturalHeight];
  const metas = await instanceMeta;
  const regions = placesOf(metas, (meta) => regionOf(meta, size));
  const shapes = regions.size ? regions : patchesOn(size, metas, bag);
  const tiles = info && deepZoom({ api, query, info, overview: image, signal });
  const draw = (view) => {
    const [left, top] = view.toScreen([0, 0]).map((at) => `${at}px`);
    const [width, height] = size.map((side) => `${side * view.scale}px`);
    Object.assign(image.style, { left, top, width, height });
    if (tiles) tiles.draw(view);
  };
  const picture = drawPlane({
    backdrop: { elements: [image, tiles?.elements], draw },
    whole: [0, 0, ...size],
    closest: CLOSEST,
    shapes: shapes ?? new Map(),
  });
  if (shapes) return picture;
  const map = drawPatches(metas, bag);
  return Object.assign(map, { element: h("div.pair", {}, picture.element, map.element) });
}
