"""A sheet's merged cells, through openpyxl's private API.

Its public one tells of them only if it holds the whole workbook in memory.
"""

from collections import defaultdict
from typing import Any
from xml.parsers import expat


def merged_cells(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """The column and the last row of each, by its first row."""
    from openpyxl.worksheet.cell_range import CellRange

    merged = defaultdict(list)

    def note(tag: str, attributes: dict[str, str]) -> None:
        if tag.endswith("mergeCell"):
            cells = CellRange(attributes["ref"])
            merged[cells.min_row].append((cells.min_col - 1, cells.max_row))

    parser = expat.ParserCreate()
    parser.StartElementHandler = note
    with sheet._get_source() as xml:
        parser.ParseFile(xml)
    return merged
