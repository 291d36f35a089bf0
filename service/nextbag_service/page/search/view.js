// Finding bags by words, by a bag or one of its instances, or by an example from outside.

import { frontDialog } from "../dialog.js";
import { fill, h } from "../dom.js";
import { checkbox, fileButton } from "../forms.js";
import { href } from "../route.js";
import { successive } from "../timing.js";
import { page } from "../widgets.js";
import { results } from "./results.js";

const LONGEST_WORDS = 2000;

/** An address cannot hold a file, so it names the one that was last given in this tab. */
let example = null;

function soughtIn({ q, like, instance, file }) {
  if (q) return { q };
  if (like) return { like, instance };
  return file !== undefined && file === example?.name ? { example } : null;
}

export function searchView(context) {
  const { session, signal } = context;
  const found = h("div.stack");
  const nextResults = successive(signal);
  let { session: _session, view: _view, pages: _pages, open, ...asked } = context.route;

  const draw = () =>
    fill(found, results({ ...context, signal: nextResults() }, soughtIn(asked), onlyOpen.firstChild.checked));

  function search(anew) {
    asked = anew;
    const scope = onlyOpen.firstChild.checked && { open: "only" };
    history.pushState(null, "", href({ session: session.id, view: "search", ...asked, ...scope }));
    words.value = asked.q ?? "";
    draw();
  }

  function searchByFile([file]) {
    example = file;
    search({ file: file.name });
  }

  const onlyOpen = checkbox("Only unlabeled bags", { checked: Boolean(open), onchange: () => search(asked) });
  const words = h("input", {
    type: "search",
    value: asked.q,
    required: true,
    pattern: ".*\\S.*",
    maxlength: LONGEST_WORDS,
    autofocus: !soughtIn(asked),
    "aria-label": "Words to search for",
    placeholder: session.featurizer?.split
      ? "Words in the text, id or metadata"
      : "Words in the id or metadata",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    search({ q: words.value.trim() });
  };

  const takeFiles = (event) => {
    const { files } = event.dataTransfer ?? event.clipboardData;
    if (!files.length || frontDialog()) return;
    event.preventDefault();
    searchByFile(files);
  };
  if (session.featurizer) {
    for (const kind of ["drop", "paste"]) document.addEventListener(kind, takeFiles, { signal });
    document.addEventListener("dragover", (event) => event.preventDefault(), { signal });
  }

  const byFile = session.featurizer && fileButton("Search by a file", {}, searchByFile);
  const form = h(
    "form.search",
    { onsubmit, role: "search" },
    words,
    h("button.primary", {}, "Search"),
    byFile,
  );
  context.show(page("Search", onlyOpen, form, draw()));
}
