"""A session in the store, as the target of an import."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar, cast

import numpy as np

from nextbag_ingest import Bag, Counts, Destination, Media, Stored
from nextbag_store import events, media, pool, uploads
from nextbag_store.segments import IncomingBags, Record
from nextbag_store.session import StoredSession

CHUNK_BYTES = 32 * 1024**2
LABEL_BYTES = CHUNK_BYTES // 250  # so many labels take Redis about 25 ms, during which it serves nobody else
INSTANCE_META_BYTES = 100  # a rough size for one entry

T = TypeVar("T")


class StoreTarget:
    def __init__(self, session: StoredSession) -> None:
        self._session, self._settings = session, session.settings
        self._seen = 0

    def destination(self) -> Destination:
        settings, features = self._settings, self._session.info().get("features")
        first = next(StoreTarget(self._session).new_bags(step=1), None)
        return Destination(
            classes=settings["classes"],
            positive_class=settings["positive_class"],
            multi_label=settings["multi_label"],
            has_bags=first is not None,
            features=int(features) if features else None,
            record=settings["featurizer"],
            meta=list(first.meta) if first else [],
        )

    def new_bags(self, step: int = 1000) -> Iterator[Stored]:
        """Those that it has not given before."""
        while numbers := range(self._seen, min(self._seen + step, self._session.count("bags"))):
            self._seen = numbers.stop
            for bag in pool.read_bags(self._session, numbers):
                if bag.state != "deleted":
                    record, label = bag.record, events.name_label(bag.label, self._settings)
                    group, meta = record.get("group"), record.get("meta", {})
                    yield Stored(record["bag_id"], bag.size, group, bag.state, label, meta, bag.media_type)

    def add_bags(self, bags: Iterable[Bag]) -> Counts:
        added = unchanged = labeled = 0
        for chunk in _chunks(bags, _bag_bytes):
            labels = {at: self._numbered(bag.label) for at, bag in enumerate(chunk) if bag.label is not None}
            sent = uploads.add_bags(self._session, self._incoming(chunk), labels)
            self.add_media((bag.bag_id, bag.media) for bag in chunk if bag.media)
            added, unchanged, labeled = added + sent.added, unchanged + sent.unchanged, labeled + sent.labeled
        return Counts(added, unchanged, labeled)

    def add_labels(self, labels: Mapping[str, str | tuple[str, ...]]) -> int:
        numbered = ((bag_id, self._numbered(label)) for bag_id, label in labels.items())
        chunks = _chunks(numbered, lambda _: LABEL_BYTES)
        return sum(uploads.add_labels(self._session, dict(chunk)) for chunk in chunks)

    def add_media(self, files: Iterable[tuple[str, Media]], /) -> None:
        for chunk in _chunks(files, lambda file: file[1].size):
            named = [media.MediaFile(bag_id=i, content_type=m.content_type, data=m.data) for i, m in chunk]
            media.add(self._session, named)

    def _incoming(self, bags: list[Bag]) -> IncomingBags:
        info, matrices = self._session.info(), [bag.instances for bag in bags]
        is_half = all(matrix.dtype == np.float16 for matrix in matrices)
        return IncomingBags(
            records=list(map(_record, bags)),
            offsets=np.cumsum([0, *(matrix.shape[0] for matrix in matrices)]),
            features=matrices[0].shape[1],
            dtype=np.dtype("<f2" if is_half else "<f4"),
            row_blocks=matrices,
            sparse="sparse" in info if "features" in info else not isinstance(matrices[0], np.ndarray),
        )

    def _numbered(self, label: str | tuple[str, ...]) -> events.Label:
        return tuple(
            sorted(map(self._settings["classes"].index, [label] if isinstance(label, str) else label))
        )


def _record(bag: Bag) -> Record:
    given = {"bag_id": bag.bag_id, "group": bag.group, "meta": bag.meta, "instance_meta": bag.instance_meta}
    return cast(Record, {name: value for name, value in given.items() if value})


def _bag_bytes(bag: Bag) -> int:
    values = 4 * bag.instances.size  # a sparse matrix's size is its non-zeros
    size = values + INSTANCE_META_BYTES * len(bag.instance_meta or ()) + (bag.media.size if bag.media else 0)
    return size if bag.label is None else max(size, LABEL_BYTES)


def _chunks(items: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    chunk, size = [], 0
    for item in items:
        chunk.append(item)
        if (size := size + size_of(item)) >= CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
