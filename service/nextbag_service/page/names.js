// Annotators' names. Two people under one name would be handed the same bags and overwrite each other.

import { account } from "./account.js";
import { h } from "./dom.js";
import { actionButton, actionForm } from "./forms.js";

const LATEST_ANSWERS = 500;

const folded = (name) => name.normalize("NFKC").toUpperCase().replace(/\s+/g, " ");

/** The session's spelling of a name that it knows already. An owner's own names count if `isForAnother`. */
async function knownAs({ service, session }, name, isForAnother) {
  const api = service.session(session.id);
  const [exact, latest, leases, tokens] = await Promise.all([
    api.get("/answers", { annotator: name, limit: 1 }),
    api.get("/answers", { order: "newest", limit: LATEST_ANSWERS }),
    api.all("/leases", "leases"),
    service.all("/tokens", "tokens"),
  ]);
  const names = [
    ...[...exact.answers, ...latest.answers, ...leases].map(({ annotator }) => annotator),
    ...tokens
      .filter((token) => token.session === session.id || (isForAnother && token.role === "admin"))
      .map((token) => token.name),
    ...(isForAnother ? [account.name, account.lastName] : []),
  ];
  return names.find((each) => each && folded(each) === folded(name));
}

/** A name that the session knows must be confirmed, unless it is `own`. A second click or Enter does not do. */
export function nameForm(context, { title, action, own, suggestion = own, isForAnother, onName }) {
  const input = h("input", {
    value: suggestion,
    required: true,
    maxlength: 200,
    pattern: ".*\\S.*",
    autocomplete: "off",
    autofocus: true,
    oninput: () => form.outcome.replaceChildren(),
  });
  const accept = async (name) => {
    await onName(name);
    input.value = "";
  };
  const warning = (known) =>
    h(
      "span.warning",
      {},
      `“${known}” is already in this session. Two people under one name share their bags and overwrite each other's answers.`,
      actionButton("It is the same person", form.outcome, () => accept(known)),
    );
  const form = actionForm(h("label", {}, title, input), action, async () => {
    // Composed and decomposed accents look the same, and must not make one person two.
    const name = input.value.trim().normalize();
    const known = name !== own && (await knownAs(context, name, isForAnother));
    return known ? warning(known) : accept(name);
  });
  form.classList.add("inline");
  return form;
}
