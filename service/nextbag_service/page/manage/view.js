// Everything about one session that only its owner can change.

import { h } from "../dom.js";
import { href } from "../route.js";
import { tabbedPage } from "../widgets.js";
import { bags } from "./bags.js";
import { keeping } from "./keeping.js";
import { settings } from "./settings.js";
import { team } from "./team.js";

const TABS = {
  settings: { title: "Settings", draw: settings },
  bags: { title: "Bags", draw: bags },
  team: { title: "Team", draw: team },
  backup: { title: "Keep or delete", draw: keeping },
};

export function manageView(context) {
  const addFiles = h(
    "a.button",
    { href: href({ session: context.session.id, view: "import" }) },
    "Add files",
  );
  context.show(tabbedPage(context, "Manage", TABS, addFiles));
}
