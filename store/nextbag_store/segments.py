"""A segment is the bags of one upload, as three files, or five if it is sparse.

- `instances`: an .npy matrix of float32 or float16, one row for each instance. If sparse, only the non-zero
  values, with their `columns` and the `rows`' starts among them, as in SciPy's CSR form.
- `offsets`: an .npy of int64, (bags + 1, 2): where each bag starts among the instances and in the records.
- `records`: one line of JSON for each bag: its id and, if it has them, group, meta and instance_meta.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, BinaryIO, NotRequired, TypedDict

import numpy as np
import orjson
from numpy.typing import NDArray

from nextbag_store import matrices
from nextbag_store.blobs import BLOCK_BYTES, Pins
from nextbag_store.files import Files
from nextbag_store.matrices import Matrix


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
    sparse: NotRequired[bool]
    deleted: NotRequired[list[int]]  # the positions of bags that are now one empty instance with no id


@dataclass(frozen=True)
class IncomingBags:
    """Bags on their way to a segment. The rows are streamed, and can be read only once."""

    records: Sequence[Record]
    offsets: NDArray[np.int64]
    features: int
    dtype: np.dtype[Any]
    row_blocks: Iterable[Matrix]
    sparse: bool = False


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
    if bags.sparse:
        blobs = matrices.write_sparse(pins, bags.row_blocks)
    else:
        blobs = {"instances": matrices.write_dense(pins, shape, bags.dtype, bags.row_blocks)}
    blobs["offsets"] = matrices.write_dense(pins, offsets.shape, np.dtype("<i8"), [offsets])
    blobs["records"] = records
    entry = SegmentEntry(first=0, bags=len(bags.records), instances=shape[0], features=shape[1], blobs=blobs)
    if bags.sparse:
        entry["sparse"] = True
    return Segment(pins.files, entry)


class Segment:
    """Reads a segment's bags by their position in it."""

    def __init__(self, files: Files, entry: SegmentEntry) -> None:
        self.entry = entry
        self.numbers = range(entry["first"], entry["first"] + entry["bags"])
        self._files = files

    def _open(self, part: str) -> BinaryIO:
        return self._files.open(self.entry["blobs"][part])

    def _array(self, part: str) -> NDArray[Any]:
        return matrices.as_array(matrices.load(self._open(part)))

    @cached_property
    def _arrays(self) -> list[NDArray[Any]]:
        return list(map(self._array, matrices.SPARSE_PARTS if "sparse" in self.entry else ["instances"]))

    @cached_property
    def instances(self) -> Matrix:
        if "sparse" in self.entry:
            return matrices.as_sparse(self._arrays, self.entry["features"])
        return self._arrays[0]

    @property
    def feature_bytes(self) -> int:
        return sum(array.nbytes for array in self._arrays)

    @property
    def loaded_bytes(self) -> int:
        """What it takes in memory, apart from the files that are mapped."""
        small = [array.nbytes for array in self._arrays if array.nbytes < matrices.MAP_FROM_BYTES]
        return self.offsets.nbytes + sum(small)

    @cached_property
    def _offsets(self) -> NDArray[np.int64]:
        """Every query reads this. The shape is known, and parsing the header would be most of the cost."""
        content, values = matrices.load(self._open("offsets")), 2 * (len(self.numbers) + 1)
        return np.frombuffer(content, "<i8", offset=len(content) - 8 * values).reshape(-1, 2)

    @property
    def offsets(self) -> NDArray[np.int64]:
        return self._offsets[:, 0]

    def size(self, position: int) -> int:
        return int(self.offsets[position + 1] - self.offsets[position])

    def bag(self, position: int) -> Matrix:
        return self.instances[self.offsets[position] : self.offsets[position + 1]]

    def record(self, position: int) -> Record:
        with self._open("records") as file:
            file.seek(int(self._offsets[position, 1]))
            record: Record = orjson.loads(file.readline())
        return record

    def records(self, start: int = 0) -> Iterator[Record]:
        with self._open("records") as file:
            file.seek(start and int(self._offsets[start, 1]))
            yield from map(orjson.loads, file)

    def subset(self, positions: Sequence[int]) -> IncomingBags:
        return IncomingBags(
            records=[self.record(position) for position in positions],
            offsets=np.cumsum([0, *map(self.size, positions)]),
            features=self.entry["features"],
            dtype=self.instances.dtype,
            row_blocks=map(self.bag, positions),
            sparse="sparse" in self.entry,
        )

    def without(self, pins: Pins, position: int) -> SegmentEntry:
        """Writes a copy in which nothing is left of one bag, and the others keep their numbers."""
        records, sizes, rows = list(self.records()), np.diff(self.offsets), self.instances
        records[position], sizes[position] = Record(bag_id=""), 1
        row_blocks = chain(
            matrices.row_blocks(rows[: self.offsets[position]]),
            [np.zeros((1, self.entry["features"]), rows.dtype)],
            matrices.row_blocks(rows[self.offsets[position + 1] :]),
        )
        bags = IncomingBags(
            records, np.cumsum([0, *sizes]), rows.shape[1], rows.dtype, row_blocks, "sparse" in self.entry
        )
        deleted = sorted([*self.entry.get("deleted", ()), position])
        return write_segment(pins, bags).entry | {"first": self.entry["first"], "deleted": deleted}
