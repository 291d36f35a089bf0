// A plain link cannot send the token, so a file is fetched and then saved, whatever view is open by then.

import { ApiError } from "./api.js";
import { fill, h } from "./dom.js";
import { allSent } from "./outbox.js";

/** A file should be current more than soon. */
export const RESULT_WAIT_SECONDS = 120;
/** Long enough for a person to answer the browser's question of where to save. */
const BLOB_LIFE_MS = 10 * 60 * 1000;

const underWay = new Set();

addEventListener("beforeunload", (event) => underWay.size > 0 && event.preventDefault());

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), BLOB_LIFE_MS);
}

/** `fetchFile(signal)` is called once every answer so far is saved. The name gets the file's ending. */
export async function download(name, fetchFile) {
  if (underWay.has(name)) return;
  underWay.add(name);
  const life = new AbortController();
  const notice = h("div.notice");
  const end = () => {
    life.abort();
    notice.remove();
  };
  const say = (text, close = "Close") => fill(notice, text, h("button.quiet", { onclick: end }, close));
  say(h("span", {}, `Preparing ${name}…`), "Cancel");
  document.getElementById("notices").append(notice);
  try {
    await allSent();
    const { blob, ending, isStale } = await fetchFile(life.signal);
    save(blob, name.endsWith(ending) ? name : name + ending);
    if (isStale) say(h("span", {}, `${name} is from a model that lacks the latest answers.`));
    else end();
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    say(h("span.problem", {}, `${name} was not made. ${error.message}`));
  } finally {
    underWay.delete(name);
  }
}

export const downloadButton = (api, title, name, path, query) =>
  h("button", { onclick: () => download(name, (signal) => api.file(path, query, signal)) }, title);
