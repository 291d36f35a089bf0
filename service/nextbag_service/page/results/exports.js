// What can be taken away.

import { openDialog } from "../dialog.js";
import { fill, h } from "../dom.js";
import { download, downloadButton, RESULT_WAIT_SECONDS } from "../downloads.js";
import { actionForm, labeled } from "../forms.js";
import { instanceExport } from "./instance-export.js";

const FORMATS = { csv: "CSV", jsonl: "JSON Lines", parquet: "Parquet" };

function intoOwnFile({ api, signal }) {
  const { body, close } = openDialog("Your own file, with the labels", signal);
  const file = h("input", { type: "file", required: true });
  const names = { bag_column: "Column of the bag ids", sheet: "Sheet", encoding: "Encoding" };
  const fields = [
    labeled(
      "The table or RIS file that you imported",
      file,
      "You get it back with the labels and scores added.",
    ),
    h(
      "details",
      {},
      h("summary", {}, "If you told the import how to read it"),
      h(
        "div.fields",
        {},
        Object.entries(names).map(([name, title]) => labeled(title, h("input", { name }))),
      ),
    ),
  ];
  const form = actionForm(fields, "Download", () => {
    const [, stem, ending] = file.files[0].name.match(/^(.*?)(?:\.(\w+))?$/s);
    const format = ["xlsx", "ris"].find((each) => each === ending?.toLowerCase()) ?? "csv";
    const parts = new FormData();
    for (const [name, value] of [...new FormData(form), ["format", format], ["files", file.files[0]]])
      if (value) parts.append(name, value);
    download(`${stem}-labeled.${format}`, (life) =>
      api.file("/export", { wait: RESULT_WAIT_SECONDS }, life, parts),
    );
    close();
  });
  fill(body, form);
}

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
    session.featurizer?.split && button("RIS", ".ris", "/export", { format: "ris" }),
    h("button", { onclick: () => intoOwnFile(context) }, "Your own file"),
    instanceExport(context),
    button("Model", "-model.npz", "/model"),
    isSearch && button("Search report", "-report.md", "/report"),
  );
}
