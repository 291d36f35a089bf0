"""Excel workbooks."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from nextbag.errors import InputError
from nextbag.readers.contents import listing, reading
from nextbag.readers.rows.row import HEAD_ROWS, Row, cell_text, width

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")


def sheet_rows(path: Path, name: str | None) -> Iterator[Row]:
    import openpyxl

    with reading(path, "an Excel workbook"), path.open("rb") as file:
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        if name is not None and name not in sheets:
            raise InputError(f"{path} has no sheet {name!r}. It has {listing(sheets)}.")
        visible = [sheet for sheet in sheets.values() if sheet.sheet_state == "visible"]
        candidates = visible if name is None else [sheets[name]]
        # A cover sheet, or one of notes, has a single column.
        tables = [s for s in candidates if any(width(row.cells) > 1 for row in islice(_cells(s), HEAD_ROWS))]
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
