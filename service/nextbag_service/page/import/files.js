// Taking files or a folder from a person. Each comes as `{ path, file }`.

import { h } from "../dom.js";
import { fileButton } from "../forms.js";
import { note } from "../widgets.js";

/** A browser hands over a folder's entries a hundred at a time. */
async function entriesOf(folder) {
  const [reader, entries] = [folder.createReader(), []];
  for (;;) {
    const more = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!more.length) return entries;
    entries.push(...more);
  }
}

async function filesIn(entry) {
  if (entry.isDirectory) return (await Promise.all((await entriesOf(entry)).map(filesIn))).flat();
  const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
  return [{ path: entry.fullPath.slice(1), file }];
}

const named = (file) => ({ path: file.webkitRelativePath || file.name, file });

/** What is dragged out of a mail or another page has no entry. */
async function dropped({ items }) {
  const files = [...items].filter((item) => item.kind === "file");
  const found = files.map((item) =>
    item.webkitGetAsEntry() ? filesIn(item.webkitGetAsEntry()) : named(item.getAsFile()),
  );
  return (await Promise.all(found)).flat();
}

/** Files can be dropped anywhere on the page, until the signal aborts. Hidden ones are left out. */
export function dropZone(onFiles, signal) {
  const take = (files) => onFiles(files.filter(({ path }) => !/(^|\/)\./.test(path)));
  const choose = (files) => take(files.map(named));
  const zone = h(
    "div.drop",
    {},
    h("h2", {}, "Drop files or a folder here"),
    note("Photographs, slides, recordings, documents, reference exports, tables, or files of features."),
    h(
      "div.row",
      {},
      fileButton("Choose files", { multiple: true }, choose),
      fileButton("Choose a folder", { webkitdirectory: true }, choose),
    ),
  );
  const onDrag = (event) => {
    event.preventDefault();
    zone.classList.toggle("over", event.type === "dragover");
    if (event.type === "drop") dropped(event.dataTransfer).then(take);
  };
  for (const kind of ["dragover", "dragleave", "drop"]) document.addEventListener(kind, onDrag, { signal });
  return zone;
}
