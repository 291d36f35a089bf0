// The controls that correct how the files are read. Each change is given to `onChange` as options.

import { h } from "../dom.js";
import { count } from "../format.js";
import { checkbox, labeled, select } from "../forms.js";
import { note } from "../widgets.js";
import { OPTION_TITLES } from "./options.js";

const ROLE_OPTIONS = {
  bag: "bag_column",
  label: "label_column",
  group: "group_column",
  text: "text_column",
  feature: "feature_columns",
  meta: "meta_columns",
};
const SINGLE_ROLES = ["bag", "label", "group"];
const SHOWN_COLUMNS = 100;
const FEW_FEATURES = 30;
const END_FEATURES = 4;
const ENCODINGS = {
  "": "UTF-8",
  cp1252: "Western (Excel's CSV)",
  "utf-16": "UTF-16 (Excel's Unicode Text)",
  cp1250: "Central European",
  cp1251: "Cyrillic",
  cp1253: "Greek",
  cp1254: "Turkish",
  mac_roman: "Old Macintosh",
  gb18030: "Chinese, simplified",
  big5: "Chinese, traditional",
  cp932: "Japanese",
  cp949: "Korean",
};

/** The roles that the import found, under those that the options give. */
function rolesOf(columns, options) {
  const given = Object.entries(ROLE_OPTIONS).flatMap(([role, option]) =>
    [options[option] ?? []].flat().map((name) => [name, role]),
  );
  return new Map([...Object.entries(columns.roles), ...given]);
}

/** Naming one column of a role switches off the guess for the others, so both roles are spelled out whole. */
function roleChange(before, name, role) {
  const roles = new Map(before);
  if (SINGLE_ROLES.includes(role))
    for (const [other, its] of before) if (its === role) roles.set(other, "meta");
  roles.set(name, role);
  const touched = [before.get(name), role, "meta"].filter(Boolean);
  return Object.fromEntries(
    touched.map((each) => {
      const names = [...roles.keys()].filter((column) => roles.get(column) === each);
      return [ROLE_OPTIONS[each], SINGLE_ROLES.includes(each) ? names[0] : names];
    }),
  );
}

function columnRoles(columns, options, onChange) {
  const roles = rolesOf(columns, options);
  const choices = Object.entries(ROLE_OPTIONS).map(([role, option]) => [role, OPTION_TITLES[option]]);
  const features = columns.names.filter((name) => roles.get(name) === "feature");
  // Of a long run of features, the first and the last are those that may be something else.
  const inner = new Set(features.length > FEW_FEATURES ? features.slice(END_FEATURES, -END_FEATURES) : []);
  const names = columns.names.filter((name) => !inner.has(name)).slice(0, SHOWN_COLUMNS);
  const more = columns.names.length - names.length;
  const control = (name) =>
    h(
      "label",
      {},
      h("span.name", { title: name }, name),
      select([...(roles.has(name) ? [] : [["", "–"]]), ...choices], roles.get(name), {
        name: `column ${name}`,
        onchange: ({ target }) => onChange(roleChange(roles, name, target.value)),
      }),
    );
  return [h("div.column-roles", {}, names.map(control)), more > 0 && note(`and ${count(more)} more columns`)];
}

export function readingControls({ columns, tables, files }, options, onChange) {
  const attributes = (name, read) => ({ name, onchange: ({ target }) => onChange({ [name]: read(target) }) });
  const typed = ({ value }) => value.trim() || undefined;
  const choice = (name, choices) => {
    const all = { [options[name] ?? ""]: options[name], ...choices };
    return labeled(
      OPTION_TITLES[name],
      select(Object.entries(all), options[name] ?? "", attributes(name, typed)),
    );
  };
  const text = (name, placeholder) =>
    labeled(
      OPTION_TITLES[name],
      h("input", { value: options[name], placeholder, ...attributes(name, typed) }),
    );
  const flag = (name) =>
    checkbox(OPTION_TITLES[name], { checked: options[name], ...attributes(name, ({ checked }) => checked) });
  const lines = ({ value }) => value.split("\n").filter((line) => line.trim());
  const relabel = h(
    "textarea",
    { placeholder: "tumour=tumor\nnot reported=", ...attributes("relabel", lines) },
    options.relabel?.join("\n"),
  );
  const isFolder = files > 1;
  return [
    columns && columnRoles(columns, options, onChange),
    h(
      "div.fields",
      {},
      choice("encoding", ENCODINGS),
      isFolder &&
        tables.length > 0 &&
        choice("labels", { "": "None", ...Object.fromEntries(tables.map((name) => [name, name])) }),
      isFolder && h("div.stack", {}, flag("labels_from_folders"), flag("bag_per_folder")),
    ),
    h(
      "details",
      {
        open: ["sheet", "pattern", "media", "featurizer", "split", "relabel"].some(
          (name) => options[name]?.length,
        ),
      },
      h("summary", {}, "More ways to read them"),
      h(
        "div.fields",
        {},
        text("sheet", "The only one"),
        isFolder && [text("pattern", "*.jpg"), text("media", "None")],
        text("featurizer", "The best for these files"),
        choice("split", { "": "The featurizer's choice", sentences: "Sentences", paragraphs: "Paragraphs" }),
        options.labels && flag("labels_by_prefix"),
        labeled(OPTION_TITLES.relabel, relabel, "One to a line. Nothing after the = means no label."),
      ),
    ),
  ];
}
