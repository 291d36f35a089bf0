"""Labels as users write them, and as class indices."""

import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

from marshmallow import ValidationError

from nextbag_schemas import limits

_POSITIVE_NAMES = {"positive", "yes", "true", "1"}
_POSITIVE_CODES = {"1", "+1", "true"}
_NEGATIVE_CODES = {"0", "-1", "false"}


def as_class_name(value: Any) -> str:
    """1, 1.0 and "1" are one class: which of them a table holds is an accident of its format."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, str | int):
        return str(value)
    raise ValidationError(f"A class is a name or a whole number, not {reprlib.repr(value)}.")


def conventional_positive(classes: Sequence[str]) -> str | None:
    named = [name for name in classes if name.lower() in _POSITIVE_NAMES]
    return named[0] if len(classes) == 2 and len(named) == 1 else None


class Classes:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.names: list[str] = settings["classes"]
        self.multi_label: bool = settings["multi_label"]
        self.positive: int | None = self.names.index(name) if (name := settings["positive_class"]) else None

    def index(self, value: Any) -> int:
        name = as_class_name(value)
        if name in self.names:
            return self.names.index(name)
        if self.positive is not None and name.lower() in _POSITIVE_CODES | _NEGATIVE_CODES:
            return self.positive if name.lower() in _POSITIVE_CODES else 1 - self.positive
        raise ValidationError(f"Unknown class {name[:200]!r}; this session has {self.names!r:.1000}.")

    def parse(self, label: Any) -> tuple[int, ...]:
        if not isinstance(label, list):
            return (self.index(label),)
        if not self.multi_label:
            raise ValidationError("A list of classes needs a session made with multi_label.")
        if len(label) > limits.CLASSES:
            raise ValidationError(f"Lists {len(label):,} classes; the limit is {limits.CLASSES}.")
        return tuple(sorted({self.index(value) for value in label}))

    def show(self, label: Sequence[int] | None) -> str | list[str] | None:
        if label is None:
            return None
        names = [self.names[index] for index in label]
        return names if self.multi_label or not names else names[0]
