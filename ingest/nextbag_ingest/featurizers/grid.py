"""The cells into which a picture is cut."""

from dataclasses import dataclass
from typing import Any, Self

from PIL import Image

from nextbag_ingest.contents import Matrix

CELLS = 256
"""The most that the learners take one by one."""

LARGE_PIXELS = 448 * 448
"""A picture of this many pixels or more is looked at in twice the detail."""


@dataclass(frozen=True, slots=True)
class Grid:
    rows: int
    columns: int
    zoom: int = 1

    @classmethod
    def over(cls, picture: Image.Image) -> Self:
        """Cells that are about square, whatever the picture's shape."""
        columns = min(CELLS, max(1, round((CELLS * picture.width / picture.height) ** 0.5)))
        return cls(CELLS // columns, columns, 2 if picture.width * picture.height >= LARGE_PIXELS else 1)

    def fit(self, picture: Image.Image, cell_pixels: int) -> Image.Image:
        """The whole picture, with `zoom` times this many pixels along the side of a cell."""
        side = cell_pixels * self.zoom
        return picture.resize((side * self.columns, side * self.rows), Image.Resampling.BICUBIC)

    def by_cell(self, values: Matrix) -> Matrix:
        """(cells, places in a cell, ...) from values that are laid out as the picture is."""
        height, width, *rest = values.shape
        blocks = values.reshape(self.rows, height // self.rows, self.columns, width // self.columns, *rest)
        return blocks.swapaxes(1, 2).reshape(self.rows * self.columns, -1, *rest)

    def places(self) -> list[dict[str, Any]]:
        xs, ys = ([round(at / count, 4) for at in range(count + 1)] for count in (self.columns, self.rows))
        return [
            {"box": [xs[x], ys[y], xs[x + 1], ys[y + 1]]}
            for y in range(self.rows)
            for x in range(self.columns)
        ]
