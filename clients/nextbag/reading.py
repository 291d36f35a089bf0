"""Files as the SDK's bags and errors. `nextbag_ingest` does the work, and is loaded only when needed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from typing import TYPE_CHECKING, Any

from nextbag.bag import Bag, Media
from nextbag.errors import InputError
from nextbag.extras import needs_full_install

if TYPE_CHECKING:
    import nextbag_ingest


@contextmanager
def using_ingest() -> Iterator[None]:
    """Within this, `nextbag_ingest` can be imported, and its errors become the SDK's."""
    with needs_full_install("Reading files"):
        from nextbag_ingest import ReadError

    try:
        yield
    except ReadError as error:
        raise InputError(*error.parts) from error


class Source:
    """An input that has been understood. Iterating yields `Bag`s, a few in memory at a time, repeatably."""

    def __init__(self, ingested: nextbag_ingest.Source) -> None:
        self.ingested = ingested

    def __len__(self) -> int:
        return len(self.ingested)

    def __iter__(self) -> Iterator[Bag]:
        return self.bags(range(len(self)))

    @property
    def bag_ids(self) -> list[str]:
        return self.ingested.bag_ids

    @property
    def classes(self) -> list[str]:
        return list(self.ingested.labels.classes.names)

    @property
    def positive_class(self) -> str | None:
        return self.ingested.labels.classes.positive

    @property
    def multi_label(self) -> bool:
        return self.ingested.labels.classes.multi_label

    @property
    def features(self) -> int:
        return self.ingested.features

    @property
    def featurizer(self) -> Mapping[str, Any] | None:
        return self.ingested.featurizer

    @property
    def left_out(self) -> dict[str, str]:
        """The reason for each bag that could not be read, filled in as the bags are streamed."""
        return _reasons(self.ingested.left_out)

    @property
    def without_media(self) -> dict[str, str]:
        """Likewise for each bag that went without its file from the `media` folder."""
        return _reasons(self.ingested.without_media)

    def summary(self) -> dict[str, str]:
        """What was understood, as lines to show a person."""
        return self.ingested.summary()

    def bags(self, numbers: Sequence[int]) -> Iterator[Bag]:
        """Some of the bags, by their ascending positions."""
        with using_ingest():
            yield from map(sdk_bag, self.ingested.bags(numbers))


def sdk_bag(bag: nextbag_ingest.Bag) -> Bag:
    return Bag(*bag[:-1], media=None if bag.media is None else Media(*bag.media))


def read(data: str | PathLike[str] | Any, **options: Any) -> Source:
    """Understand a file, a folder, or a pandas or polars frame. The options are those of `nextbag import`."""
    with using_ingest():
        import nextbag_ingest

        return Source(nextbag_ingest.read(data, nextbag_ingest.ReadOptions(**options)))


def _reasons(errors: Mapping[str, nextbag_ingest.ReadError]) -> dict[str, str]:
    return {bag_id: str(InputError(*error.parts)) for bag_id, error in errors.items()}
