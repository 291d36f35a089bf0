// The export buttons. A plain link cannot send the token, so each file is fetched and then saved.

import { blobUrl, fill, h } from "../dom.js";

const WAIT_SECONDS = 120;
const FORMATS = { csv: "CSV", jsonl: "JSON Lines", parquet: "Parquet" };

export function downloads({ api, session, signal }) {
  const outcome = h("p.note", { role: "status" });
  const button = (title, name, path, query) => {
    const onclick = async ({ currentTarget }) => {
      currentTarget.disabled = true;
      fill(outcome, `Preparing ${name}…`);
      try {
        const { blob, isStale } = await api.file(path, { ...query, wait: WAIT_SECONDS }, signal);
        h("a", { href: blobUrl(blob, signal), download: name }).click();
        fill(outcome, isStale && `${name} is from a model that lacks the latest answers.`);
      } catch (error) {
        fill(outcome, h("span.problem", {}, `${name} was not made. ${error.message}`));
      }
      currentTarget.disabled = false;
    };
    return h("button", { onclick }, title);
  };
  const tables = Object.entries(FORMATS).map(([format, title]) =>
    button(title, `${session.id}.${format}`, "/export", { format }),
  );
  const model = button("Model", `${session.id}-model.npz`, "/model");
  const isSearch = session.positive_class !== null || session.multi_label;
  const report = isSearch && button("Search report", `${session.id}-report.md`, "/report");
  return h(
    "div.downloads",
    {},
    h(
      "div.row",
      { role: "group", "aria-label": "Export" },
      h("span.note", {}, "Export"),
      tables,
      model,
      report,
    ),
    outcome,
  );
}
