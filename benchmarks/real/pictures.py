"""What the tasks on pictures share."""

import csv
from pathlib import Path

import numpy as np


def rows_of(table: Path) -> list[dict[str, str]]:
    with table.open(newline="") as file:
        return list(csv.DictReader(file))


def boxes_holding(mask: np.ndarray, places: list[dict]) -> np.ndarray:
    """Which instances have a marked pixel within their box."""
    boxes = np.rint([place["box"] for place in places] * np.tile(mask.shape[::-1], 2)).astype(int)
    return np.array([mask[top:bottom, left:right].any() for left, top, right, bottom in boxes])
