"""A CSV, TSV, XLSX or JSON Lines table, as people really save it, read as rows of text below a header."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path

from nextbag_ingest.errors import ReadError
from nextbag_ingest.rows.delimited import DELIMITED_SUFFIXES, delimited_rows, find_delimiter
from nextbag_ingest.rows.records import JSON_SUFFIXES, json_keys, json_records, json_rows
from nextbag_ingest.rows.row import HEAD_ROWS, Row, column_key, has_number, is_fence, width
from nextbag_ingest.rows.workbook import WORKBOOK_SUFFIXES, sheet_rows

__all__ = ["Row", "TextTable", "column_key", "has_number", "read_rows"]


@dataclass(frozen=True)
class TextTable:
    """Iterating streams the rows below the header: stripped, as wide as the header, and never blank."""

    path: Path
    header: Row
    raw_rows: Callable[[], Iterator[Row]]
    delimiter: str | None = None

    def __iter__(self) -> Iterator[Row]:
        return self.rows_after(self.header.number)

    def rows_after(self, number: int) -> Iterator[Row]:
        columns = len(self.header.cells)
        # Files that were joined repeat their header. One of numbers alone could be a row of data.
        repeated = self.header.cells if any(map(str.isalpha, "".join(self.header.cells))) else None
        for row in self.raw_rows():
            if row.number <= number:
                continue
            cells = [cell.strip() for cell in row.cells]
            if any(cells[columns:]):
                raise ReadError(
                    f"{self.path}, row {row.number}: {width(cells)} cells, but row {self.header.number} "
                    f"has {columns}. Name every column, and quote a value that contains the separator."
                )
            if any(cells) and not is_fence(cells) and cells != repeated:
                yield Row(row.number, cells[:columns] + [""] * (columns - len(cells)))

    @property
    def keys(self) -> list[str]:
        """The column names in the form in which they are compared."""
        return [column_key(name) for name in self.header.cells]


def read_rows(path: str | PathLike[str], expect: Collection[str] = (), sheet: str | None = None) -> TextTable:
    """Open a table, skipping titles above its header. `expect` holds keys that the header likely has."""
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix in JSON_SUFFIXES:
        keys = json_keys(path, json_records(path))
        return TextTable(path, Row(0, [key.strip() for key in keys]), lambda: json_rows(path, keys))
    if suffix in WORKBOOK_SUFFIXES:
        return _below_titles(path, lambda: sheet_rows(path, sheet), expect)
    if suffix not in DELIMITED_SUFFIXES:
        raise ReadError(
            f"{path}: {suffix} files are not read. Save a table as .xlsx or CSV, and a document as .txt."
        )
    delimiter = find_delimiter(path, expect)
    return _below_titles(path, lambda: delimited_rows(path, delimiter), expect, delimiter)


def _below_titles(
    path: Path, rows: Callable[[], Iterator[Row]], expect: Collection[str], delimiter: str | None = None
) -> TextTable:
    head = list(islice((row for row in rows() if width(row.cells) and not is_fence(row.cells)), HEAD_ROWS))
    if not head:
        raise ReadError(f"{path} is empty")
    header = next(row for at, row in enumerate(head) if not _is_title(row, head[at + 1 :], expect))
    return TextTable(path, Row(header.number, [cell.strip() for cell in header.cells]), rows, delimiter)


def _is_title(row: Row, below: list[Row], expect: Collection[str]) -> bool:
    """Titles, export details and group headings fill fewer cells than the column names under them."""
    filled = _filled(row.cells)
    wordy = (other for other in below if not has_number(other.cells))
    wider = max(wordy, key=lambda other: _filled(other.cells), default=row)
    if _filled(wider.cells) <= filled:
        return False
    known, known_below = (sum(column_key(cell) in expect for cell in each.cells) for each in (row, wider))
    return known <= known_below if known or known_below else 3 * filled <= 2 * _filled(wider.cells)


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())
