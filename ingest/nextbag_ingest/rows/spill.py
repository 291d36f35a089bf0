"""An external sort of rows by bag, so that a table may be larger than memory and in any order."""

import mmap
import tempfile
import weakref
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nextbag_ingest.contents import Matrix
from nextbag_ingest.errors import ReadError
from nextbag_ingest.rows.cells import json_values

CHUNK_BYTES = 2**24
CHUNK_ROWS = 2**16
MAX_GAP_BAGS = 64

Columns = dict[Any, list[Any]]


class _Run(NamedTuple):
    start: int
    length: int
    first_bag: int
    last_bag: int


class Spill:
    """Each batch is sorted and written as a run, so any range of bags is one slice of every run."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115  # Has no name, so even a kill leaves nothing.
        weakref.finalize(self, self._file.close)
        self._runs: list[_Run] = []
        self._rows = 0

    def add(self, bags: NDArray[np.int64], instances: Matrix, meta: Mapping[Any, pa.Array]) -> None:
        self._positions = {key: at for at, key in enumerate(meta, 2)}
        columns = list(meta.values())
        if (bags[1:] < bags[:-1]).any():
            order = np.argsort(bags, kind="stable")
            bags, instances, columns = bags[order], instances[order], [c.take(order) for c in columns]
        vectors = pa.FixedSizeListArray.from_arrays(instances.ravel(), instances.shape[1])
        batch = pa.record_batch([bags, vectors, *columns], names=[""] * (2 + len(meta)))
        start = self._file.tell()
        try:
            with pa.ipc.new_stream(self._file, batch.schema) as writer:
                writer.write_batch(batch)
            self._file.flush()
        except OSError as error:
            raise ReadError(
                f"Sorting the rows by bag needs room in {tempfile.gettempdir()}: {error}. Set TMPDIR."
            ) from error
        self._runs.append(_Run(start, self._file.tell() - start, int(bags[0]), int(bags[-1])))
        self._rows += len(bags)

    def bags(
        self, numbers: Sequence[int], sizes: NDArray[np.int64], meta: Sequence[Any]
    ) -> Iterator[tuple[Matrix, Columns]]:
        """The instances of these bags, in the order of their rows, each with the values of its `meta`."""
        offsets = [0, *np.cumsum(sizes).tolist()]
        limit = min(CHUNK_ROWS, CHUNK_BYTES * self._rows // self._file.tell())
        for chunk in _chunks(numbers, offsets, limit):
            instances, columns = self._gather(chunk[0], chunk[-1], meta)
            for number in chunk:
                rows = slice(offsets[number] - offsets[chunk[0]], offsets[number + 1] - offsets[chunk[0]])
                yield instances[rows], {name: values[rows] for name, values in columns.items()}

    def _gather(self, first: int, last: int, meta: Sequence[Any]) -> tuple[Matrix, Columns]:
        bags, instances = [], []
        columns: Columns = {name: [] for name in meta}
        for run in self._runs:
            if run.first_bag <= last and run.last_bag >= first:
                batch = self._map(run)
                start, stop = np.searchsorted(batch.column(0).to_numpy(), [first, last + 1])
                part = batch.slice(start, stop - start)
                # Copies, so that the run's pages leave memory with its mapping.
                bags.append(part.column(0).to_numpy().copy())
                vectors = part.column(1)
                instances.append(vectors.flatten().to_numpy().reshape(-1, vectors.type.list_size).copy())
                for name, values in columns.items():
                    values += json_values(part.column(self._positions[name]))
        order = np.argsort(np.concatenate(bags), kind="stable")
        rows = order.tolist() if meta else []
        columns = {name: [values[row] for row in rows] for name, values in columns.items()}
        return np.concatenate(instances)[order], columns

    def _map(self, run: _Run) -> pa.RecordBatch:
        slack = run.start % mmap.ALLOCATIONGRANULARITY
        pages = mmap.mmap(
            self._file.fileno(), slack + run.length, access=mmap.ACCESS_READ, offset=run.start - slack
        )
        return pa.ipc.open_stream(pa.py_buffer(pages).slice(slack)).read_next_batch()


def _chunks(numbers: Sequence[int], offsets: list[int], limit: int) -> Iterator[list[int]]:
    chunk: list[int] = []
    for number in numbers:
        if chunk and (offsets[number + 1] - offsets[chunk[0]] > limit or number - chunk[-1] > MAX_GAP_BAGS):
            yield chunk
            chunk = []
        chunk.append(number)
    if chunk:
        yield chunk
