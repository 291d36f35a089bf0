// A picture, with its key regions outlined.

import { blobUrl, fill, h, svg } from "../dom.js";
import { areNumbers } from "./places.js";

function cornersOf({ outline, box } = {}) {
  if (Array.isArray(outline) && outline.length > 2 && outline.every((point) => areNumbers(point, 2))) {
    return outline;
  }
  if (!areNumbers(box, 4)) return null;
  const [left, top, right, bottom] = box;
  return [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
}

export async function drawPicture(blob, bag, signal) {
  const image = h("img", { src: blobUrl(blob, signal), alt: `The picture of ${bag.bag_id}` });
  try {
    await image.decode();
  } catch {
    return null;
  }
  const { naturalWidth: width, naturalHeight: height } = image;
  // An SVG letterboxes its viewBox just as `object-fit: contain` does the picture.
  const overlay = svg("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" });
  const region = (corners, rank) => {
    const points = corners.map(([x, y]) => `${x * width},${y * height}`).join(" ");
    return svg(
      rank ? "g.key" : "g.key.best",
      {},
      svg("polygon.halo", { points }),
      svg("polygon", { points }),
    );
  };
  return {
    element: h("div.picture", {}, image, overlay),
    mark(keyInstances) {
      const regions = keyInstances.map(({ meta }) => cornersOf(meta)).filter(Boolean);
      fill(overlay, regions.map(region).reverse());
    },
  };
}
