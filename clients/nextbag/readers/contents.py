"""What the reader of one format hands over: an index of bags, and a way to load them."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from nextbag.bag import Media
from nextbag.errors import InputError
from nextbag.featurizers import Matrix as Matrix
from nextbag_schemas import limits


@dataclass(slots=True)
class Entry:
    """All that is known of a bag without loading it. `label` is as the input spells it."""

    bag_id: str
    size: int | None = None
    label: str | None = None
    group: str | None = None
    meta: Mapping[str, Any] = field(default_factory=dict)


class Loaded(NamedTuple):
    instances: Matrix
    instance_meta: Sequence[Mapping[str, Any]] | None = None
    media: Media | None = None
    checksum: str | None = None


@dataclass(frozen=True, slots=True)
class Featurizing:
    """Present where features are computed: what can be had of a bag without computing them again."""

    record: Mapping[str, Any]
    checksums: Callable[[Sequence[int]], Iterable[str]]
    media: Callable[[Sequence[int]], Iterable[Media]]


@dataclass(slots=True)
class Contents:
    format: str
    entries: list[Entry]
    features: int
    load: Callable[[Sequence[int]], Iterable[Loaded | InputError]]
    """Takes ascending entry numbers. An error in a bag's place leaves that bag out; the rest go on."""
    notes: dict[str, str] = field(default_factory=dict)
    featurizing: Featurizing | None = None
    feature_names: list[str] | None = None
    sparse: bool = False
    """The format leaves out zeros, so there may be more features than the file shows."""


def feature_type(stored: DTypeLike) -> type[np.float16 | np.float32]:
    return np.float16 if np.dtype(stored).type is np.float16 else np.float32


def as_features(values: NDArray[Any]) -> Matrix:
    """A value too large for float32 becomes infinite, which the caller's check then reports."""
    with np.errstate(over="ignore"):
        return np.ascontiguousarray(values, dtype=feature_type(values.dtype))


def checked_features(values: NDArray[Any], where: str) -> Matrix:
    instances = as_features(values)
    if not np.isfinite(instances).all():
        row, feature = np.argwhere(~np.isfinite(instances))[0]
        raise InputError(f"{where}, row {row + 1}: feature {feature + 1} is missing or infinite")
    return instances


def check_width(name: str, features: int) -> None:
    if not 0 < features <= limits.FEATURES:
        raise InputError(f"{name} has {features:,} features; a session takes 1 to {limits.FEATURES:,}")


def tidy(text: str) -> str:
    """One spelling for ids and labels: macOS stores accents apart from their letters."""
    return unicodedata.normalize("NFC", text.strip())


def listing(names: Iterable[object], limit: int = 6) -> str:
    shown = [str(name) for name in names]
    if len(shown) <= limit:
        return ", ".join(shown)
    return f"{', '.join(shown[: limit - 1])}, ... {shown[-1]} ({len(shown):,} in all)"


@contextmanager
def reading(name: object, kind: str) -> Iterator[None]:
    """Name the file when a library fails on it. Parsers raise nearly anything on a damaged file."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text. Save it as UTF-8 (in Excel: CSV UTF-8).") from None
    except Exception as error:
        reason = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise InputError(f"{name} cannot be read as {kind}: {reason}") from error
