// A list that the API gives a page at a time. The address holds the place, so reload and Back keep it.

import { ApiError } from "./api.js";
import { fill, h } from "./dom.js";
import { load } from "./retry.js";
import { currentRoute, href } from "./route.js";
import { successive } from "./timing.js";
import { loading, note } from "./widgets.js";

/** The cursors of the pages after the first, up to the one shown. */
const cursorsOfRoute = () => currentRoute().pages?.match(/\d+/g) ?? [];

function routeTo(cursors) {
  const { pages: _, ...route } = currentRoute();
  return href(cursors.length ? { ...route, pages: cursors.join("-") } : route);
}

/**
 * `fetchPage({ limit, cursor })` gives a reply, whose rows are under `name`. `draw(rows, page)` makes one page.
 * `page` has the `offset` of its first row, a `signal` that aborts when it is replaced, and `refresh`.
 */
export function pager(viewSignal, { fetchPage, name, limit, draw }) {
  const nextPage = successive(viewSignal);
  const content = h("div.stack", { tabindex: -1 }, loading("the list"));

  function showRefusal(error) {
    if (!(error instanceof ApiError) || error.isSignedOut) throw error;
    fill(content, h("p.problem", { role: "alert" }, error.message));
    content.ariaBusy = false;
  }

  async function refresh() {
    const [signal, cursors] = [nextPage(), cursorsOfRoute()];
    content.ariaBusy = true;
    const reply = await load(() => fetchPage({ limit, cursor: cursors.at(-1) }), signal).catch(showRefusal);
    if (!reply) return;
    if (cursors.length && !reply[name].length) {
      history.replaceState(null, "", routeTo(cursors.slice(0, -1)));
      return refresh();
    }
    const turn = (title, isPossible, to) => {
      const onclick = async () => {
        if (signal.aborted) return;
        history.pushState(null, "", routeTo(to));
        await refresh();
        scrollTo(0, 0);
      };
      return h("button", { disabled: !isPossible, onclick }, title);
    };
    const turns = [
      turn("Previous", cursors.length > 0, cursors.slice(0, -1)),
      h("span", {}, `Page ${cursors.length + 1}`),
      turn("Next", reply.next_cursor !== null, [...cursors, reply.next_cursor]),
    ];
    const hadFocus = content.contains(document.activeElement);
    fill(
      content,
      reply.stale && note("The model has not caught up with the latest answers."),
      draw(reply[name], { offset: cursors.length * limit, signal, refresh }),
      (cursors.length > 0 || reply.next_cursor !== null) && h("nav.pages", { "aria-label": "Pages" }, turns),
    );
    content.ariaBusy = false;
    if (hadFocus) content.focus({ preventScroll: true });
  }

  refresh();
  return content;
}
