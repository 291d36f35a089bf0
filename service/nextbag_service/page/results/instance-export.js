// Every instance's score, as a file for a spreadsheet, QuPath, Raven or Audacity.

import { openDialog } from "../dialog.js";
import { fill, h } from "../dom.js";
import { download, RESULT_WAIT_SECONDS } from "../downloads.js";
import { actionForm, labeled, select, selectName } from "../forms.js";

const FORMATS = {
  csv: { title: "A table (CSV)", ending: ".csv" },
  geojson: { title: "Pictures and slides: GeoJSON for QuPath", ending: ".geojson" },
  raven: { title: "Recordings: Raven selections", ending: ".selections.txt" },
  audacity: { title: "Recordings: Audacity labels", ending: ".labels.txt" },
};

function ask({ api, session, signal }, bag) {
  const { body, close } = openDialog(`Instance scores of ${bag?.bag_id ?? "every bag"}`, signal);
  const format = select(Object.entries(FORMATS).map(([value, { title }]) => [value, title]));
  const className = selectName(session.classes, bag?.rankedFor ?? session.positive_class);
  const fields = [
    labeled("Format", format, !bag && "All but the table come as a zip, with a file for each bag."),
    !session.positive_class && labeled("Class", className),
  ];
  const form = actionForm(fields, "Download", () => {
    const ending = bag || format.value === "csv" ? FORMATS[format.value].ending : ".zip";
    const query = {
      format: format.value,
      class: className.value,
      bag_id: bag?.bag_id,
      wait: RESULT_WAIT_SECONDS,
    };
    download(`${bag?.bag_id ?? session.id}-instances${ending}`, (life) =>
      api.file("/instances/export", query, life),
    );
    close();
  });
  fill(body, form);
}

/** A button for one bag's scores, or without a bag for the pool's. */
export const instanceExport = (context, bag) =>
  h("button", { onclick: () => ask(context, bag) }, "Instance scores");
