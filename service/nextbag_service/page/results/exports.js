// What can be taken away.

import { h } from "../dom.js";
import { downloadButton } from "../downloads.js";

const WAIT_SECONDS = 120;
const FORMATS = { csv: "CSV", jsonl: "JSON Lines", parquet: "Parquet" };

export function exportButtons({ api, session }) {
  const button = (title, ending, path, query) =>
    downloadButton(api, title, session.id + ending, path, { ...query, wait: WAIT_SECONDS });
  const isSearch = session.positive_class !== null || session.multi_label;
  return h(
    "div.row",
    { role: "group", "aria-label": "Export" },
    h("span.note", {}, "Export"),
    Object.entries(FORMATS).map(([format, title]) => button(title, `.${format}`, "/export", { format })),
    button("Model", "-model.npz", "/model"),
    isSearch && button("Search report", "-report.md", "/report"),
  );
}
