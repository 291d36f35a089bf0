"""A sheet's merged cells, through openpyxl's private API.

Its public one tells of them only if it holds the whole workbook in memory.
"""

import re
from collections import defaultdict
from typing import Any

BLOCK_BYTES = 2**22
LONGEST_TAG = 256
# A parser would take as long again as reading the cells does.
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)["']\s*(?:/>|></[\w:]*mergeCell)""")


def merged_cells(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """The column and the last row of each, by its first row."""
    from openpyxl.worksheet.cell_range import CellRange

    ranges, block = set(), b""
    with sheet._get_source() as xml:
        while more := xml.read(BLOCK_BYTES):
            block = block[-LONGEST_TAG:] + more
            ranges.update(_MERGED.findall(block))
    merged = defaultdict(list)
    for cells in (CellRange(text.decode()) for text in ranges):
        merged[cells.min_row].append((cells.min_col - 1, cells.max_row))
    return merged
