"""CSV and TSV. One parser reads a file from its first row to its last: Arrow if it has many numbers."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

from nextbag_ingest.options import ReadOptions
from nextbag_ingest.rows import tagged
from nextbag_ingest.rows.arrow_csv import arrow_batches
from nextbag_ingest.rows.csv_file import CsvFile
from nextbag_ingest.rows.grid import HEAD_ROWS, Grid
from nextbag_ingest.rows.table import SAMPLE_ROWS, Batch, Table
from nextbag_ingest.text import column_key

SUFFIXES = (".csv", ".tsv", ".tab", ".psv", ".txt", ".dat", ".data", "")
DELIMITERS = "\t;,|"  # The comma loses ties, since it also marks decimals.


def open_table(path: Path, expect: Collection[str], options: ReadOptions) -> Table:
    file = csv_file(path, expect, options)
    grid = Grid(path, file.rows, expect)
    width = len(grid.names)
    regular = [cells for _, cells in grid.head if len(cells) == width and "\n" not in "".join(cells)]

    def batches(numeric: Collection[int]) -> Iterator[Batch]:
        if numeric and len(regular) == SAMPLE_ROWS:
            return (batch for batch in arrow_batches(file, grid, numeric) if len(batch.rows))
        return grid.batches()

    return grid.table("TSV" if file.delimiter == "\t" else "CSV", batches)


def csv_file(path: Path, expect: Collection[str], options: ReadOptions) -> CsvFile:
    if tagged.head(path, options.codec).startswith("PT\t"):  # Web of Science never quotes a cell.
        return CsvFile(path, options.codec, "\t", quoted=False)
    files = {each: CsvFile(path, options.codec, each) for each in DELIMITERS}
    fits = {each: _fit(file, expect) for each, file in files.items()}
    return files[max(fits, key=fits.__getitem__) if any(map(any, fits.values())) else ","]


def _fit(file: CsvFile, expect: Collection[str]) -> tuple[bool, int]:
    """Whether the delimiter bares an expected name, and how many rows it cuts to one width."""
    head = [row.cells for row in islice(file.rows(strict=False), HEAD_ROWS)]
    cut = [cells for cells in head if len(cells) > 1]
    named = any(column_key(cell) in expect for cells in cut for cell in cells if cell[:1].isalpha())
    regular = max(Counter(map(len, cut)).values(), default=0)
    # One stray separator in a single column of names is part of a name.
    return named, regular if regular > 1 or len(cut) == len(head) else 0
