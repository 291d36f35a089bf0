// The pool in upload order, and any bag by its id.

import { inspect } from "../desk/inspect.js";
import { h } from "../dom.js";
import { actionForm } from "../forms.js";
import { gallery, labelChip } from "../gallery.js";
import { note, state } from "../widgets.js";

const STATES = { review: "in review", excluded: "excluded" };

export function bags(context) {
  const id = h("input", { required: true, autocomplete: "off" });
  const finder = actionForm(h("label", {}, "Bag id", id), "Open", async () => {
    const { bags } = await context.api.get("/bags", { bag_id: id.value });
    inspect(context, bags[0], () => context.reopen());
  });
  finder.classList.add("inline");
  return [
    finder,
    gallery(context, {
      path: "/bags",
      intro: () => note("Open a bag to label, exclude or delete it."),
      empty: state("This session has no bags yet"),
      caption: (bag) => [labelChip(bag), bag.state in STATES && h("span.chip", {}, STATES[bag.state])],
    }),
  ];
}
