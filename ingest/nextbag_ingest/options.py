"""What a user can say about an input that the reader cannot tell by itself."""

import codecs
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

from nextbag_ingest.errors import Option, ReadError


@dataclass(slots=True)
class ReadOptions:
    """Every front end offers these under their own names."""

    bag_column: str | None = None
    label_column: str | None = None
    group_column: str | None = None
    text_column: Sequence[str] = ()
    meta_columns: Sequence[str] = ()
    feature_columns: Sequence[str] = ()
    sheet: str | None = None
    encoding: str | None = None
    pattern: str | None = None
    bag_per_folder: bool = False
    labels: str | PathLike[str] | None = None
    labels_by_prefix: bool = False
    labels_from_folders: bool = False
    classes: Sequence[str] = ()
    positive: str | None = None
    relabel: Mapping[str, str | None] = field(default_factory=dict)
    """What some labels mean: another label, or with None or "", no label."""
    multi_label: bool = False
    media: str | PathLike[str] | None = None
    featurizer: str | Mapping[str, Any] | None = None
    """A featurizer's name, or the record that a session keeps of it."""
    weights: str | None = None
    split: str | None = None
    session_meta: Sequence[str] = ()
    """No user's option: the keys that a session's bags have as metadata, which so stay metadata."""

    def __post_init__(self) -> None:
        """From Python come numbers for names, and one string for a list."""
        for name in ("bag_column", "label_column", "group_column", "positive"):
            if (value := getattr(self, name)) is not None:
                setattr(self, name, str(value))
        for name in ("text_column", "meta_columns", "feature_columns", "classes"):
            if isinstance(values := getattr(self, name), str | int):
                values = map(str.strip, str(values).split(",")) if name == "classes" else [values]
            setattr(self, name, () if values is None else tuple(map(str, values)))
        self.relabel = {
            str(old): "" if new is None else str(new) for old, new in (self.relabel or {}).items()
        }

    @property
    def codec(self) -> str:
        """The name under which Python decodes the input's text. UTF-8 may start with a byte order mark."""
        try:
            name = codecs.lookup(self.encoding or "utf-8").name
        except LookupError:
            raise ReadError(Option("encoding", self.encoding), " names no known encoding") from None
        return "utf-8-sig" if name == "utf-8" else name
