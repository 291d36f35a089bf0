// Invitation links. Each holds a token that can only label one session, under one name.

import { fill, h } from "../dom.js";
import { moment } from "../format.js";
import { singleClick } from "../keys.js";
import { nameForm } from "../names.js";
import { href } from "../route.js";
import { command, note, openDialog, table } from "../widgets.js";

const IS_LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);

function invitation({ name, session, token }) {
  const url = new URL(href({ session, token }), location.origin + location.pathname).href;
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
  return [
    h(
      "div.field",
      {},
      h("label", {}, `Link for ${name}`, field),
      isSecureContext && h("button", { onclick }, "Copy"),
    ),
    note("It is shown only now. Whoever has it labels under this name."),
    IS_LOOPBACK &&
      note(
        "This address works only on this computer. For others, run ",
        command("nextbag serve --host 0.0.0.0"),
        " and open this page at an address they can reach.",
      ),
  ];
}

export function invite({ service, signal }, session) {
  const { body } = openDialog(`Invite to ${session.id}`, signal);
  const [fresh, issued] = [h("div.stack"), h("div")];
  const showProblem = (error) => issued.append(h("p.problem", { role: "alert" }, error.message));

  async function revoke(token) {
    await service.call("DELETE", `/tokens/${token.id}`);
    fill(fresh);
    await list();
  }

  function cells(token) {
    const onclick = singleClick(() => revoke(token).catch(showProblem));
    return [
      token.name,
      moment(token.created_at),
      h("button.quiet", { "aria-label": `Revoke ${token.name}`, onclick }, "Revoke"),
    ];
  }

  async function list() {
    const tokens = (await service.all("/tokens", "tokens")).filter((token) => token.session === session.id);
    fill(issued, tokens.length > 0 && table(["Invited", "Since", "Link"], tokens.map(cells)));
  }

  async function onName(name) {
    fill(fresh, invitation(await service.call("POST", "/tokens", { body: { name, session: session.id } })));
    fresh.querySelector("input").focus();
    await list();
  }

  const form = nameForm({ service, session, title: "Annotator's name", action: "Make a link", onName });
  fill(body, h("p", {}, "An annotator sees only the labeling view of this session."), form, fresh, issued);
  form.querySelector("input").focus();
  list().catch(showProblem);
}
