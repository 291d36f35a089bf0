// A setting is `{ path, element, saved, read() }`. Its path is such as ["stopping", "recall"].

import { h } from "../dom.js";
import { actionForm, labeled, select } from "../forms.js";

/** Hides the noise of binary fractions, which would show 0.07 as 7.000000000000001%. */
const rounded = (number) => Number(number.toPrecision(12));

const valueAt = (session, path) =>
  path.reduce((inside, name) => (Object.hasOwn(inside, name) ? inside[name] : null), session);

export function settingKinds(session) {
  const setting = (path, title, hint, control, read) => ({
    path,
    element: labeled(title, control, hint),
    read,
    saved: read(),
  });
  return {
    choice(path, title, options, hint) {
      const control = select(Object.entries(options), valueAt(session, path));
      return setting(path, title, hint, control, () => control.value);
    },

    /** `unit` is how much of the setting one of the shown number is. An empty field is null. */
    number(path, title, { unit = 1, isWhole = true, ...limits }, hint) {
      const value = valueAt(session, path);
      const shown = value === null ? "" : rounded(value / unit);
      const step = isWhole && unit === 1 ? 1 : "any";
      const control = h("input", { type: "number", value: shown, step, ...limits });
      const read = () => (isWhole ? Math.round : rounded)(control.valueAsNumber * unit);
      return setting(path, title, hint, control, () => (control.value ? read() : null));
    },

    text(path, title, { tag = "input", ...attributes }, hint) {
      const control = Object.assign(h(tag, attributes), { value: valueAt(session, path) ?? "" });
      return setting(path, title, hint, control, () => control.value.trim() || null);
    },
  };
}

/** The service replaces a nested setting whole, and gives what is left out its default. */
function changesOf(session, changed) {
  const changes = {};
  for (const { path, read } of changed) {
    const [name, part] = path;
    const parts = Object.entries({ ...(changes[name] ?? session[name]), [part]: read() });
    changes[name] = part ? Object.fromEntries(parts.filter(([, value]) => value !== null)) : read();
  }
  return changes;
}

/** Sends only what was changed here, so that it undoes nobody else's change. */
export function settingsForm({ api }, offered, onSaved) {
  const settings = offered.filter(Boolean);
  const fields = h(
    "div.fields",
    { oninput: () => form.outcome.replaceChildren() },
    settings.map(({ element }) => element),
  );
  const form = actionForm(fields, "Save", async () => {
    const changed = settings.filter(({ read, saved }) => read() !== saved);
    const body = changesOf(await api.get(""), changed);
    // The options on the screen are those of the model before.
    if (body.model) delete body.model_options;
    await api.call("PATCH", "", { body });
    for (const setting of changed) setting.saved = setting.read();
    onSaved?.(body);
    return "Saved.";
  });
  return form;
}
