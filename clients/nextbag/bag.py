"""The unit that users label."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import ArrayLike

from nextbag.errors import InputError

Label = str | int | bool | Sequence[str]
"""A class name; 0/1, -1/1 or a bool where there is a positive class; a list in a multi-label session."""

Marks = Iterable[int | Mapping[str, Any]]
"""Each is an instance's index, or as in the API: `{"instance": 3, "label": []}` says that this is not it."""


@dataclass(frozen=True, slots=True)
class Media:
    """What an annotator looks at or listens to: a picture, an audio clip or UTF-8 text."""

    content_type: str
    data: bytes

    def __post_init__(self) -> None:
        if not isinstance(self.data, bytes | bytearray | memoryview):
            raise InputError(f"Media holds a file's bytes, not {type(self.data).__name__}.")


@dataclass(frozen=True, slots=True)
class Bag:
    """One bag, with a row of `instances` for each region, patch or sentence.

    `instance_meta` has one entry for each instance. The labeling page draws these keys: `box`
    ([left, top, right, bottom]) and `outline` ([[x, y], ...]), as fractions of the picture; `span`
    ([start, end), in code points); `window` ([start, end], in seconds); `coords` ([x, y] on a slide).
    """

    bag_id: str
    instances: ArrayLike
    label: Label | None = None
    group: str | None = None
    meta: Mapping[str, Any] = field(default_factory=dict)
    instance_meta: Sequence[Mapping[str, Any]] | None = None
    media: Media | None = None


def is_missing(value: Any) -> bool:
    """A data frame's empty cell is NaN, NaT or NA, none of which equals itself."""
    return value is None or str(value == value) != "True"


def id_text(value: Any) -> str:
    """A bag's id or group as the service knows it. Arrays and data frames hold numbers, paths and bytes."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    with contextlib.suppress(UnicodeError):
        text = (value if isinstance(value, bytes) else str(value).encode()).decode()
        if not is_missing(value):
            return text
    raise InputError(f"{value!r} cannot be an id: it is missing, or not valid text.")
