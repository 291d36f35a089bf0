// Controls that ask the service for something, and say beside them how it went.

import { ApiError } from "./api.js";
import { fill, h } from "./dom.js";
import { note } from "./widgets.js";

export const outcomeLine = () => h("p.outcome", { role: "status" });

/** Shows in `outcome` what the work resolves to, or why the service refused. Meanwhile the control rests. */
export async function attempt(control, outcome, work) {
  if (control.ariaDisabled === "true") return;
  control.ariaDisabled = true;
  fill(outcome);
  try {
    fill(outcome, await work());
  } catch (error) {
    if (!(error instanceof ApiError) || error.isSignedOut) throw error;
    fill(outcome, h("span.problem", {}, error.message));
  } finally {
    control.ariaDisabled = null;
  }
  if (outcome.hasChildNodes()) outcome.scrollIntoView({ block: "nearest" });
}

export function actionButton(title, outcome, work, { selector = "button", ...attributes } = {}) {
  const onclick = ({ currentTarget }) => attempt(currentTarget, outcome, work);
  return h(selector, { type: "button", onclick, ...attributes }, title);
}

/** The form that comes back has its `outcome` line. */
export function actionForm(content, action, work) {
  const [button, outcome] = [h("button.primary", {}, action), outcomeLine()];
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(button, outcome, work);
  };
  return Object.assign(h("form", { onsubmit }, content, button, outcome), { outcome });
}

export const labeled = (title, control, hint) =>
  h("div.labeled", {}, h("label", {}, title, control), hint && note(hint));

export const checkbox = (title, attributes) =>
  h("label.check", {}, h("input", { type: "checkbox", ...attributes }), title);

let radioGroups = 0;

/** `options` maps each value to its text. */
export function radios(title, options, chosen, onchange) {
  const name = `choice-${++radioGroups}`;
  const choices = Object.entries(options).map(([value, text]) =>
    checkbox(text, { type: "radio", name, value, checked: value === chosen }),
  );
  const element = h("fieldset", { onchange }, h("legend", {}, title), choices);
  return {
    element,
    get value() {
      return element.querySelector(":checked").value;
    },
  };
}

/** `options` are pairs of a value and its text. */
export const select = (options, chosen, attributes = {}) =>
  h(
    "select",
    attributes,
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );

export const selectName = (names, chosen, attributes) =>
  select(
    names.map((name) => [name, name]),
    chosen,
    attributes,
  );

/** A button that opens the browser's file chooser. */
export function fileButton(title, attributes, onFiles, selector = "button") {
  const onchange = () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) onFiles(files);
  };
  const input = h("input", { type: "file", hidden: true, "aria-label": title, onchange, ...attributes });
  return [h(selector, { type: "button", onclick: () => input.click() }, title), input];
}

export const sessionIdInput = (value) =>
  h("input", {
    value,
    required: true,
    maxlength: 128,
    pattern: "[A-Za-z0-9][A-Za-z0-9._\\-]*",
    title: "Letters, digits, dots, dashes and underscores, with no space.",
    autocomplete: "off",
  });
