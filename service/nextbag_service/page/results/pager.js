// A list that the API gives a page at a time.

import { fill, h } from "../dom.js";
import { load } from "../retry.js";
import { successive } from "../timing.js";
import { loading, note } from "../widgets.js";

/**
 * `draw(reply, page)` makes one page. `page` has the `offset` of its first row, a `signal` that aborts
 * when it is replaced, and `refresh`.
 */
export function pager({ api, signal: viewSignal }, { path, query, limit, draw }) {
  const cursors = [0];
  const nextPage = successive(viewSignal);
  const content = h("div.stack", { tabindex: -1 }, loading("the list"));

  async function refresh() {
    const signal = nextPage();
    content.ariaBusy = true;
    const reply = await load(() => api.get(path, { ...query, limit, cursor: cursors.at(-1) }), signal);
    const turn = (title, isPossible, move) => {
      const onclick = async () => {
        if (signal.aborted) return;
        move();
        await refresh();
        scrollTo(0, 0);
      };
      return h("button", { disabled: !isPossible, onclick }, title);
    };
    const turns = [
      turn("Previous", cursors.length > 1, () => cursors.pop()),
      h("span", {}, `Page ${cursors.length}`),
      turn("Next", reply.next_cursor !== null, () => cursors.push(reply.next_cursor)),
    ];
    const hadFocus = content.contains(document.activeElement);
    fill(
      content,
      reply.stale &&
        note("The model has not caught up with the latest answers. See Progress for its status."),
      draw(reply, { offset: (cursors.length - 1) * limit, signal, refresh }),
      (cursors.length > 1 || reply.next_cursor !== null) && h("nav.pages", { "aria-label": "Pages" }, turns),
    );
    content.ariaBusy = false;
    if (hadFocus) content.focus({ preventScroll: true });
  }

  refresh();
  return content;
}
