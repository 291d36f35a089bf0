"""A long CSV file of numbers, parsed by Arrow to the same rows that Python's `csv` would give."""

import re
from collections.abc import Collection, Iterator
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from nextbag_ingest.errors import reading
from nextbag_ingest.rows.csv_file import CsvFile
from nextbag_ingest.rows.grid import Grid
from nextbag_ingest.rows.table import Batch

BLOCK_BYTES = 2**22  # Arrow reads ahead by dozens of blocks, so their size bounds the memory.


def arrow_batches(file: CsvFile, grid: Grid, numeric: Collection[int]) -> Iterator[Batch]:
    ragged: dict[int, str] = {}
    done = grid.head[0].number - 1

    def take_ragged(before: float) -> Batch:
        lines = [(number, ragged.pop(number)) for number in list(ragged) if number < before]
        return grid.batch(list(grid.tidied(file.split(*line) for line in lines)))

    for block in filter(len, _blocks(file, len(grid.names), done, ragged)):
        rows = np.arange(len(block) + len(ragged)) + done + 1
        rows, columns = rows[~np.isin(rows, list(ragged))][: len(block)], block.columns
        for at in set(range(len(columns))).difference(numeric):
            columns[at] = _texts(file, rows, columns[at])
        keep = ~(_equal_to(columns, [""] * len(columns)) | _equal_to(columns, grid.repeated))
        done = int(rows[-1])
        yield _merged(Batch(rows, columns), keep, take_ragged(done))
    yield take_ragged(np.inf)


def _blocks(file: CsvFile, width: int, skip: int, ragged: dict[int, str]) -> Iterator[pa.RecordBatch]:
    """Rows of another width go to `ragged`, by their numbers."""

    def set_aside(row: csv.InvalidRow) -> str:
        ragged[row.number] = row.text
        return "skip"

    names = list(map(str, range(width)))
    options = csv.ReadOptions(use_threads=False, block_size=BLOCK_BYTES, column_names=names)
    # Python decodes even UTF-8: Arrow could only print the error of a row that it sets aside.
    options.skip_rows_after_names, options.encoding = skip, file.codec
    syntax = csv.ParseOptions(delimiter=file.delimiter, newlines_in_values=True, ignore_empty_lines=False)
    syntax.invalid_row_handler = set_aside
    as_text = csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
    with reading(file.path, "a table"):
        try:
            yield from csv.open_csv(file.path, options, syntax, as_text)
        except pa.ArrowInvalid:
            file.check()
            raise


def _texts(file: CsvFile, rows: NDArray[np.int64], column: pa.Array) -> pa.Array:
    """Arrow lets a quote that is never closed swallow rows, and takes a quote after a space for text."""
    if pc.any(pc.match_substring_regex(column, '^ +"|[\r\n]')).as_py():
        file.check()
        cells = zip(rows.tolist(), column.to_pylist(), strict=True)
        column = pa.array(
            file.split(n, cell).cells[0] if re.match(' +"', cell) else cell for n, cell in cells
        )
    return pc.utf8_trim_whitespace(column)


def _equal_to(columns: list[pa.Array], cells: list[str] | None) -> NDArray[np.bool_]:
    equal = np.full(len(columns[0]), cells is not None)
    for column, cell in zip(columns, cells or [], strict=False):
        equal &= pc.equal(pc.utf8_trim_whitespace(column), cell).to_numpy(zero_copy_only=False)
        if not equal.any():
            break
    return equal


def _merged(batch: Batch, keep: NDArray[np.bool_], more: Batch) -> Batch:
    """The rows to keep of one batch and all of another, in their order in the file."""
    if keep.all() and not len(more.rows):
        return batch
    rows = np.append(batch.rows, more.rows).astype(np.int64)
    order = np.argsort(rows)
    order = order[np.append(keep, np.ones(len(more.rows), bool))[order]]
    pairs = zip_longest(batch.columns, more.columns, fillvalue=pa.repeat("", len(keep)))
    return Batch(rows[order], [pa.concat_arrays(pair).take(order) for pair in pairs])
