// What can be taken away.

import { h } from "../dom.js";
import { downloadButton, RESULT_WAIT_SECONDS } from "../downloads.js";
import { instanceExport } from "./instance-export.js";

const FORMATS = { csv: "CSV", jsonl: "JSON Lines", parquet: "Parquet" };

export function exportButtons(context) {
  const { api, session } = context;
  const button = (title, ending, path, query) =>
    downloadButton(api, title, session.id + ending, path, { ...query, wait: RESULT_WAIT_SECONDS });
  const isSearch = session.positive_class !== null || session.multi_label;
  return h(
    "div.row",
    { role: "group", "aria-label": "Export" },
    h("span.note", {}, "Export"),
    Object.entries(FORMATS).map(([format, title]) => button(title, `.${format}`, "/export", { format })),
    instanceExport(context),
    button("Model", "-model.npz", "/model"),
    isSearch && button("Search report", "-report.md", "/report"),
  );
}
