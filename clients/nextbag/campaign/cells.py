"""What a sheet's cells hold, and how that survives a spreadsheet."""

import re
import unicodedata
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal
from typing import Any

from nextbag.errors import InputError
from nextbag.readers.classes import CODES, NAMES, Classes, label_text
from nextbag.readers.contents import listing
from nextbag.readers.files import checksum
from nextbag.replies import Status

DEFAULT_ANNOTATOR = "offline"
SKIP_WORD = "(skip)"
NONE_WORD = "(none)"
ROW_KEY = re.compile(r"s[0-9a-f]{8}(?P<holder>[0-9a-f]{6})-(?P<bag>[0-9a-f]{16})")

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_FORMULA = r"\s*[-=+@'].*|[\t\r].*"
_NUMBER_OR_DATE = rf"(?=.*\d)([-\d\s.,/:%$€£()+e]|{_MONTH}|[ap]m)++"
_REWRITTEN = re.compile(f"{_FORMULA}|{_NUMBER_OR_DATE}|true|false", re.IGNORECASE | re.DOTALL)
_KEPT_NUMBER = re.compile(r"0|[1-9][0-9]{0,10}")  # from 12 digits on, Excel saves 1.23457E+11


def digest(*texts: str) -> str:
    return checksum("\0".join(texts).encode())


def holder_mark(annotator: str) -> str:
    """Names in a row's key whose lease it is, since someone else may fill it in."""
    return digest(annotator)[:6]


def guarded(text: str) -> str:
    """CSV has no types. An apostrophe keeps a spreadsheet from running text, or making a number of it."""
    return f"'{text}" if _REWRITTEN.fullmatch(text) and not _KEPT_NUMBER.fullmatch(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell == guarded(cell[1:]) else cell


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().casefold()


def could_be(cell: str, bag_id: str) -> bool:
    """Whether saving the sheet may have turned this id into this cell."""

    def bare(text: str) -> str:
        return re.sub("[\\s'\u2019\ufffd]", "", "".join(filter(str.isprintable, _folded(text))))

    cell, bag_id = bare(cell), bare(bag_id)
    if cell == bag_id:
        return True
    try:
        saved, written = Decimal(cell.replace(",", ".")), Decimal(bag_id)
        # A long number is saved with an exponent, or with zeros after its 15th digit.
        digits = len(saved.as_tuple().digits) if "e+" in cell else 15
        return saved in (
            written,
            *(Context(digits, way).plus(written) for way in (ROUND_HALF_UP, ROUND_DOWN)),
        )
    except ArithmeticError:
        return False


def choices(status: Status) -> list[str]:
    return [*status.classes, *([NONE_WORD] if status.multi_label else []), SKIP_WORD]


def how_to_answer(status: Status) -> str:
    several = " Separate several classes with semicolons." if status.multi_label else ""
    return f"A label is one of: {listing(choices(status), 12)}.{several}"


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
    folded = set(map(_folded, spellings))
    exact = [name for name in status.classes if name in spellings]
    named = exact or [name for name in status.classes if _folded(name) in folded]
    return named[0] if len(named) == 1 else None


def _one(text: str, status: Status) -> str | None:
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
