// What can be taken away.

import { openDialog } from "../dialog.js";
import { fill, h } from "../dom.js";
import { download, downloadButton, RESULT_WAIT_SECONDS } from "../downloads.js";
import { actionForm, labeled } from "../forms.js";
import { instanceExport } from "./instance-export.js";

const TABLE_OPTIONS = {
  bag_column: "Column of the ids",
  text_column: "Column of the text",
  sheet: "Sheet",
  encoding: "Encoding",
};
const FORMATS = { csv: "CSV", jsonl: "JSON Lines", parquet: "Parquet" };

/** The options that tell a table's bags apart, as this file was last imported on the page. */
async function optionsOfImport(api, name) {
  const { imports } = await api.get("/imports");
  const { options = {} } = imports.find((job) => job.name === name && job.status === "done") ?? {};
  return Object.fromEntries(Object.keys(TABLE_OPTIONS).map((option) => [option, options[option]]));
}

function intoOwnFile({ api, signal }) {
  const { body, close } = openDialog("Your own file, with the labels", signal);
  const file = h("input", { type: "file", required: true });
  const typed = Object.entries(TABLE_OPTIONS).map(([name, title]) => labeled(title, h("input", { name })));
  const fields = [
    labeled(
      "The table or RIS file that you imported",
      file,
      "You get it back with the labels and scores added.",
    ),
    h("details", {}, h("summary", {}, "How to read it"), h("div.fields", {}, typed)),
  ];
  const form = actionForm(fields, "Download", async () => {
    const [given] = file.files;
    const [parts, earlier] = [new FormData(), await optionsOfImport(api, given.name)];
    for (const [name, value] of new FormData(form))
      for (const each of [value || (earlier[name] ?? [])].flat()) parts.append(name, each);
    parts.append("files", given);
    const stem = given.name.replace(/\.\w+$/, "");
    download(`${stem}-labeled`, (life) => api.file("/export", { wait: RESULT_WAIT_SECONDS }, life, parts));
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
