// The session's settings, a card for each subject.

import { askFirst } from "../dialog.js";
import { h } from "../dom.js";
import { actionForm } from "../forms.js";
import { card, classCounts, note } from "../widgets.js";
import { settingKinds, settingsForm } from "./setting-kinds.js";

const STRATEGIES = {
  simple_margin: "Train a model",
  most_positive: "Find them all",
  random: "Ask at random",
};
const MODELS = { auto: "Automatic", nsk: "NSK", milic: "MILIC" };
const FRACTION = { isWhole: false, min: 0 };

function classes({ api, session, signal, reopen }) {
  const name = h("input", { required: true, maxlength: 200, pattern: ".*\\S.*", autocomplete: "off" });
  const form = actionForm(h("label", {}, "New class", name), "Add", async () => {
    const added = name.value.trim().normalize();
    const consequence = "A class cannot be renamed or removed later. Earlier labels stay as they are.";
    if (!(await askFirst({ question: `Add “${added}”?`, consequence, action: "Add the class" }, signal)))
      return;
    await api.call("PATCH", "", { body: { classes: [...(await api.get("")).classes, added] } });
    reopen();
  });
  form.classList.add("inline");
  const fixed = note(`This session looks for “${session.positive_class}”, so it keeps its two classes.`);
  return card(
    "Classes",
    h("div.scrolling", { tabindex: 0 }, classCounts(session)),
    session.positive_class ? fixed : form,
  );
}

function descriptions(context, { text }) {
  const { classes, positive_class, featurizer, descriptions: given } = context.session;
  if (!featurizer?.split) return null;
  const described = classes.filter(
    (name) => !positive_class || name === positive_class || Object.hasOwn(given, name),
  );
  const words = { tag: "textarea", maxlength: 2000 };
  return card(
    "Descriptions",
    note(
      "Say in plain words what a class is about. That guides the first queries, and gives way as labels come.",
    ),
    settingsForm(
      context,
      described.map((name) => text(["descriptions", name], name, words)),
    ),
  );
}

function asking(context, { choice, number, text }) {
  const settings = [
    choice(
      ["strategy"],
      "Goal",
      STRATEGIES,
      "Training asks about the unsure bags, finding about the likeliest.",
    ),
    choice(
      ["ask"],
      "Ask about",
      { bags: "Whole bags", instances: "One part at a time" },
      "A part is one window, patch or passage. A yes labels its bag.",
    ),
    number(
      ["answers_per_bag"],
      "Opinions on each bag",
      { min: 1, max: 15, required: true },
      "The majority wins.",
    ),
    number(["lease_seconds"], "Minutes to keep a bag for someone", {
      unit: 60,
      min: 0,
      required: true,
    }),
    text(
      ["viewer_url"],
      "Link to your own viewer",
      { type: "url", placeholder: "https://viewer.example.org/?slide={bag_id}" },
      "{bag_id} stands for the bag's id.",
    ),
  ];
  return card("Asking", settingsForm(context, settings));
}

function stopping(context, { choice, number }) {
  const { positive_class, multi_label } = context.session;
  const isSearch = positive_class !== null || multi_label;
  const rule = (name, title, limits, hint) =>
    number(["stopping", name], title, { placeholder: "Off", ...limits }, hint);
  const settings = [
    rule("label_budget", "Labels to give at most", { min: 1 }),
    isSearch &&
      rule(
        "recall",
        "Percent of the positives to find",
        { ...FRACTION, unit: 0.01, max: 100 },
        "With 95% confidence. 95 is usual.",
      ),
    isSearch && rule("negative_run", "Negatives in a row", { min: 1 }, "Counted since the last positive."),
    rule(
      "stability",
      "Stability to reach",
      { ...FRACTION, max: 1 },
      "How well each model agrees with the one before, up to 1.",
    ),
    choice(["stopping", "combine"], "Stop when", { any: "Any rule is met", all: "Every rule is met" }),
  ];
  return card("Stopping rules", settingsForm(context, settings));
}

function modelOptions(model, { choice, number }) {
  const option = (name, limits = FRACTION) =>
    number(["model_options", name], name, { placeholder: "Default", ...limits });
  if (model === "nsk")
    return [
      choice(["model_options", "kernel"], "Kernel", { linear: "Linear", rbf: "RBF" }),
      option("C"),
      option("gamma"),
    ];
  return model === "milic" ? [option("K", { min: 1 }), option("C"), option("gamma"), option("l1_C")] : [];
}

function model(context, kinds) {
  const { choice, number } = kinds;
  const { session, reopen } = context;
  const settings = [
    choice(
      ["model"],
      "Model",
      MODELS,
      "Automatic needs no tuning. The others' options appear once they are saved.",
    ),
    ...modelOptions(session.model, kinds),
    number(
      ["smile", "bags"],
      "Shuffled bags for each class",
      { min: 0, required: true },
      "0 turns them off.",
    ),
    number(["smile", "noise"], "Their noise", { ...FRACTION, max: 1, required: true }),
    number(["smile", "label_noise"], "Share of wrong labels to expect", {
      ...FRACTION,
      max: 0.99,
      required: true,
    }),
    number(["seed"], "Seed", { min: 0, required: true }),
  ];
  const featurizer = session.featurizer?.name;
  return card(
    "Model",
    featurizer && note(`The features were made by “${featurizer}”, and cannot change.`),
    settingsForm(context, settings, (changes) => changes.model && reopen()),
  );
}

export function settings(context) {
  const kinds = settingKinds(context.session);
  return h(
    "div.cards.columns",
    {},
    h("div.stack", {}, classes(context), descriptions(context, kinds), stopping(context, kinds)),
    h("div.stack", {}, asking(context, kinds), model(context, kinds)),
  );
}
