// What a search found, as cards that can be labeled on the spot.

import { thumbnail } from "../bag/thumbnail.js";
import { weightOf } from "../desk/inspect.js";
import { blobUrl, fill, h } from "../dom.js";
import { gallery, labelChip } from "../gallery.js";
import { singleClick } from "../keys.js";
import { load } from "../retry.js";
import { note, state } from "../widgets.js";

const FEW_CLASSES = 4;

function help({ featurizer }) {
  const ways = [
    featurizer?.split
      ? "Type the words that a good find would use."
      : "Type part of an id or of the metadata.",
    featurizer && "Or drop or paste an example here: a picture, a crop, a recording or a document.",
    "On any bag, “More like this” finds others like it, or like the part that you marked.",
  ];
  return state(
    "Find what you are looking for",
    ways.map((way) => way && h("p", {}, way)),
  );
}

/** A button for each class. Pressing the one that was just given takes it back. */
function quickLabels(context, bag) {
  const { session, outbox } = context;
  const buttons = h("div.quick", { role: "group", "aria-label": `Label ${bag.bag_id}` });
  /** The answers given here, each with the label that it replaced. */
  const given = [];

  async function press(name) {
    const before = bag.label;
    if (buttons.ariaBusy === "true" || (name === before && !given.length)) return;
    buttons.ariaBusy = true;
    if (name === before) {
      const last = given.pop();
      if (await outbox.undo(last.answer)) bag.label = last.before;
    } else {
      const weight = given[0]?.weight ?? weightOf(context, bag);
      const reply = await outbox.send({ bag_id: bag.bag_id, label: name, ...weight });
      if (reply) {
        given.push({ answer: reply.answers[0], before, weight });
        bag.label = name;
      }
    }
    buttons.ariaBusy = false;
    draw();
  }

  function draw() {
    for (const button of buttons.children) button.ariaPressed = button.title === bag.label;
  }

  const button = (name) =>
    h("button", { title: name, onclick: singleClick(() => press(name)) }, h("span.name", {}, name));
  fill(buttons, session.classes.map(button));
  draw();
  return buttons;
}

function soughtLine({ api, signal }, { like, instance, example }) {
  const picture = h("div.sought-picture");
  if (example?.type.startsWith("image/")) fill(picture, h("img", { src: blobUrl(example, signal), alt: "" }));
  if (like) {
    const keys = instance === undefined ? [] : [{ index: Number(instance), score: 1 }];
    // If there is no such bag, the results say so.
    load(() => api.get("/display", { bag_id: like }), signal).then(
      (bag) => fill(picture, thumbnail(api, { ...bag, key_instances: keys }, signal)),
      () => {},
    );
  }
  const part = instance === undefined ? "" : `instance ${instance} of `;
  return h("div.sought", {}, picture, h("p", {}, `Like ${part}`, h("strong", {}, like ?? example.name)));
}

/** `sought` is `{ q }`, `{ like, instance }`, `{ example }` with a file, or null. */
export function results(context, sought, isOnlyOpen) {
  const { api, session } = context;
  if (!sought) return help(session);
  const { example, ...words } = sought;
  const body = example && new FormData();
  body?.append("file", example);
  const query = { ...words, labeled: isOnlyOpen ? false : undefined };
  const hasButtons = !session.multi_label && session.classes.length <= FEW_CLASSES;
  return [
    !sought.q && soughtLine(context, sought),
    gallery(context, {
      fetchPage: (page) => api.call(body ? "POST" : "GET", "/search", { query: { ...query, ...page }, body }),
      intro: () =>
        note("The best matches come first. Open one to see all of it, to mark it, or to find more like it."),
      empty: state(
        "Nothing was found",
        h("p", {}, sought.q ? "Try fewer or other words." : "No other bag is left."),
      ),
      caption: (bag) => (hasButtons ? quickLabels(context, bag) : labelChip(bag)),
    }),
  ];
}
