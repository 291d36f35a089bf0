// Naming the classes of a new session.

import { fill, h } from "./dom.js";
import { labeled, radios } from "./forms.js";

const KINDS = {
  one: "Whether it has the one thing that I look for",
  several: "Which one of several classes it is",
  any: "Any number of classes that it has",
};

const kindOf = ({ multi_label, positive_class }) =>
  multi_label ? "any" : positive_class ? "one" : "several";

/**
 * It starts from, and `read()` gives, `{ classes, positive_class, multi_label }`.
 * With a positive class and no name for the rest, `classes` is empty.
 */
export function classFields(start) {
  const name = (value, attributes) =>
    h("input", { value, maxlength: 200, autocomplete: "off", ...attributes });
  const sought = name(start.positive_class, { required: true, pattern: ".*\\S.*" });
  const rest = name(start.positive_class && start.classes.find((each) => each !== start.positive_class), {
    placeholder: "Optional",
  });
  const list = h("textarea", { required: true, rows: 4 }, start.classes.join("\n"));
  const names = h("div.fields");
  const kind = radios("What do you want to know of each bag?", KINDS, kindOf(start), draw);

  function draw() {
    const forOne = [labeled("What you look for", sought), labeled("All the rest", rest)];
    fill(names, kind.value === "one" ? forOne : labeled("Classes", list, "One to a line."));
  }

  function read() {
    const tidy = (texts) => texts.map((text) => text.trim().normalize()).filter(Boolean);
    if (kind.value !== "one")
      return {
        classes: tidy(list.value.split("\n")),
        positive_class: null,
        multi_label: kind.value === "any",
      };
    const [positive_class = null] = tidy([sought.value]);
    const pair = tidy([rest.value, sought.value]);
    return { classes: pair.length === 2 ? pair : [], positive_class, multi_label: false };
  }

  draw();
  return { element: h("div.stack", {}, kind.element, names), read };
}
