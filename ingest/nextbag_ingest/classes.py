"""From labels as an input spells them to the classes of a session."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from nextbag_ingest.errors import Option, ReadError
from nextbag_ingest.negatives import says_no_answer, unclear_label
from nextbag_ingest.text import listing, tidy

DEFAULT_CLASSES = ("negative", "positive")
CODES = (("0", "1"), ("-1", "1"), ("false", "true"))
"""Negative and positive spellings that are no names of their own: they become the default classes."""
NAMES = (DEFAULT_CLASSES, ("no", "yes"), ("neg", "pos"))
UNLABELED = frozenset({"", "?", "-", "na", "n/a", "#n/a", "nan", "null", "<na>", "unlabeled", "unlabelled"})
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")
_SEPARATOR = re.compile(r"[;|]")
_CHOICES = re.compile(r'\{\s*"choices"\s*:\s*(\[.*\])\s*\}')
_LIST_OF_ONE = re.compile(r"""\[(?:"([^"\\]*)"|'([^'\\]*)')?\]""")


def label_text(text: str) -> str | None:
    """None for the ways in which people leave a label out. `+1`, `1.0` and `1.00e+00` are `1`."""
    text = tidy(text)
    if whole := re.fullmatch(r"\+?(-?\d+)(\.0*(e\+00)?|e\+00)?", unicodedata.normalize("NFKC", text).lower()):
        return whole[1]
    return None if text.casefold() in UNLABELED else text


@dataclass(frozen=True, slots=True)
class Classes:
    names: tuple[str, ...]
    positive: str | None = None
    multi_label: bool = False

    @classmethod
    def of(
        cls, labels: Collection[str], given: Sequence[str], positive: str | None, multi_label: bool
    ) -> "Classes":
        """The classes that a new session needs for these labels."""
        if broken := next(filter(_SPREADSHEET_ERROR.fullmatch, labels), None):
            raise ReadError(f"The label {broken!r} is a spreadsheet's error. Mend its formula, or clear it.")
        if multi_label:
            if positive is not None:
                raise ReadError(
                    Option("positive"),
                    " does not go with ",
                    Option("multi_label"),
                    ": every class is modelled alike",
                )
            found = _distinct(name for label in labels for name in _parts(label))
            return cls(tuple(given) or found, None, True)
        names = tuple(given) or _unambiguous(_distinct(labels))
        keys = {name.casefold() for name in names}
        if not given:
            # One class may have no label yet, but its name follows from the other's.
            for pair in (*NAMES, *CODES):
                if keys <= set(pair) and (positive is None or positive.casefold() in pair):
                    if pair in CODES and (positive is None or positive.casefold() == pair[1]):
                        return cls(DEFAULT_CLASSES, DEFAULT_CLASSES[1])
                    names, keys = tuple(_find(key, names) or key for key in pair), set(pair)
                    break
        if positive is None:
            conventional = [pair[1] for pair in (*NAMES, *CODES) if keys == set(pair)]
            return cls(names, _find(conventional[0], names) if conventional else None)
        chosen = _find(positive, names)
        if chosen is None and (given or len(names) > 1):
            raise ReadError(Option("positive", positive), f" is not one of the classes: {listing(names, 12)}")
        chosen = chosen or positive
        others = [name for name in names if name != chosen]
        return cls((others[0] if len(others) == 1 else f"not {chosen}", chosen), chosen)

    def resolve(self, label: str, positive: str | None = None) -> str | tuple[str, ...] | None:
        """The class that a label means, or None. `positive` is the input's word for the positive class."""
        if self.multi_label:
            found = [_find(part, self.names) for part in _parts(label)]
            return None if None in found else tuple(name for name in self.names if name in found)
        if (name := _find(label, self.names)) or self.positive is None:
            return name
        negative = next(name for name in self.names if name != self.positive)
        if positive is not None:
            return self.positive if label.casefold() == positive.casefold() else negative
        # Digits that name classes are no codes: with classes 1 and 2, a 0 is a mistake.
        if not any(name.lstrip("-").isdigit() for name in self.names):
            for pair in (*NAMES, *CODES):
                if label.casefold() in pair:
                    return self.positive if label.casefold() == pair[1] else negative
        return negative if negative == f"not {self.positive}" else None


def unwrapped(label: str, multi_label: bool) -> str | None:
    """Labeling tools write one label as a list of one, and Label Studio wraps several in `choices`."""
    if wrapped := _CHOICES.fullmatch(label):
        label = wrapped[1]
    if not multi_label and (single := _LIST_OF_ONE.fullmatch(label)):
        return label_text(single[1] or single[2] or "")
    return label


def _parts(label: str) -> list[str]:
    parts = (label_text(part.strip("[]\"' ")) for part in re.split(r"[;|,]", label))
    return [part for part in parts if part is not None]


def _find(name: str, names: Iterable[str]) -> str | None:
    alike = [other for other in names if tidy(other).casefold() == name.casefold()]
    return name if name in alike else next(iter(alike), None)


def _distinct(labels: Iterable[str]) -> tuple[str, ...]:
    """Labels that differ only in case are one class, under its first spelling."""
    spellings: dict[str, str] = {}
    for label in labels:
        spellings.setdefault(label.casefold(), label)
    return tuple(spellings[key] for key in sorted(spellings))


def _unambiguous(names: tuple[str, ...]) -> tuple[str, ...]:
    if set(names) == {"-1", "0", "1"}:
        raise ReadError(
            "The labels are -1, 0 and 1, so -1 may be a class or may mean unlabeled. Give ",
            Option("relabel", "-1="),
            " or ",
            Option("classes", "-1,0,1"),
            ".",
        )
    known = set(names)
    spellings: dict[str, str] = {}
    for name in names:
        other = spellings.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip(".,"), name)
        if other != name:
            raise ReadError(
                f"The labels {other!r} and {name!r} look alike. Fix one, or list both in ",
                Option("classes"),
                ".",
            )
        if name.startswith("[") and says_no_answer(name):
            raise unclear_label(name, "may mean that there is no label")
        joins_classes = "," in name and not known.isdisjoint(_parts(name))
        if _SEPARATOR.search(name) or name.startswith("[") or joins_classes:
            raise ReadError(
                f"The label {name!r} looks like several. Give ",
                Option("multi_label"),
                ", or list it in ",
                Option("classes"),
                ".",
            )
    return names
