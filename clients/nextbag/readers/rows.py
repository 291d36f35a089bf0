"""A CSV, TSV, XLSX or JSON Lines table, as people really save it, read as rows of text."""

import csv
import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from nextbag.errors import InputError
from nextbag.readers.contents import listing, reading, tidy

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
DELIMITERS = "\t;,|"
HEAD_ROWS = 50

# One cell may hold a whole document or vector.
csv.field_size_limit(2**31 - 1)


class Row(NamedTuple):
    number: int
    """As a spreadsheet counts: from 1, blank rows and the header included."""
    cells: list[str]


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
        width = len(self.header.cells)
        for row in self.raw_rows():
            if row.number <= number:
                continue
            cells = [cell.strip() for cell in row.cells]
            if any(cells[width:]):
                raise InputError(
                    f"{self.path}, row {row.number}: {_width(cells)} cells, but row {self.header.number} "
                    f"has {width}. Name every column, and quote a value that contains the separator."
                )
            if any(cells) and not _is_fence(cells):
                yield Row(row.number, cells[:width] + [""] * (width - len(cells)))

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
        return TextTable(path, Row(0, [key.strip() for key in keys]), lambda: _json_rows(path, keys))
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: {suffix} files are not read. Save the sheet as .xlsx or CSV.")
    if suffix in WORKBOOK_SUFFIXES:
        return _below_titles(path, lambda: _sheet_rows(path, sheet), expect)
    delimiter = _delimiter(path, expect)
    return _below_titles(path, lambda: delimited_rows(path, delimiter), expect, delimiter)


def column_key(name: str) -> str:
    """`Bag ID`, `bagId` and `bag-id` are all `bag_id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", tidy(name))
    return re.sub(r"[\W_]+", "_", spaced.casefold()).strip("_")


def cell_text(value: object) -> str:
    """A typed value as text. Spreadsheets and data frames hold the id 7 as 7.0."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bool | list | dict):
        return orjson.dumps(value, default=str).decode()
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def json_records(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects of a JSON Lines file by line, or of one JSON array by position."""
    with reading(path, "JSON"), path.open(encoding="utf-8-sig") as file:
        start = file.read(4096).lstrip()
        file.seek(0)
        values: Iterable[tuple[int, Any]]
        if re.match(r'\[|\{\s*"bags"\s*:', start):
            document = json.load(file)
            values = enumerate(document if isinstance(document, list) else document["bags"], 1)
        else:
            lines = ((n, line) for n, line in enumerate(file, 1) if line.strip() and not _is_fence([line]))
            values = ((number, _json_line(path, number, line)) for number, line in lines)
        for number, value in values:
            if not isinstance(value, dict):
                raise InputError(f"{path}, row {number}: expected a JSON object with a key for each column")
            yield number, value


def json_keys(path: Path, records: Iterable[tuple[int, dict[str, Any]]]) -> list[str]:
    """Takes a whole pass, since partly labeled data may first mention `label` on its last line."""
    keys: dict[str, Any] = {}
    for _, record in records:
        keys.update(record)
    if not keys:
        raise InputError(f"{path} is empty")
    return list(keys)


def delimited_rows(path: Path, delimiter: str, *, strict: bool = True) -> Iterator[Row]:
    with reading(path, "a table"), path.open(encoding="utf-8-sig", newline="") as file:
        # Strict, or a quote that is never closed swallows the rows below it.
        rows = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=strict)
        number = 0
        try:
            for number, cells in enumerate(rows, 1):
                yield Row(number, cells)
        except csv.Error as error:
            raise InputError(f"{path}, row {number + 1}: a quote is out of place ({error})") from None


def _json_line(path: Path, number: int, line: str) -> Any:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, row {number}: not one JSON object ({error.msg} at character {error.pos + 1})"
        ) from None


def _json_rows(path: Path, keys: list[str]) -> Iterator[Row]:
    for number, record in json_records(path):
        yield Row(number, [cell_text(record.get(key)) for key in keys])


def _sheet_rows(path: Path, name: str | None) -> Iterator[Row]:
    import openpyxl

    with reading(path, "an Excel workbook"), path.open("rb") as file:
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        if name is not None and name not in sheets:
            raise InputError(f"{path} has no sheet {name!r}. It has {listing(sheets)}.")
        visible = [sheet for sheet in sheets.values() if sheet.sheet_state == "visible"]
        candidates = visible if name is None else [sheets[name]]
        # A cover sheet, or one of notes, has a single column.
        tables = [s for s in candidates if any(_width(row.cells) > 1 for row in islice(_cells(s), HEAD_ROWS))]
        if len(tables) > 1:
            raise InputError(
                f"{path} has a table on several sheets: {listing(sheet.title for sheet in tables)}. "
                "Choose one with --sheet, or save it alone."
            )
        yield from _cells((tables or candidates)[0])


def _cells(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs record a wrong size.
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        yield Row(number, [cell_text(value) for value in values])


def _delimiter(path: Path, expect: Collection[str]) -> str:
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


def _below_titles(
    path: Path, rows: Callable[[], Iterator[Row]], expect: Collection[str], delimiter: str | None = None
) -> TextTable:
    head = list(islice((row for row in rows() if _width(row.cells) and not _is_fence(row.cells)), HEAD_ROWS))
    if not head:
        raise InputError(f"{path} is empty")
    header = next(row for at, row in enumerate(head) if not _is_title(row, head[at + 1 :], expect))
    return TextTable(path, Row(header.number, [cell.strip() for cell in header.cells]), rows, delimiter)


def _is_title(row: Row, below: list[Row], expect: Collection[str]) -> bool:
    """Titles, export details and group headings fill fewer cells than the column names under them."""
    filled = _filled(row.cells)
    wordy = (other for other in below if not has_number(other.cells))
    wider = max(wordy, key=lambda other: _filled(other.cells), default=row)
    if _filled(wider.cells) <= filled:
        return False
    if any(column_key(cell) in expect for cell in row.cells):
        return any(column_key(cell) in expect for cell in wider.cells)
    return 3 * filled <= 2 * _filled(wider.cells) or any(column_key(cell) in expect for cell in wider.cells)


def has_number(cells: list[str]) -> bool:
    """Whether a row holds data. Data frames name their columns 0, 1, 2, so such a run does not count."""
    numbers = [cell.strip() for cell in cells if re.fullmatch(r"\s*[-+]?[\d.,]+(e[-+]?\d+)?\s*", cell)]
    return bool(numbers) and not (len(numbers) > 2 and numbers == [str(n) for n in range(len(numbers))])


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _width(cells: list[str]) -> int:
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def _is_fence(cells: list[str]) -> bool:
    return cells[0].startswith("```") and not any(cells[1:])
