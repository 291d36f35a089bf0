"""A segment is the bags of one upload, as three files.

- `instances`: an .npy matrix of float32 or float16, one row for each instance.
- `offsets`: an .npy of int64, (bags + 1, 2): where each bag starts in the other two files.
- `records`: one line of JSON for each bag: its id and, if it has them, group, meta and instance_meta.
"""

import io
import mmap
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, BinaryIO, NotRequired, TypedDict

import numpy as np
import orjson
from numpy.typing import NDArray

from nextbag_store.blobs import BLOCK_BYTES, Pins
from nextbag_store.files import Files

# Each map holds a file descriptor, and a pool may have thousands of tiny segments.
MAP_FROM_BYTES = 1024 * 1024
HEADER_BYTES = 256  # more than that of any .npy matrix


class Record(TypedDict):
    bag_id: str
    group: NotRequired[str]
    meta: NotRequired[dict[str, Any]]
    instance_meta: NotRequired[list[dict[str, Any]]]


class SegmentEntry(TypedDict):
    """How the log names a segment. `first` is the number of its first bag in the pool."""

    first: int
    bags: int
    instances: int
    features: int
    blobs: dict[str, str]


@dataclass(frozen=True)
class IncomingBags:
    """Bags on their way to a segment. The rows are streamed, and can be read only once."""

    records: Sequence[Record]
    offsets: NDArray[np.int64]
    features: int
    dtype: np.dtype[Any]
    row_blocks: Iterable[NDArray[Any]]


def _npy(shape: tuple[int, ...], dtype: np.dtype[Any], blocks: Iterable[NDArray[Any]]) -> Iterator[Any]:
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": dtype.str, "fortran_order": False, "shape": shape})
    return chain([header.getvalue()], (np.ascontiguousarray(block, dtype).data for block in blocks))


def _lines(records: Iterable[Record], lengths: list[int]) -> Iterator[bytes]:
    """Notes each line's length. The lines are not kept, since orjson gives each a buffer of 4 KiB."""
    block = bytearray()
    for record in records:
        block += (line := orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
        lengths.append(len(line))
        if len(block) >= BLOCK_BYTES:
            yield bytes(block)
            block.clear()
    yield bytes(block)


def write_segment(pins: Pins, bags: IncomingBags) -> "Segment":
    lengths = [0]
    records = pins.write(_lines(bags.records, lengths))
    offsets = np.column_stack([bags.offsets, np.cumsum(lengths)])
    shape = (int(bags.offsets[-1]), bags.features)
    blobs = {
        "instances": pins.write(_npy(shape, bags.dtype, bags.row_blocks)),
        "offsets": pins.write(_npy(offsets.shape, np.dtype("<i8"), [offsets])),
        "records": records,
    }
    entry = SegmentEntry(first=0, bags=len(bags.records), instances=shape[0], features=shape[1], blobs=blobs)
    return Segment(pins.files, entry)


class Segment:
    """Reads a segment's bags by their position in it."""

    def __init__(self, files: Files, entry: SegmentEntry) -> None:
        self.entry = entry
        self.numbers = range(entry["first"], entry["first"] + entry["bags"])
        self._files = files

    def _open(self, part: str) -> BinaryIO:
        return self._files.open(self.entry["blobs"][part])

    def _content(self, part: str) -> bytes | mmap.mmap:
        # np.load maps only by name, and an S3 cache may evict that name at any moment.
        with self._open(part) as file:
            if os.fstat(file.fileno()).st_size < MAP_FROM_BYTES:
                return file.read()
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    @cached_property
    def instances(self) -> NDArray[Any]:
        content = self._content("instances")
        header = io.BytesIO(content[:HEADER_BYTES])
        np.lib.format.read_magic(header)
        shape, _, dtype = np.lib.format.read_array_header_1_0(header)
        return np.frombuffer(content, dtype, offset=header.tell()).reshape(shape)

    @cached_property
    def _offsets(self) -> NDArray[np.int64]:
        """Every query reads this. The shape is known, and parsing the header would be most of the cost."""
        content, values = self._content("offsets"), 2 * (len(self.numbers) + 1)
        return np.frombuffer(content, "<i8", offset=len(content) - 8 * values).reshape(-1, 2)

    @property
    def offsets(self) -> NDArray[np.int64]:
        return self._offsets[:, 0]

    def size(self, position: int) -> int:
        return int(self.offsets[position + 1] - self.offsets[position])

    def bag(self, position: int) -> NDArray[Any]:
        return self.instances[self.offsets[position] : self.offsets[position + 1]]

    def record(self, position: int) -> Record:
        with self._open("records") as file:
            file.seek(int(self._offsets[position, 1]))
            record: Record = orjson.loads(file.readline())
        return record

    def records(self) -> Iterator[Record]:
        with self._open("records") as file:
            yield from map(orjson.loads, file)

    def subset(self, positions: Sequence[int]) -> IncomingBags:
        return IncomingBags(
            records=[self.record(position) for position in positions],
            offsets=np.cumsum([0, *map(self.size, positions)]),
            features=self.entry["features"],
            dtype=self.instances.dtype,
            row_blocks=map(self.bag, positions),
        )
