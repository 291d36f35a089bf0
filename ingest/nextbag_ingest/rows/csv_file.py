"""What the rows of a CSV file are."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from nextbag_ingest.errors import ReadError, reading
from nextbag_ingest.rows.grid import Row

csv.field_size_limit(2**31 - 1)  # One cell may hold a whole document or vector.


@dataclass
class CsvFile:
    path: Path
    codec: str
    delimiter: str
    quoted: bool = True
    _is_checked: bool = False

    def rows(self, *, strict: bool = True) -> Iterator[Row]:
        with reading(self.path, "a table"), self.path.open(encoding=self.codec, newline="") as lines:
            yield from self._parsed(lines, 1, strict=strict)

    def split(self, number: int, line: str) -> Row:
        return next(self._parsed([line], number))

    def check(self) -> None:
        """Raises the file's first fault of quoting or encoding."""
        self._is_checked = self._is_checked or all(self.rows())

    def _parsed(self, lines: Iterable[str], first: int, *, strict: bool = True) -> Iterator[Row]:
        number = first - 1
        try:
            quote = '"' if self.quoted else None
            rows = csv.reader(
                lines, delimiter=self.delimiter, quotechar=quote, skipinitialspace=True, strict=strict
            )
            for number, cells in enumerate(rows, first):
                yield Row(number, cells)
        except csv.Error as error:
            raise ReadError(f"{self.path}, row {number + 1}: a quote is out of place ({error})") from None
