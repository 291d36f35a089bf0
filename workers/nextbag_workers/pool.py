"""A session's pool as a worker holds it: mapped features, and the records read on demand."""

import threading
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from nextbag_learning import Bags, Pool
from nextbag_store.files import Files
from nextbag_store.segments import Record, Segment, SegmentEntry

GROUP_BYTES = 100  # a rough size for one remembered group
SEGMENTS_AT_ONCE = 256


def as_bags(segment: Segment) -> Bags:
    return Bags(segment.instances, segment.offsets.copy())


class OpenPool:
    def __init__(self, files: Files) -> None:
        self.features = Pool()
        self.segments: list[Segment] = []
        self.indexes: dict[str, Any] = {}  # made on first use; each has `nbytes`
        self._files = files
        self._groups: dict[int, str | None] = {}
        self._members: dict[str, list[int]] = {}
        self._segments_grouped = 0
        self._grouping = threading.Lock()
        self._loaded_bytes = self.feature_bytes = 0

    @property
    def nbytes(self) -> int:
        grouped = len(self.features) if self._members else 0
        indexed = sum(index.nbytes for index in self.indexes.copy().values())
        return self._loaded_bytes + indexed + GROUP_BYTES * (len(self._groups) + grouped)

    def extend(self, entries: Sequence[SegmentEntry]) -> None:
        for start in range(len(self.segments), len(entries), SEGMENTS_AT_ONCE):
            opened = [Segment(self._files, entry) for entry in entries[start : start + SEGMENTS_AT_ONCE]]
            self.features.append(*map(as_bags, opened))
            self._loaded_bytes += sum(segment.loaded_bytes for segment in opened)
            self.feature_bytes += sum(segment.feature_bytes for segment in opened)
            # Those would keep their own copies of the features that the pool has joined.
            self.segments += [Segment(self._files, segment.entry) for segment in opened]

    def _segment_of(self, bag: int) -> Segment:
        return self.segments[bisect_right(self.segments, bag, key=lambda each: each.numbers.start) - 1]

    def record(self, bag: int) -> Record:
        segment = self._segment_of(bag)
        return segment.record(bag - segment.numbers.start)

    def records(self, bags: range) -> Iterator[Record]:
        while bags:
            numbers = (segment := self._segment_of(bags.start)).numbers
            yield from islice(segment.records(bags.start - numbers.start), len(bags))
            bags = range(numbers.stop, bags.stop)

    def group_of(self, bag: int) -> str | None:
        if bag not in self._groups:
            self._groups[bag] = self.record(bag).get("group")
        return self._groups[bag]

    def members(self) -> dict[str, list[int]]:
        """Every group's bags. This reads all the records, which only an audit needs."""
        with self._grouping:
            for segment in self.segments[self._segments_grouped :]:
                for bag, record in zip(segment.numbers, segment.records(), strict=True):
                    if "group" in record:
                        self._members.setdefault(record["group"], []).append(bag)
                self._segments_grouped += 1
        return self._members
