// Which key gives which class. Pressing 3 must never give the class "2", or "grade 2".

const DIGITS = [..."1234567890"];
/** The other letters are the labeling view's. */
const LETTERS = [..."abcdegijmoqrwyz"];

/** The key that each name suggests, if it does. */
function suggestedKeys(classes) {
  const digits = classes.map((name) => name.match(/^\D*(\d)\D*$/)?.[1]);
  const found = digits.filter(Boolean);
  const areNumbered = found.length > 1 && new Set(found).size === found.length;
  const own = classes.length > DIGITS.length ? [...DIGITS, ...LETTERS] : DIGITS;
  return classes.map(
    (name, at) => (areNumbered && digits[at]) || own.find((key) => key === name.toLowerCase()),
  );
}

/** Each class's key, or undefined once they have run out. */
export function classKeys(classes) {
  const suggested = suggestedKeys(classes).map((key, at, all) => (all.indexOf(key) === at ? key : undefined));
  const hasNumbers =
    suggested.some((key) => DIGITS.includes(key)) || classes.some((name) => /^\d+$/.test(name));
  const free = [...(hasNumbers ? [] : DIGITS), ...LETTERS].filter((key) => !suggested.includes(key));
  return suggested.map((key) => key ?? free.shift());
}
