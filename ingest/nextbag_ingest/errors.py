"""Why an input cannot be read, in a form that each front end can put in its own words."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

S = TypeVar("S")
T = TypeVar("T")


class Option(NamedTuple):
    """A field of `ReadOptions` that a message points to, and the value that it suggests, if any."""

    name: str
    value: str | None = None


class ReadError(Exception):
    """An input cannot be used as it is. `parts` is the message: runs of text, and the options between."""

    def __init__(self, *parts: str | Option) -> None:
        super().__init__(*parts)
        self.parts = parts

    def __str__(self) -> str:
        return "".join(part if isinstance(part, str) else f"<{part.name}>" for part in self.parts)


def attempt(work: Callable[[S], T], item: S) -> T | ReadError:
    try:
        return work(item)
    except ReadError as error:
        return ReadError(*error.parts)  # without its frames, which may hold a whole file


def attempting(work: Callable[[S], T]) -> Callable[[Iterable[S]], Iterator[T | ReadError]]:
    """For several items, of which one may fail while the rest go on."""
    return lambda items: (attempt(work, item) for item in items)


@contextmanager
def reading(name: object, kind: str) -> Iterator[None]:
    """Name the file when a library fails on it. Parsers raise nearly anything on a damaged file."""
    try:
        yield
    except (ReadError, MemoryError):
        raise
    except UnicodeDecodeError as error:
        encoding = "UTF-8" if error.encoding == "utf-8" else "the given encoding's"
        raise ReadError(
            f"{name} is not {encoding} text. Save it as UTF-8, or name its encoding. "
            "Excel's CSV often needs ",
            Option("encoding", "cp1252"),
            ", and its Unicode Text ",
            Option("encoding", "utf-16"),
            ".",
        ) from None
    except Exception as error:
        reason = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise ReadError(f"{name} cannot be read as {kind}: {reason}") from error
