// `instance_meta` is free-form, so a place that is not of the expected shape is passed over.

export const areNumbers = (values, length) =>
  Array.isArray(values) && values.length === length && values.every(Number.isFinite);

/** The key instances' pairs of numbers under this name, best first. */
export const pairsOf = (keyInstances, name) =>
  keyInstances.map(({ meta }) => meta?.[name]).filter((pair) => areNumbers(pair, 2));

/** The best key instance and its close runners-up: more marks than these would cover the bag. */
export function keysOf({ key_instances: keys = [] }, limit = 3) {
  const isClose = ({ score }) => keys[0].score - score <= Math.abs(keys[0].score) / 2;
  return keys.slice(0, limit).filter(isClose);
}
