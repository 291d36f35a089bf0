"""Excel workbooks."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from nextbag_ingest.errors import Option, ReadError, reading
from nextbag_ingest.files import check_unpacked
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.rows.grid import HEAD_ROWS, Grid, Row
from nextbag_ingest.rows.merged_cells import merged_cells
from nextbag_ingest.rows.table import Table
from nextbag_ingest.text import cell_text, listing

SUFFIXES = (".xlsx", ".xlsm")
KIND = "an Excel workbook"
MAX_COPIED_BYTES = 128 * 2**20  # A copy is made in memory.
MAX_UNPACKED_BYTES = 512 * 2**20
MAX_STRINGS_BYTES = 256 * 2**20  # which are held whole


def open_table(path: Path, expect: Collection[str], options: ReadOptions) -> Table:
    grid = Grid(path, lambda: _rows(path, options.sheet), expect)
    return grid.table("Excel workbook", grid.batches)


def copy_with_cells(
    path: Path, name: str | None, width: int, added: Mapping[int, Sequence[Any]], target: Path
) -> None:
    """Appends cells to some rows, after their first `width`. The sheets, formulas and styles stay."""
    import openpyxl

    with reading(path, KIND):
        check_unpacked(path, MAX_COPIED_BYTES)
        book = openpyxl.load_workbook(path, keep_vba=path.suffix.lower() == ".xlsm")
        sheet = _sheet(path, book, name)
        for row, values in added.items():
            for column, value in enumerate(values, width + 1):
                cell = sheet.cell(row, column, value)
                cell.data_type = "s" if isinstance(value, str) else cell.data_type  # never a formula
        book.save(target)


def _rows(path: Path, name: str | None) -> Iterator[Row]:
    import openpyxl

    with reading(path, KIND), path.open("rb") as file:
        check_unpacked(path, MAX_UNPACKED_BYTES)
        check_unpacked(path, MAX_STRINGS_BYTES, "sharedStrings.xml")
        book: Any = openpyxl.load_workbook(file, read_only=True, data_only=True)
        for each in book.worksheets:
            each.reset_dimensions()  # Some programs record a wrong size.
        sheet = _sheet(path, book, name)
        yield from _filled_down(_cells(sheet), merged_cells(sheet))


def _sheet(path: Path, book: Any, name: str | None) -> Any:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if name is not None and name not in sheets:
        raise ReadError(f"{path} has no sheet {name!r}. It has {listing(sheets)}.")
    visible = [sheet for sheet in sheets.values() if sheet.sheet_state == "visible"]
    candidates = visible if name is None else [sheets[name]]
    # A cover sheet, or one of notes, has a single column.
    tables = [
        s for s in candidates if any("".join(row.cells[1:]).strip() for row in islice(_cells(s), HEAD_ROWS))
    ]
    if len(tables) > 1:
        raise ReadError(
            f"{path} has a table on several sheets: {listing(sheet.title for sheet in tables)}. "
            "Choose one with ",
            Option("sheet"),
            ", or save it alone.",
        )
    return (tables or candidates)[0]


def _cells(sheet: Any) -> Iterator[Row]:
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        yield Row(number, [cell_text(value) for value in values])


def _filled_down(rows: Iterator[Row], merged: dict[int, list[tuple[int, int]]]) -> Iterator[Row]:
    """A patient or a label that spans several rows is stored in the first alone."""
    spanning: dict[int, tuple[str, int]] = {}
    for number, cells in rows:
        for at, (text, last) in spanning.items():
            if number <= last and any(cells):
                cells += [""] * (at + 1 - len(cells))
                cells[at] = text
        spanning |= {at: (cells[at], last) for at, last in merged.get(number, ()) if at < len(cells)}
        yield Row(number, cells)
