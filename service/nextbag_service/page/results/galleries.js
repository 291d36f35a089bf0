// The ranking, the review queue and the doubted labels.

import { voteChips } from "../desk/inspect.js";
import { fill, h } from "../dom.js";
import { count, figure, guessText } from "../format.js";
import { select, selectName } from "../forms.js";
import { gallery, labelChip } from "../gallery.js";
import { href } from "../route.js";
import { successive } from "../timing.js";
import { note, state } from "../widgets.js";

const SCOPES = { false: "Unlabeled", true: "Labeled", all: "All" };

const say = (...text) => h("p", {}, text);

function rankedCards(context, className, scope) {
  const { session } = context;
  return gallery(context, {
    path: "/ranking",
    query: { class: className, labeled: scope === "all" ? undefined : scope },
    intro: ([first]) =>
      first.score === null && note("There is no model yet, so these are not ranked. Label a few bags first."),
    empty: state(
      "No bags here",
      say("Choose other bags above, or add some."),
      h("a.button", { href: href({ session: session.id, view: "import" }) }, "Add files"),
    ),
    caption: (bag, rank) => [
      bag.score !== null && note(`#${count(rank)} · score ${figure(bag.score)}`),
      labelChip(bag) || (bag.prediction !== null && h("span.chip", {}, `guess: ${guessText(bag, session)}`)),
    ],
  });
}

export function ranking(context) {
  const { session, route } = context;
  const sought = selectName(session.classes, route.class ?? session.positive_class);
  const scope = select(Object.entries(SCOPES), route.labeled);
  const cards = h("div");
  const nextCards = successive(context.signal);
  const draw = () => fill(cards, rankedCards({ ...context, signal: nextCards() }, sought.value, scope.value));
  const onchange = () => {
    const chosen = { session: session.id, view: "results", class: sought.value, labeled: scope.value };
    history.replaceState(null, "", href(chosen));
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
        "A bag lands here when its answers differ. Under Manage, you can ask several people about each bag.",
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
