"""The unit that users label."""

import contextlib
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from numpy.typing import ArrayLike

from nextbag.errors import InputError

Label = str | int | bool | Sequence[str]
"""A class name; 0/1, -1/1 or a bool where there is a positive class; a list in a multi-label session."""

Marks = Iterable[int | Mapping[str, Any]]
"""Each is an instance's index, or as in the API: `{"instance": 3, "label": []}` says that this is not it."""


@dataclass(frozen=True, slots=True)
class Media:
    """What an annotator looks at or listens to: a picture, a recording or UTF-8 text."""

    content_type: str
    data: bytes | Path | IO[bytes]
    """A `Path` or an open file is never read whole."""

    def __post_init__(self) -> None:
        if not (
            isinstance(self.data, bytes | bytearray | memoryview | Path) or hasattr(self.data, "readinto")
        ):
            raise InputError(f"Media holds a Path, an open file or bytes, not {type(self.data).__name__}.")

    @contextlib.contextmanager
    def _opened(self) -> Iterator[IO[bytes]]:
        try:
            if isinstance(self.data, Path):
                with self.data.open("rb") as file:
                    yield file
            elif isinstance(self.data, bytes | bytearray | memoryview):
                yield io.BytesIO(self.data)
            else:
                yield self.data
        except OSError as error:
            raise InputError(f"Cannot read {error.filename or 'the media'}: {error.strerror}.") from error

    @property
    def size(self) -> int:
        with self._opened() as file:
            return file.seek(0, io.SEEK_END)

    def read(self) -> bytes:
        with self._opened() as file:
            file.seek(0)
            return file.read()

    def blocks(self, size: int) -> Iterator[bytes]:
        with self._opened() as file:
            file.seek(0)
            yield from iter(lambda: file.read(size), b"")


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
