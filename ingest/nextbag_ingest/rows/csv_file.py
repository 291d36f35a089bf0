"""What the rows of a CSV file are."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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

    def copy_with_cells(self, width: int, added: Mapping[int, Sequence[Any]], target: Path) -> None:
        """Appends cells to some rows, after their first `width`. Every other byte stays."""
        codec = self.codec.removesuffix("-sig")  # A byte order mark is then copied like any character.
        taken: list[str] = []

        def noted(lines: Iterable[str]) -> Iterator[str]:
            for line in lines:
                taken.append(line)
                yield line.removeprefix("\ufeff")

        with (
            self.path.open(encoding=codec, newline="") as lines,
            target.open("w", encoding=codec, errors="backslashreplace", newline="") as copy,
        ):
            for number, cells in self._parsed(noted(lines), 1):
                text = "".join(taken)
                if number in added:
                    row = text.rstrip("\r\n")
                    kept = row.removesuffix(self.delimiter * (len(cells) - width))
                    blanks = [""] * (1 + max(0, width - len(cells)))
                    text = kept + self._line([*blanks, *added[number]]) + text[len(row) :]
                copy.write(text)
                taken.clear()

    def _line(self, cells: Sequence[Any]) -> str:
        csv.writer(line := io.StringIO(), delimiter=self.delimiter).writerow(cells)
        return line.getvalue().removesuffix("\r\n")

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
