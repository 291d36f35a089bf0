"""A row of text, and what can be told from its cells."""

import re
from typing import NamedTuple

from nextbag_ingest.text import tidy

HEAD_ROWS = 50
"""How many rows are looked at to find a table's separator, sheet and header."""


class Row(NamedTuple):
    number: int
    """As a spreadsheet counts: from 1, blank rows and the header included."""
    cells: list[str]


def column_key(name: str) -> str:
    """`Bag ID`, `bagId` and `bag-id` are all `bag_id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", tidy(name))
    return re.sub(r"[\W_]+", "_", spaced.casefold()).strip("_")


def has_number(cells: list[str]) -> bool:
    """Whether a row holds data. Data frames name their columns 0, 1, 2, so such a run does not count."""
    numbers = [cell.strip() for cell in cells if re.fullmatch(r"\s*[-+]?[\d.,]+(e[-+]?\d+)?\s*", cell)]
    return bool(numbers) and not (len(numbers) > 2 and numbers == [str(n) for n in range(len(numbers))])


def width(cells: list[str]) -> int:
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def is_fence(cells: list[str]) -> bool:
    return cells[0].startswith("```") and not any(cells[1:])
