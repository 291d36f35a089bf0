// Links that sign someone in. Each holds a token, which is shown only once and can be revoked.

import { askFirst } from "../dialog.js";
import { fill, h } from "../dom.js";
import { actionButton, outcomeLine } from "../forms.js";
import { nameForm } from "../names.js";
import { load } from "../retry.js";
import { href, IS_LOOPBACK } from "../route.js";
import { note, table, time } from "../widgets.js";

function freshLink({ name, session, token }) {
  const url = new URL(href({ ...(session && { session }), token }), location.origin + location.pathname).href;
  const field = h("input", { value: url, readonly: true, onfocus: () => field.select() });
  const onclick = async ({ currentTarget }) => {
    const copying = navigator.clipboard.writeText(url);
    fill(
      currentTarget,
      await copying.then(
        () => "Copied",
        () => "Not copied",
      ),
    );
  };
  return h(
    "div.field",
    {},
    h("label", {}, `Link for ${name}`, field),
    isSecureContext && h("button", { onclick }, "Copy"),
  );
}

/** The tokens of one session, or with null the admins'. `warning` goes with the links that `issue` makes. */
export function linkList({ service, signal }, sessionId, warning) {
  const made = new Map();
  const [fresh, outcome, issued] = [h("div.stack"), outcomeLine(), h("div.scrolling", { tabindex: -1 })];

  async function revoke({ id, name }) {
    const consequence = "It stops working at once. The answers given with it stay.";
    if (!(await askFirst({ question: `Revoke the link of ${name}?`, consequence, action: "Revoke" }, signal)))
      return;
    await service.call("DELETE", `/tokens/${id}`);
    made.delete(id);
    await refresh();
  }

  const cells = (token) => [
    token.name,
    time(token.created_at),
    actionButton("Revoke", outcome, () => revoke(token), {
      selector: "button.quiet",
      "aria-label": `Revoke ${token.name}`,
    }),
  ];

  async function refresh() {
    fill(fresh, [...made.values()], made.size > 0 && warning);
    const all = await load(() => service.all("/tokens", "tokens"), signal);
    const tokens = all.filter((token) => token.session === sessionId).reverse();
    fill(issued, tokens.length > 0 && table(["Name", "Since", "Link"], tokens.map(cells)));
  }

  async function issue(name) {
    const body = sessionId ? { name, session: sessionId } : { name, role: "admin" };
    const token = await service.call("POST", "/tokens", { body });
    made.set(token.id, freshLink(token));
    refresh();
    made.get(token.id).querySelector("input").focus();
  }

  refresh();
  return { elements: [fresh, outcome, issued], issue, refresh };
}

export function invitations(context) {
  const warning = note(
    "A link is shown only now. Whoever has it labels under that name.",
    IS_LOOPBACK && " This address works only on this computer: others need the service on a shared one.",
  );
  const { elements, issue } = linkList(context, context.session.id, warning);
  return [
    h("p", {}, "An annotator can label and search this session, and nothing else."),
    nameForm(context, {
      title: "Annotator's name",
      action: "Make a link",
      isForAnother: true,
      onName: issue,
    }),
    elements,
  ];
}
