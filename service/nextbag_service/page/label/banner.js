// The line above the bag: an audit's count and its end, or the offer to search while there is no positive.

import { fill, h } from "../dom.js";
import { auditText, isAudited } from "../format.js";
import { keycap } from "../keys.js";
import { href } from "../route.js";

function hasPositive({ positive_class, counts }) {
  return positive_class ? counts.classes[positive_class] > 0 : Object.values(counts.classes).some(Boolean);
}

export class Banner {
  element = h("div.banner", { role: "status" });
  #isAdmin;
  #session;
  #bag;
  #wasAuditing = false;

  constructor({ session, isAdmin }) {
    this.#session = session;
    this.#isAdmin = isAdmin;
  }

  update({ session = this.#session, bag = this.#bag }) {
    this.#session = session;
    this.#bag = bag;
    const next = h("div", {}, this.#content());
    // Written anew, the same words would be read out again.
    if (next.textContent !== this.element.textContent) fill(this.element, [...next.children]);
  }

  #content() {
    const { audit } = this.#session;
    if (this.#bag && isAudited(this.#bag)) {
      this.#wasAuditing = true;
      return h("span", {}, h("strong", {}, "Audit"), audit && ` · ${auditText(audit)}`);
    }
    if (audit && this.#wasAuditing) return this.#auditEnd();
    return this.#bag && !hasPositive(this.#session) && this.#searchOffer();
  }

  #link(view, attributes, ...title) {
    return h("a.button.quiet", { href: href({ session: this.#session.id, view }), ...attributes }, title);
  }

  #auditEnd() {
    const onclick = () => {
      this.#wasAuditing = false;
      this.update({});
    };
    return [
      h(
        "span",
        {},
        h("strong", {}, "Your part of the audit is done"),
        ` · ${auditText(this.#session.audit)}`,
      ),
      this.#isAdmin && this.#link("progress", {}, "See its figures"),
      h("button.quiet", { onclick }, "Close"),
    ];
  }

  #searchOffer() {
    const { positive_class, featurizer, descriptions } = this.#session;
    const canDescribe = this.#isAdmin && featurizer?.split && !Object.keys(descriptions).length;
    return [
      h("span.name", {}, positive_class ? `No “${positive_class}” yet.` : "Nothing found yet."),
      canDescribe && this.#link("manage", {}, "Describe it"),
      this.#link("search", { "aria-keyshortcuts": "f" }, keycap("f"), "Search for one"),
    ];
  }
}
