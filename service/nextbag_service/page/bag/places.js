// `instance_meta` is free-form, so a place that is not of the expected shape is passed over.

export const areNumbers = (values, length) =>
  Array.isArray(values) && values.length === length && values.every(Number.isFinite);

export const pairIn = (meta, name) => (areNumbers(meta?.[name], 2) ? meta[name] : null);

/** What `placeOf` makes of each instance's metadata, by index, for those of which it makes anything. */
export const placesOf = (instanceMeta, placeOf) =>
  new Map(instanceMeta.map((meta, index) => [index, placeOf(meta)]).filter(([, place]) => place));

/** The index of the place that costs least, or null if each costs Infinity. */
export function cheapest(places, costOf) {
  let [found, least] = [null, Infinity];
  for (const [index, place] of places) {
    const cost = costOf(place, index);
    if (cost < least) [found, least] = [index, cost];
  }
  return found;
}

/** The best key instance and its close runners-up: more marks than these would cover the bag. */
export function keysOf({ key_instances: keys = [] }, limit = 3) {
  const isClose = ({ score }) => keys[0].score - score <= Math.abs(keys[0].score) / 2;
  return keys.slice(0, limit).filter(isClose);
}

/** What a viewer's address can say of a key instance. */
export function positionOf({ index, meta } = {}) {
  const [x, y] = pairIn(meta, "coords") ?? [];
  const [start, end] = pairIn(meta, "window") ?? pairIn(meta, "span") ?? [];
  return { instance: index, x, y, start, end, page: Number.isInteger(meta?.page) ? meta.page : null };
}
