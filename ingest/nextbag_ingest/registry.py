"""Things that are found by name: Nextbag's own, and those that other packages add by entry points."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from typing import Generic, Protocol, TypeVar

from nextbag_ingest.errors import ReadError


class Named(Protocol):
    @property
    def name(self) -> str: ...


T = TypeVar("T", bound=Named)


class Registry(Generic[T]):
    """Ours come first and keep their names, so installing a package changes no input's bags."""

    def __init__(self, group: str, kind: type[T], built_in: Iterable[T]) -> None:
        self.built_in = tuple(built_in)
        self._group = group
        self._kind = kind

    def __iter__(self) -> Iterator[T]:
        yield from self.built_in
        yield from self._plug_ins

    def get(self, name: object) -> T | None:
        return next((each for each in self if each.name == name), None)

    @cached_property
    def _plug_ins(self) -> list[T]:
        return [self._load(point) for point in sorted(entry_points(group=self._group), key=lambda p: p.value)]

    def _load(self, point: EntryPoint) -> T:
        try:
            loaded = point.load()
            if not isinstance(loaded, self._kind):
                raise TypeError(f"it is no {self._kind.__name__}")
        except Exception as error:
            raise ReadError(
                f"The plug-in {point.value} in {self._group} cannot be loaded: {error}. Mend or uninstall it."
            ) from error
        return loaded
