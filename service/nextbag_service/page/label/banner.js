// The line above the bag: an audit's count, and its end.

import { fill, h } from "../dom.js";
import { auditText } from "../format.js";
import { href } from "../route.js";
import { isAudited } from "./guess.js";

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
    fill(this.element, this.#content());
  }

  #content() {
    const { audit, id } = this.#session;
    if (this.#bag && isAudited(this.#bag)) {
      this.#wasAuditing = true;
      return h("span", {}, h("strong", {}, "Audit"), audit && ` · ${auditText(audit)}`);
    }
    if (!(audit && this.#wasAuditing)) return null;
    const onclick = () => {
      this.#wasAuditing = false;
      this.update({});
    };
    return [
      h("span", {}, h("strong", {}, "Your part of the audit is done"), ` · ${auditText(audit)}`),
      this.#isAdmin &&
        h("a.button.quiet", { href: href({ session: id, view: "progress" }) }, "See its figures"),
      h("button.quiet", { onclick }, "Close"),
    ];
  }
}
