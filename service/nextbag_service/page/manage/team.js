// Who may label, and who has which bags.

import { fill, h } from "../dom.js";
import { annotatorName, plural } from "../format.js";
import { actionButton, outcomeLine } from "../forms.js";
import { load } from "../retry.js";
import { invitations } from "../sessions/links.js";
import { card, note, table, time } from "../widgets.js";

const NAMED_BAGS = 3;

function leases({ api, signal }) {
  const [list, outcome] = [h("div"), outcomeLine()];

  function cells([annotator, held]) {
    const name = annotatorName(annotator);
    const named = held.slice(0, NAMED_BAGS).map((lease) => lease.bag_id);
    const free = async () => {
      const freed = await api.call("POST", "/leases/release", { body: annotator ? { annotator } : {} });
      await refresh();
      return `Freed ${plural(freed.leases.length, "bag")}.`;
    };
    return [
      h(
        "div",
        {},
        h("strong", {}, name),
        note(named.join(", "), held.length > NAMED_BAGS && ` and ${held.length - NAMED_BAGS} more`),
      ),
      time(held.at(-1).expires_at),
      actionButton("Free", outcome, free, {
        selector: "button.quiet",
        "aria-label": `Free the bags of ${name}`,
      }),
    ];
  }

  async function refresh() {
    const all = await load(() => api.all("/leases", "leases"), signal);
    const rows = [...Map.groupBy(all, (lease) => lease.annotator)].map(cells);
    fill(
      list,
      rows.length ? table(["Annotator and bags", "Until", "Leases"], rows) : note("Nobody has a bag now."),
    );
  }

  refresh();
  return [
    h("p", {}, "A bag is kept for the annotator who was given it. Free it to let others have it."),
    list,
    outcome,
  ];
}

export const team = (context) =>
  h("div.cards", {}, card("Invitations", invitations(context)), card("Leases", leases(context)));
