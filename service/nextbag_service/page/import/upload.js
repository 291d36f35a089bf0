// The first step: sending the files, to a session that may not exist yet.

import { newIdempotencyKey } from "../api.js";
import { fill, h } from "../dom.js";
import { bytesText, percent, plural } from "../format.js";
import { actionForm, labeled, sessionIdInput } from "../forms.js";
import { goTo } from "../route.js";
import { card, meter } from "../widgets.js";
import { dropZone } from "./files.js";

/** The folder's name, or the first file's, in the letters that an id can have. */
function idFor([{ path }]) {
  const name = path
    .split("/")[0]
    .replace(/\.\w+$/, "")
    .normalize("NFD")
    .replace(/\p{M}/gu, "");
  return name
    .replace(/[^\w.-]+/g, "-")
    .replace(/^[_.-]+|-$/g, "")
    .slice(0, 128);
}

/** Only then may the files decide the classes. */
const isBlank = ({ counts, classes }) => !counts.bags && classes.join() === "negative,positive";

export function uploadStep({ service, session: existing, signal }) {
  const chosen = h("div.stack");
  const idempotencyKey = newIdempotencyKey();

  async function send(files, id, outcome) {
    const session = existing ?? (await service.call("POST", "/sessions", { body: { id }, idempotencyKey }));
    const body = new FormData();
    body.append("preview", true);
    body.append("set_classes", isBlank(session));
    for (const { path, file } of files) body.append("files", file, path);
    const onProgress = (share) => fill(outcome, `${percent(share)} sent. Keep this page open.`, meter(share));
    const job = await service.session(session.id).upload("/imports", body, { onProgress, signal });
    goTo({ session: session.id, view: "import", import: job.id });
  }

  function onFiles(files) {
    if (!files.length) return fill(chosen, h("p.problem", { role: "alert" }, "There is no file in it."));
    const id = sessionIdInput(idFor(files));
    const form = actionForm(!existing && labeled("Name of the session", id), "Continue", () =>
      send(files, id.value, form.outcome),
    );
    form.classList.add("inline");
    const size = bytesText(files.reduce((sum, { file }) => sum + file.size, 0));
    fill(chosen, card(`${files.length > 1 ? plural(files.length, "file") : files[0].path}, ${size}`, form));
    if (existing) form.requestSubmit();
    else id.select();
  }

  return [dropZone(onFiles, signal), chosen];
}
