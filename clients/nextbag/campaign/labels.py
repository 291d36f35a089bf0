"""What a label cell means."""

import re
from typing import Any

from nextbag.campaign.cells import NONE_WORD, SKIP_WORD, folded, unguarded
from nextbag.errors import InputError
from nextbag.replies import Status
from nextbag_ingest.classes import CODES, NAMES, Classes, label_text


def parse_label(cell: str, status: Status) -> dict[str, Any] | None:
    """The answer's `label` or `skip`, or None for a row that stays open."""
    if name := _class_named(cell, status):
        return {"label": [name] if status.multi_label else name}
    word = f"({unguarded(cell).strip('()').casefold()})"
    if word == SKIP_WORD:
        return {"skip": True}
    if status.multi_label and (word == NONE_WORD or cell == "[]"):
        return {"label": []}
    if (text := label_text(unguarded(cell))) is None:
        return None
    if label := _several(cell, status) if status.multi_label else _one(text, status):
        return {"label": label}
    raise InputError(f"{cell!r:.80} is not a label.")


def _class_named(cell: str, status: Status) -> str | None:
    """Tried first, since a class may be called `NA`, `skip` or `a;b`."""
    spellings = (cell, unguarded(cell))
    alike = set(map(folded, spellings))
    exact = [name for name in status.classes if name in spellings]
    named = exact or [name for name in status.classes if folded(name) in alike]
    return named[0] if len(named) == 1 else None


def _one(text: str, status: Status) -> str | None:
    text = {"y": "yes", "n": "no"}.get(text.casefold(), text)
    is_code = any(text.casefold() in pair for pair in (*NAMES, *CODES))
    name = Classes(tuple(status.classes), status.positive_class if is_code else None).resolve(text)
    return name if isinstance(name, str) else None


def _several(cell: str, status: Status) -> list[str] | None:
    for separators in (r'[;|\n]|",\s*"', r"[;|\n,]"):  # a comma may be part of a class's name
        parts = [part.strip("[]\"' ") for part in re.split(separators, unguarded(cell)) if part.strip()]
        found = {_class_named(part, status) for part in parts}
        if None not in found:
            return [name for name in status.classes if name in found]
    return None
