// The buttons above a bag. On a narrow desk they fold into a menu, and their keys work all the same.

import { h } from "../dom.js";

export function toolbar(...tools) {
  const toggle = h("button.unfold", { "aria-expanded": "false" }, "Tools");
  const onclick = ({ target }) => {
    if (!target.closest("select")) toggle.ariaExpanded = target === toggle && toggle.ariaExpanded === "false";
  };
  return h("div.desk-tools", { onclick }, toggle, h("div", {}, tools));
}
