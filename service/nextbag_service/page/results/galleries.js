// The ranking, the review queue and the doubted labels, as pages of cards.

import { thumbnail } from "../bag/thumbnail.js";
import { fill, h } from "../dom.js";
import { count, figure, guessText, labelText } from "../format.js";
import { href } from "../route.js";
import { successive } from "../timing.js";
import { bagName, command, note, state } from "../widgets.js";
import { inspect, voteChips } from "./inspect.js";
import { pager } from "./pager.js";

const CARDS_PER_PAGE = 24;
const SCOPES = { false: "Unlabeled", true: "Labeled", all: "All" };

const say = (...text) => h("p", {}, text);
const labelChip = (bag) => bag.label !== null && h("span.chip.strong", {}, labelText(bag.label));

function gallery(context, { path, query, intro, empty, caption }) {
  const draw = ({ bags }, { offset, signal, refresh }) => {
    const card = (bag, at) =>
      h(
        "li.card",
        {},
        thumbnail(context.api, bag, signal),
        h(
          "button.name",
          { title: bag.bag_id, onclick: () => inspect(context, bag, refresh) },
          bagName(bag.bag_id),
        ),
        h("div.caption", {}, caption(bag, offset + at + 1)),
      );
    return bags.length
      ? [
          intro(bags),
          h(
            "ol.gallery",
            {},
            bags.map((bag, at) => card({ ...bag, rankedFor: query?.class }, at)),
          ),
        ]
      : empty;
  };
  return pager(context, { path, query, limit: CARDS_PER_PAGE, draw });
}

function select(options, chosen) {
  return h(
    "select",
    {},
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );
}

function rankedCards(context, className, scope) {
  const { session } = context;
  return gallery(context, {
    path: "/ranking",
    query: { class: className, labeled: scope === "all" ? undefined : scope },
    intro: ([first]) =>
      first.score === null && note("There is no model yet, so these are not ranked. Label a few bags first."),
    empty: state(
      "No bags here",
      say("Choose other bags above, or add some with ", command(`nextbag import ${session.id} PATH`)),
    ),
    caption: (bag, rank) => [
      bag.score !== null && note(`#${count(rank)} · score ${figure(bag.score)}`),
      labelChip(bag) || (bag.prediction !== null && h("span.chip", {}, `guess: ${guessText(bag, session)}`)),
    ],
  });
}

export function ranking(context) {
  const { session, route } = context;
  const sought = select(
    session.classes.map((name) => [name, name]),
    route.class ?? session.positive_class,
  );
  const scope = select(Object.entries(SCOPES), route.labeled);
  const cards = h("div");
  const nextCards = successive(context.signal);
  const draw = () => fill(cards, rankedCards({ ...context, signal: nextCards() }, sought.value, scope.value));
  const onchange = () => {
    history.replaceState(null, "", href({ ...route, class: sought.value, labeled: scope.value }));
    draw();
  };
  return [
    h(
      "div.row",
      { onchange },
      h("label.inline", {}, "Best for", sought),
      h("label.inline", {}, "Among", scope),
    ),
    draw(),
  ];
}

export const review = (context) =>
  gallery(context, {
    path: "/review",
    intro: () => note("The answers for these bags differ, with no majority. Open one to settle it."),
    empty: state(
      "Nothing to review",
      say(
        "A bag lands here when its answers differ. To ask several about each bag: ",
        command(`nextbag sessions set ${context.session.id} --answers-per-bag 2`),
      ),
    ),
    caption: voteChips,
  });

export const doubts = (context) =>
  gallery(context, {
    path: "/doubts",
    intro: () =>
      note(
        "The other labels speak against these, the most doubted first. Open one to correct or confirm it.",
      ),
    empty: state(
      "No doubted labels",
      say("Look again after more labeling: labels that the others speak against show up here."),
    ),
    caption: (bag) => [note(`doubt ${figure(bag.doubt)}`), labelChip(bag)],
  });
