"""Rows as CSV, XLSX or JSON Lines, with users' text kept as text."""

import csv
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import orjson

from nextbag.campaign.cells import choices, guarded, how_to_answer
from nextbag.display import shown_value
from nextbag.replies import Status

Rows = Sequence[dict[str, Any]]
"""Every row has the same keys, in the order of the columns."""

LINK_COLUMNS = ("link", "media")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NARROWEST, _WIDEST = 16, 70  # characters


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _write_csv(path: Path, rows: Rows, status: Status) -> None:
    # Without the byte order mark, Excel takes UTF-8 for the local code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(rows[0])
        for row in rows:
            writer.writerow(
                value if _is_number(value) else guarded(shown_value(value)) for value in row.values()
            )


def _write_jsonl(path: Path, rows: Rows, status: Status) -> None:
    path.write_bytes(b"".join(orjson.dumps(row) + b"\n" for row in rows))


def _put(sheet: Any, row: int, column: int, value: Any) -> Any:
    cell = sheet.cell(row, column)
    if _is_number(value):
        cell.value = value
        return cell
    cell.number_format = "@"  # so that it is still text after an edit
    if value is not None:
        cell.value = _NOT_IN_XML.sub("\ufffd", shown_value(value))
        cell.data_type = "s"  # openpyxl takes a leading = for a formula
    return cell


def _write_xlsx(path: Path, rows: Rows, status: Status) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Labels", "B2"
    for column, name in enumerate(rows[0], 1):
        heading = _put(sheet, 1, column, name)
        heading.font = Font(bold=True)
        longest = max(len(shown_value(row[name])) for row in rows)
        sheet.column_dimensions[heading.column_letter].width = min(max(longest + 2, _NARROWEST), _WIDEST)
        for number, row in enumerate(rows, 2):
            cell = _put(sheet, number, column, row[name])
            cell.alignment = Alignment(vertical="top", wrap_text=name == "text")
            if name in LINK_COLUMNS and row[name]:
                cell.hyperlink, cell.font = cell.value, Font(color="0563C1", underline="single")
    sheet.auto_filter.ref = sheet.dimensions
    _add_drop_down(book, f"B2:B{len(rows) + 1}", status)
    book.save(path)


def _add_drop_down(book: Any, cells: str, status: Status) -> None:
    """The choices lie on a sheet of their own: an inline list holds no commas and only 255 characters."""
    from openpyxl.worksheet.datavalidation import DataValidation

    listed = book.create_sheet("Choices")
    listed.sheet_state = "hidden"
    for number, choice in enumerate(choices(status), 1):
        _put(listed, number, 1, choice)
    drop_down = DataValidation(
        type="list",
        formula1=f"Choices!$A$1:$A${listed.max_row}",
        allow_blank=True,
        showInputMessage=True,
        prompt=_NOT_IN_XML.sub("", how_to_answer(status))[:255],
    )
    drop_down.add(cells)
    book.worksheets[0].add_data_validation(drop_down)


WRITERS: dict[str, Callable[[Path, Rows, Status], None]] = {
    ".csv": _write_csv,
    ".xlsx": _write_xlsx,
    ".jsonl": _write_jsonl,
}
