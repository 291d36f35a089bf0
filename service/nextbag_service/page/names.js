// Annotators' names. Two people under one name would be handed the same bags and overwrite each other.

import { h } from "./dom.js";

async function isTaken(service, session, name) {
  const [tokens, { answers }] = await Promise.all([
    service.all("/tokens", "tokens"),
    service.session(session.id).get("/answers", { annotator: name, limit: 1 }),
  ]);
  return answers.length > 0 || tokens.some((token) => token.session === session.id && token.name === name);
}

/** A name that the session already knows must be sent twice, unless it is `own`. */
export function nameForm({ service, session, title, action, own, suggestion = own, onName }) {
  const input = h("input", {
    value: suggestion,
    required: true,
    maxlength: 200,
    pattern: ".*\\S.*",
    autocomplete: "off",
    autofocus: true,
  });
  const button = h("button.primary", {}, action);
  const problem = h("p.problem", { role: "alert" });
  let confirmed = own;

  async function onsubmit(event) {
    event.preventDefault();
    // Composed and decomposed accents look the same, and must not make one person two.
    const name = input.value.trim().normalize();
    button.disabled = true;
    problem.textContent = "";
    try {
      if (name !== confirmed && (await isTaken(service, session, name))) {
        confirmed = name;
        problem.textContent = `“${name}” is already in this session. Go on only if this is the same person.`;
      } else {
        await onName(name);
        input.value = "";
      }
    } catch (error) {
      problem.textContent = error.message;
    }
    button.disabled = false;
  }

  return h("form", { onsubmit }, h("div.field", {}, h("label", {}, title, input), button), problem);
}
