"""CSV and TSV."""

import csv
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

from nextbag_ingest.errors import ReadError, reading
from nextbag_ingest.rows.row import HEAD_ROWS, Row, column_key

DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab", ".psv", ".txt", ".dat", ".data", "")
DELIMITERS = "\t;,|"

# One cell may hold a whole document or vector.
csv.field_size_limit(2**31 - 1)


def delimited_rows(path: Path, delimiter: str, *, strict: bool = True) -> Iterator[Row]:
    with reading(path, "a table"), path.open(encoding="utf-8-sig", newline="") as file:
        # Strict, or a quote that is never closed swallows the rows below it.
        rows = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=strict)
        number = 0
        try:
            for number, cells in enumerate(rows, 1):
                yield Row(number, cells)
        except csv.Error as error:
            raise ReadError(f"{path}, row {number + 1}: a quote is out of place ({error})") from None


def find_delimiter(path: Path, expect: Collection[str]) -> str:
    """The separator that bares an expected name, or else that cuts the most rows to one width.

    A comma loses ties, since it also marks decimals.
    """

    def fit(delimiter: str) -> tuple[bool, int]:
        head = [row.cells for row in islice(delimited_rows(path, delimiter, strict=False), HEAD_ROWS)]
        cut = [cells for cells in head if len(cells) > 1]
        named = any(column_key(cell) in expect for cells in cut for cell in cells if cell[:1].isalpha())
        regular = max(Counter(map(len, cut)).values(), default=0)
        # One stray separator in a single column of names is part of a name.
        return named, regular if regular > 1 or len(cut) == len(head) else 0

    fits = {delimiter: fit(delimiter) for delimiter in DELIMITERS}
    best = max(fits, key=fits.__getitem__)
    return best if any(fits[best]) else ","
