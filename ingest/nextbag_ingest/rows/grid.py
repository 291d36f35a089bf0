"""Rows of text, as a CSV file or a sheet holds them, as a table: titles go, and the header is found."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice, tee, zip_longest
from operator import indexOf
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from nextbag_ingest.errors import ReadError
from nextbag_ingest.rows.table import PYTHON_BATCH_VALUES, SAMPLE_ROWS, Batch, Table, batched
from nextbag_ingest.rows.tagged import column_names
from nextbag_ingest.text import column_key

HEAD_ROWS = 50
"""How many rows are looked at to find a table's separator, sheet and header."""


class Row(NamedTuple):
    number: int
    cells: list[str]


class Grid:
    def __init__(self, path: Path, rows: Callable[[], Iterator[Row]], expect: Collection[str]) -> None:
        self._path, self._rows = path, rows
        for_top, for_head = tee(rows())
        top = list(islice((row for row in for_top if _has_content(row.cells)), HEAD_ROWS))
        if not top:
            raise ReadError(f"{path} is empty")
        titles = (_is_title(row, top[at + 1 :], expect) for at, row in enumerate(top))
        self._start, cells = top[indexOf(titles, False)]
        self.names = [cell.strip() for cell in cells]
        keys = set(map(column_key, cells))
        by_number = any(key.isdigit() and key not in keys for key in expect)
        is_named = any(key in expect and not key.isdigit() for key in keys)
        self._headerless = not is_named and (by_number or _has_number(cells))
        if self._headerless:
            self.names = [str(at + 1) for at in range(len(cells))]
            # Among rows of words, a short first row only looks like a title.
            self._start = 0 if by_number else self._start - 1
        # Files that were joined repeat their header. One of numbers alone could be a row of data.
        self.repeated = self.names if any(map(str.isalpha, "".join(self.names))) else None
        self.head = list(islice(self.tidied(for_head), SAMPLE_ROWS))
        if not self.head:
            raise ReadError(f"{path} has no rows below its header")

    def table(self, format: str, batches: Callable[[Collection[int]], Iterator[Batch]]) -> Table:
        sample = self.batch(self.head).columns[: len(self.names)]
        names = column_names(self.names)
        return Table(str(self._path), format, names, sample, batches, False, self._headerless, self._start)

    def batches(self, numeric: Collection[int] = ()) -> Iterator[Batch]:
        row_values = len(self.names) + sum(map(len, self.head[0].cells)) // 10
        return map(self.batch, batched(self.tidied(self._rows()), PYTHON_BATCH_VALUES // row_values))

    def tidied(self, rows: Iterable[Row]) -> Iterator[Row]:
        for number, cells in rows:
            cells = list(map(str.strip, cells))
            if number > self._start and _has_content(cells) and cells != self.repeated:
                yield Row(number, cells)

    def batch(self, rows: list[Row]) -> Batch:
        columns = zip_longest(self.names, *(row.cells for row in rows), fillvalue="")
        return Batch(np.array([row.number for row in rows]), [pa.array(c[1:], pa.string()) for c in columns])


def _has_content(cells: list[str]) -> bool:
    """A chat assistant puts a table between code fences."""
    return any(map(str.strip, cells)) and not (cells[0].startswith("```") and not any(cells[1:]))


def _has_number(cells: list[str]) -> bool:
    """Whether a row holds data. Data frames name their columns 0, 1, 2, so such a run does not count."""
    numbers = [cell.strip() for cell in cells if re.fullmatch(r"\s*[-+]?[\d.,]+(e[-+]?\d+)?\s*", cell)]
    return bool(numbers) and not (len(numbers) > 2 and numbers == [str(n) for n in range(len(numbers))])


def _is_title(row: Row, below: list[Row], expect: Collection[str]) -> bool:
    """Titles, export details and group headings fill fewer cells than the column names under them."""
    filled = _filled(row)
    wordy = [other for other in below if _filled(other) > filled and not _has_number(other.cells)]
    if (wider := max(wordy, key=_filled, default=None)) is None:
        return False
    known, known_below = (sum(column_key(cell) in expect for cell in each.cells) for each in (row, wider))
    return known <= known_below if known or known_below else 3 * filled <= 2 * _filled(wider)


def _filled(row: Row) -> int:
    return len(list(filter(None, map(str.strip, row.cells))))
