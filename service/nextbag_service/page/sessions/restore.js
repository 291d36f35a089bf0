// Makes a session from a backup.

import { newIdempotencyKey } from "../api.js";
import { openDialog } from "../dialog.js";
import { fill, h } from "../dom.js";
import { actionForm, labeled, sessionIdInput } from "../forms.js";
import { goTo } from "../route.js";
import { meter } from "../widgets.js";

export function restore({ service, signal: viewSignal }) {
  const { body, signal } = openDialog("Restore a backup", viewSignal);
  const file = h("input", { type: "file", accept: ".tar", required: true });
  const id = Object.assign(sessionIdInput(), { required: false });
  const fields = [
    labeled("Backup file", file),
    labeled("Name of the session", id, "Leave it empty for the name that it had. No session is overwritten."),
  ];
  const form = actionForm(fields, "Restore", async () => {
    const session = await service.upload("/backups", file.files[0], {
      query: { id: id.value },
      idempotencyKey: newIdempotencyKey(),
      onProgress: (share) => fill(form.outcome, meter(share)),
      signal,
    });
    goTo({ session: session.id, view: "progress" });
  });
  fill(body, form);
}
