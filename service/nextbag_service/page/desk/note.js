// The note that goes with an answer. Its field takes no room until it is wanted.

import { h } from "../dom.js";
import { keyButton } from "../keys.js";

const LONGEST_NOTE = 4000;

export class Note {
  button = keyButton("Note", "n", () => this.#open());
  field;
  #standing = "";

  constructor(onChange) {
    const onkeydown = (event) => {
      if (event.isComposing || event.shiftKey || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      this.field.blur();
    };
    this.field = h("textarea.note-field", {
      rows: 1,
      maxlength: LONGEST_NOTE,
      hidden: true,
      "aria-label": "Note",
      placeholder: "A note, saved with your answer. Enter gives the keys back.",
      oninput: onChange,
      onkeydown,
    });
  }

  reset(standing, draft) {
    this.#standing = standing ?? "";
    this.field.value = draft ?? this.#standing;
    this.field.hidden = !this.field.value;
  }

  /** The part of an answer that holds the note, if it was changed. */
  get change() {
    const note = this.field.value.trim();
    return note === this.#standing.trim() ? {} : { note };
  }

  #open() {
    this.field.hidden = false;
    this.field.focus();
  }
}
