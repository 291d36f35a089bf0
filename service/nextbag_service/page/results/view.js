// What the campaign has produced.

import { tabbedPage } from "../widgets.js";
import { exportButtons } from "./exports.js";
import { doubts, ranking, review } from "./galleries.js";
import { history } from "./history.js";

const TABS = {
  ranking: { title: "Ranking", draw: ranking },
  history: { title: "History", draw: history },
  review: { title: "Review", draw: review },
  doubts: { title: "Doubts", draw: doubts },
};

export const resultsView = (context) =>
  context.show(tabbedPage(context, "Results", TABS, exportButtons(context)));
