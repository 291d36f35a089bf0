"""A table, whatever it was read from."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nextbag_ingest.errors import ReadError

SAMPLE_ROWS = 200
BATCH_VALUES = 2**20
PYTHON_BATCH_VALUES = 2**18
T = TypeVar("T")


class Batch(NamedTuple):
    rows: NDArray[np.int64]
    """As a spreadsheet counts: from 1, blank rows and the header included."""
    columns: list[pa.Array]
    """Those past the table's names hold the cells of rows that are too long."""


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    format: str
    names: list[str]
    sample: list[pa.Array]
    batches: Callable[[Collection[int]], Iterator[Batch]]
    """Takes the columns that will be read as numbers."""
    typed: bool = True
    headerless: bool = False
    header_row: int = 0
    implied_columns: bool = False
    """They are the format's, and this file may use only some."""


def typed_table(name: object, format: str, names: list[str], batches: Callable[[], Iterator[Batch]]) -> Table:
    if (first := next(batches(), None)) is None or not names:
        raise ReadError(f"{name} has no rows")
    sample = [column.slice(0, SAMPLE_ROWS) for column in first.columns]
    return Table(str(name), format, [name.strip() for name in names], sample, lambda numeric: batches())


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, max(1, size))):
        yield batch
