"""The unit that users label."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import ArrayLike

Label = str | int | bool | Sequence[str]
"""A class name; 0/1, -1/1 or a bool where there is a positive class; a list in a multi-label session."""


@dataclass(frozen=True, slots=True)
class Media:
    """What an annotator looks at or listens to: a picture, an audio clip or UTF-8 text."""

    content_type: str
    data: bytes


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
