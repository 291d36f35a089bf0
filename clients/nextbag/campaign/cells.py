"""What a sheet's cells hold, and how that survives a spreadsheet."""

import hashlib
import re
import unicodedata
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal

from nextbag.display import listing
from nextbag.replies import Status

DEFAULT_ANNOTATOR = "offline"
SKIP_WORD = "(skip)"
NONE_WORD = "(none)"
ROW_KEY = re.compile(r"s[0-9a-f]{8}(?P<recipient>[0-9a-f]{6})-(?P<bag>[0-9a-f]{16})")

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_FORMULA = r"\s*[-=+@'].*|[\t\r].*"
_NUMBER_OR_DATE = rf"(?=.*\d)([-\d\s.,/:%$€£()+e]|{_MONTH}|[ap]m)++"
_REWRITTEN = re.compile(f"{_FORMULA}|{_NUMBER_OR_DATE}|true|false", re.IGNORECASE | re.DOTALL)
_KEPT_NUMBER = re.compile(r"0|[1-9][0-9]{0,10}")  # from 12 digits on, Excel saves 1.23457E+11


def digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


def recipient_mark(annotator: str) -> str:
    """Names in a row's key whose lease it is, since someone else may fill it in."""
    return digest(annotator)[:6]


def guarded(text: str) -> str:
    """CSV has no types. An apostrophe keeps a spreadsheet from running text, or making a number of it."""
    return f"'{text}" if _REWRITTEN.fullmatch(text) and not _KEPT_NUMBER.fullmatch(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell == guarded(cell[1:]) else cell


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().casefold()


def could_be(cell: str, bag_id: str) -> bool:
    """Whether saving the sheet may have turned this id into this cell."""

    def bare(text: str) -> str:
        return re.sub("[\\s'\u2019\ufffd]", "", "".join(filter(str.isprintable, folded(text))))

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
