// How an owner gets back in: a browser that stays signed in, or a link of their own.

import { account } from "../account.js";
import { fill, h } from "../dom.js";
import { actionButton, actionForm, outcomeLine } from "../forms.js";
import { isKept, keepSignedIn } from "../owner.js";
import { card, note } from "../widgets.js";
import { linkList } from "./links.js";

export async function ownersCard(context) {
  const warning = note("It is shown only now, and can do everything. Keep it like a password.");
  const { elements, issue, refresh } = linkList(context, null, warning);
  const [browser, outcome] = [h("div.row"), outcomeLine()];
  const kept = h("p", {}, "This browser stays signed in until you sign out.");
  const keep = async () => {
    await keepSignedIn(context);
    fill(browser, kept);
    await refresh();
  };
  const offer = [
    h("p", {}, "Closing this tab signs you out."),
    actionButton("Stay signed in here", outcome, keep),
  ];
  fill(browser, (await isKept()) ? kept : [offer, outcome]);

  const name = h("input", { value: account.lastName, required: true, maxlength: 200, autocomplete: "off" });
  const form = actionForm(h("label", {}, "Owner's name", name), "Make an owner's link", () =>
    issue(name.value.trim()),
  );
  form.classList.add("inline");
  return card(
    "Signing in again",
    browser,
    note("An owner's link signs you in from any browser, also after you have signed out."),
    form,
    elements,
  );
}
