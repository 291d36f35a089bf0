"""What the reader of one format hands over: an index of bags, and a way to load them."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from nextbag_ingest import limits
from nextbag_ingest.errors import ReadError

Matrix = NDArray[np.floating[Any]]


class Media(NamedTuple):
    """What an annotator looks at or listens to."""

    content_type: str
    data: bytes | Path | IO[bytes]
    """Bytes, unless it is larger than `MEDIA_BYTES`. An open file is a temporary one."""

    @classmethod
    def of(cls, content_type: str, file: Path | IO[bytes]) -> "Media":
        media = cls(content_type, file)
        if media.size > limits.MEDIA_FILE_BYTES:
            raise ValueError(f"its media would pass the limit of {limits.MEDIA_FILE_BYTES:,} bytes")
        if media.size > limits.MEDIA_BYTES:
            return media
        with file.open("rb") if isinstance(file, Path) else file as opened:
            opened.seek(0)
            return cls(content_type, opened.read())

    @property
    def size(self) -> int:
        if isinstance(self.data, bytes):
            return len(self.data)
        return self.data.stat().st_size if isinstance(self.data, Path) else self.data.seek(0, os.SEEK_END)


@dataclass(slots=True)
class Entry:
    """All that is known of a bag without loading it. `label` is as the input spells it."""

    bag_id: str
    size: int | None = None
    label: str | None = None
    group: str | None = None
    meta: Mapping[str, Any] = field(default_factory=dict)
    length: int = 0
    """Of a record's text. Among duplicates, the longest is kept."""
    file: str | None = None
    """Its file's path in a folder, where that is not its id."""


class Loaded(NamedTuple):
    instances: Matrix
    instance_meta: Sequence[Mapping[str, Any]] | None = None
    media: Media | ReadError | None = None
    """An error says why the bag goes without."""
    checksum: str | None = None
    meta: Mapping[str, Any] = {}
    """What only loading it can tell."""


@dataclass(frozen=True, slots=True)
class Featurizing:
    """Present where features are computed: what can be had of a bag without computing them again."""

    record: Mapping[str, Any]
    checksums: Callable[[Sequence[int]], Iterable[str | ReadError]]
    media: Callable[[Sequence[int]], Iterable[Media | ReadError]]


@dataclass(slots=True)
class Contents:
    format: str
    entries: list[Entry]
    features: int
    load: Callable[[Sequence[int]], Iterable[Loaded | ReadError]]
    """Takes ascending entry numbers. An error in a bag's place leaves that bag out; the rest go on."""
    notes: dict[str, str] = field(default_factory=dict)
    featurizing: Featurizing | None = None
    feature_names: list[str] | None = None
    omits_zeros: bool = False
    """There may then be more features than the file shows."""
    classes: Sequence[str] = ()
    """Where the format itself declares classes of which a bag may have several."""
    check: Callable[[Sequence[int]], Iterable[object]] | None = None
    """Gives an error for just the bags that `load` does, but computes no features. It speeds up a dry run.

    Where `load` finds `meta`, so must this.
    """
    estimate: Callable[[Sequence[int]], tuple[int, int]] | None = None
    """These bags' instances and bytes, where loading even a few bags would take too long."""
    roles: dict[str, str] = field(default_factory=dict)
    """Of each column of its table, or else of its table of labels."""
    unread: dict[str, ReadError] = field(default_factory=dict)
    """A folder's files that might have been bags, by name."""


def feature_type(stored: DTypeLike) -> type[np.float16 | np.float32]:
    return np.float16 if np.dtype(stored).type is np.float16 else np.float32


def as_features(values: NDArray[Any]) -> Matrix:
    """A value too large for float32 becomes infinite, which the caller's check then reports."""
    if values.dtype == np.float32:
        return np.ascontiguousarray(values)
    with np.errstate(over="ignore"):
        return np.ascontiguousarray(values, dtype=feature_type(values.dtype))


def checked_features(values: NDArray[Any], where: str, width: int | None = None) -> Matrix:
    instances = as_features(values)
    if width not in (None, instances.shape[1]):
        raise ReadError(f"{where} has {instances.shape[1]:,} features, where the other files have {width:,}")
    if not np.isfinite(instances).all():
        row, feature = np.argwhere(~np.isfinite(instances))[0]
        raise ReadError(f"{where}, row {row + 1}: feature {feature + 1} is missing or infinite")
    return instances


def check_width(name: str, features: int) -> None:
    if not 0 < features <= limits.FEATURES:
        raise ReadError(f"{name} has {features:,} features; a session takes 1 to {limits.FEATURES:,}")
