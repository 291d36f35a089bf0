// Builds elements. Strings become text nodes, so nothing a user wrote is ever parsed as markup.

const isPresent = (value) => value !== false && value !== null && value !== undefined;

function build(namespace, selector, attributes, children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS(namespace, tag);
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (isPresent(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** `h("a.quiet", { href }, "text", [more, children])`. Children that are false or null are left out. */
export const h = (selector, attributes = {}, ...children) =>
  build("http://www.w3.org/1999/xhtml", selector, attributes, children);

export const svg = (selector, attributes = {}, ...children) =>
  build("http://www.w3.org/2000/svg", selector, attributes, children);

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return element;
}

/** A URL for the blob that lasts until the signal aborts. */
export function blobUrl(blob, signal) {
  signal.throwIfAborted();
  const url = URL.createObjectURL(blob);
  signal.addEventListener("abort", () => URL.revokeObjectURL(url));
  return url;
}
