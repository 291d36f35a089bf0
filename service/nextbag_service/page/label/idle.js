// What to say when there is no bag to label.

import { h } from "../dom.js";
import { href } from "../route.js";
import { command, note, state } from "../widgets.js";

const RULES = ["label_budget", "stability", "negative_run", "recall"];

const say = (...text) => h("p", {}, text);

export function idleState(status, session, isAdmin) {
  const link = (title, route) =>
    h("a.button.primary", { href: href({ session: session.id, ...route }) }, title);
  const results = link("See the results", { view: "results" });
  const review = link("Settle the disputes", { view: "results", tab: "review" });
  const thanks = say("Your answers are saved. You can close this page.");
  const addBags = command(`nextbag import ${session.id} PATH`);

  if (session.counts.bags === 0) {
    const next = isAdmin ? say("Add some with ", addBags) : say("Ask whoever invited you to add some.");
    return state("This session has no bags yet", next, note("The first one will appear here by itself."));
  }
  if (status === "all_leased") {
    return state(
      "The remaining bags are with other annotators",
      session.stopping.label_budget &&
        say("Bags that are handed out, half answered or in review hold a place in the label budget."),
      say("Keep this page open: a bag appears here as soon as one is free."),
      isAdmin && session.counts.review > 0 && review,
      isAdmin && note("To see who has which: ", command(`nextbag leases list ${session.id}`)),
    );
  }
  if (status === "stopped") {
    const dropped = RULES.filter((rule) => session.stopping[rule]).map(
      (rule) => `--${rule.replace("_", "-")} 0`,
    );
    const rules = note(
      "To go on, change the rules, or drop them: ",
      command(`nextbag sessions set ${session.id} ${dropped.join(" ")}`),
    );
    const next = [
      say("One of the session's stopping rules is met."),
      link("See why", { view: "progress" }),
      rules,
    ];
    return state(
      "Labeling has stopped",
      isAdmin ? next : [say("The session has all the labels it needs."), thanks],
    );
  }
  return state(
    "Nothing left to label",
    say("Every bag has a label, or an answer from you."),
    isAdmin ? [session.counts.review ? review : results, note("To add more: ", addBags)] : thanks,
  );
}
