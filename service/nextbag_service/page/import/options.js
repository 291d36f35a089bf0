// The import's options, as the page calls them.

export const OPTION_TITLES = {
  bag_column: "Bag id",
  label_column: "Label",
  group_column: "Group",
  text_column: "Text",
  feature_columns: "Feature",
  meta_columns: "Metadata",
  sheet: "Sheet",
  encoding: "Encoding",
  pattern: "Only files named",
  labels: "Table of labels",
  media: "Folder of media",
  labels_from_folders: "Subfolders are labels",
  labels_by_prefix: "Labels match the start of an id",
  bag_per_folder: "Each folder is one bag",
  classes: "Classes",
  positive: "What you look for",
  relabel: "Read labels as",
  multi_label: "Any number of classes",
  featurizer: "Featurizer",
  split: "Cut texts into",
  describe: "Description",
};

const LISTS = ["text_column", "feature_columns", "meta_columns", "relabel"];
const SWITCHES = ["labels_from_folders", "labels_by_prefix", "bag_per_folder", "multi_label"];

/** The change that follows a suggestion in a problem's message, or null if it leaves the value open. */
export function suggestedChange({ option, value }, options) {
  if (SWITCHES.includes(option)) return { [option]: true };
  if (value === null || !Object.hasOwn(OPTION_TITLES, option)) return null;
  if (option === "classes") return { classes: value.split(",") };
  return { [option]: LISTS.includes(option) ? [...(options[option] ?? []), value] : value };
}
