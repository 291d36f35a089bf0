"""A session's pool as a worker holds it: mapped features, and the records read on demand."""

import threading
from bisect import bisect_right
from collections.abc import Sequence

from nextbag_learning import Bags, Pool
from nextbag_store.files import Files
from nextbag_store.segments import Segment, SegmentEntry

GROUP_BYTES = 100  # a rough size for one remembered group


def as_bags(segment: Segment) -> Bags:
    return Bags(segment.instances, segment.offsets.copy())


class OpenPool:
    def __init__(self, files: Files) -> None:
        self.features = Pool()
        self.segments: list[Segment] = []
        self._files = files
        self._groups: dict[int, str | None] = {}
        self._members: dict[str, list[int]] = {}
        self._segments_grouped = 0
        self._grouping = threading.Lock()
        self._loaded_bytes = self.feature_bytes = 0

    @property
    def nbytes(self) -> int:
        grouped = len(self.features) if self._members else 0
        return self._loaded_bytes + GROUP_BYTES * (len(self._groups) + grouped)

    def extend(self, entries: Sequence[SegmentEntry]) -> None:
        for entry in entries[len(self.segments) :]:
            segment = Segment(self._files, entry)
            self.features.append(as_bags(segment))
            self.segments.append(segment)
            self._loaded_bytes += segment.loaded_bytes
            self.feature_bytes += segment.feature_bytes

    def group_of(self, bag: int) -> str | None:
        if bag not in self._groups:
            segment = self.segments[bisect_right(self.segments, bag, key=lambda s: s.numbers.start) - 1]
            self._groups[bag] = segment.record(bag - segment.numbers.start).get("group")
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
