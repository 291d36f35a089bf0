// What to say when there is no bag to label.

import { h } from "../dom.js";
import { plural } from "../format.js";
import { href } from "../route.js";
import { note, state } from "../widgets.js";

const say = (...text) => h("p", {}, text);

/** `skips` is how many of the open bags the annotator skipped, and `revisit` goes through them. */
export function idleState({ status, session, isAdmin, skips, revisit }) {
  const link = (title, route, selector = "a.button") =>
    h(selector, { href: href({ session: session.id, ...route }) }, title);
  const choices = (...controls) => h("div.row", {}, controls);
  const review = session.counts.review > 0 && link("Settle the disputes", { view: "results", tab: "review" });
  const addFiles = (selector) => link("Add files", { view: "import" }, selector);
  const skipped =
    skips > 0 && h("button.primary", { onclick: revisit }, `Go through the ${plural(skips, "skipped bag")}`);
  const thanks = say("Your answers are saved. You can close this page.");

  if (session.counts.bags === 0) {
    const next = isAdmin ? addFiles("a.button.primary") : say("Ask whoever invited you to add some.");
    return state("This session has no bags yet", next, note("The first one will appear here by itself."));
  }
  if (status === "all_leased") {
    return state(
      "The remaining bags are with other annotators",
      session.stopping.label_budget &&
        say("Bags that are handed out, half answered or in review hold a place in the label budget."),
      say("Keep this page open: a bag appears here as soon as one is free."),
      choices(skipped, isAdmin && [review, link("See who has which", { view: "manage", tab: "team" })]),
    );
  }
  if (status === "stopped") {
    const next = [
      say("One of the session's stopping rules is met."),
      choices(
        link("See why", { view: "progress" }, "a.button.primary"),
        link("Change the rules", { view: "manage" }),
      ),
    ];
    return state(
      "Labeling has stopped",
      isAdmin ? next : [say("The session has all the labels it needs."), thanks],
    );
  }
  const results = link("See the results", { view: "results" }, skipped ? "a.button" : "a.button.primary");
  return state(
    skipped ? "Only bags that you skipped are left" : "Nothing left to label",
    say("Every bag has a label, or an answer from you."),
    choices(skipped, isAdmin && [review, results, addFiles()]),
    !isAdmin && thanks,
  );
}
