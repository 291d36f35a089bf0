"""Excel workbooks."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from xml.parsers import expat

from nextbag_ingest.errors import ReadError, reading
from nextbag_ingest.rows.row import HEAD_ROWS, Row, width
from nextbag_ingest.text import cell_text, listing

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")


def sheet_rows(path: Path, name: str | None) -> Iterator[Row]:
    import openpyxl

    with reading(path, "an Excel workbook"), path.open("rb") as file:
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        if name is not None and name not in sheets:
            raise ReadError(f"{path} has no sheet {name!r}. It has {listing(sheets)}.")
        visible = [sheet for sheet in sheets.values() if sheet.sheet_state == "visible"]
        candidates = visible if name is None else [sheets[name]]
        # A cover sheet, or one of notes, has a single column.
        tables = [s for s in candidates if any(width(row.cells) > 1 for row in islice(_cells(s), HEAD_ROWS))]
        if len(tables) > 1:
            raise ReadError(
                f"{path} has a table on several sheets: {listing(sheet.title for sheet in tables)}. "
                "Choose one with --sheet, or save it alone."
            )
        sheet = (tables or candidates)[0]
        yield from _filled_down(_cells(sheet), _merged(sheet))


def _cells(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs record a wrong size.
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        yield Row(number, [cell_text(value) for value in values])


def _merged(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """The column and the last row of each merged cell, by its first row."""
    from openpyxl.worksheet.cell_range import CellRange

    merged = defaultdict(list)

    def note(tag: str, attributes: dict[str, str]) -> None:
        if tag.endswith("mergeCell"):
            cells = CellRange(attributes["ref"])
            merged[cells.min_row].append((cells.min_col - 1, cells.max_row))

    # openpyxl tells of merged cells only if it holds the whole workbook in memory.
    parser = expat.ParserCreate()
    parser.StartElementHandler = note
    with sheet._get_source() as xml:
        parser.ParseFile(xml)
    return merged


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
