"""A picture as a grid of cells, described by filters that need no download."""

from typing import Any

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage import color

from nextbag_ingest.contents import Matrix
from nextbag_ingest.featurizers import Record
from nextbag_ingest.featurizers.grid import Grid

CELL_PIXELS = 16
SCALES = 4
"""Each has half the resolution of the one before."""

STRENGTHS, PEAKS, COLOURS = 5, 6, 3
FINE_STRENGTHS = 2 * STRENGTHS

BLACK_LEVEL = 16
FAINT = 0.002
"""These two are added before a logarithm or a ratio is taken, so that noise in the dark makes no contrast."""


class Textures:
    """A cell's colour and texture, those of its surroundings, and how far its spots and lines stand out."""

    features = 3 * COLOURS + SCALES * (2 * STRENGTHS + PEAKS) + FINE_STRENGTHS

    def __init__(self, wanted: Record | None = None) -> None:
        self.record: Record = {"name": "textures", "version": 1}

    def describe(self, picture: Image.Image) -> tuple[Matrix, list[dict[str, Any]]]:
        grid = Grid.over(picture)
        fitted = grid.fit(picture, CELL_PIXELS)
        colours = grid.by_cell(color.rgb2lab(np.asarray(fitted.reduce(4), np.float32) / 255))
        strengths, peaks = _responses(grid, fitted)
        colour, texture = colours.mean(axis=1), np.log(strengths + FAINT)

        def around(values: Matrix, cells: float, slope: tuple[int, int] = (0, 0)) -> Matrix:
            laid_out = values.reshape(grid.rows, grid.columns, -1)
            smooth: Matrix = ndimage.gaussian_filter(laid_out, cells, slope, axes=(0, 1))
            return smooth.reshape(values.shape)

        fine = texture[:, :FINE_STRENGTHS]
        change = np.hypot(around(fine, 1, (1, 0)), around(fine, 1, (0, 1)))
        standing_out = (peaks + FAINT / 2) / (around(peaks, 2) + FAINT / 2)
        own, surroundings = (
            [colour, colours.std(axis=1), texture],
            [around(colour, 1.5), around(texture, 1.5)],
        )
        return np.hstack([*own, *surroundings, change, standing_out], dtype=np.float32), grid.places()


def _responses(grid: Grid, picture: Image.Image) -> tuple[Matrix, Matrix]:
    """For each cell at each scale: the strength of five derivatives, and the peak of six kinds of mark.

    The marks are dark and bright lines, dark and bright spots, and upright and level edges. Brightness is
    taken in logarithms, so that exposure changes little.
    """
    grey, strengths, peaks = np.log(np.asarray(picture.convert("L"), np.float32) + BLACK_LEVEL), [], []
    for _ in range(SCALES):
        grey = ndimage.gaussian_filter(grey, 1)
        y, x = np.gradient(grey)
        (yy, xy), xx = np.gradient(y), np.gradient(x, axis=1)
        curvature, elongation = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
        marks = [sign * curvature + stretch for stretch in (elongation, -elongation) for sign in (1, -1)]
        strengths += [np.sqrt(grid.by_cell(each**2).mean(axis=1)) for each in (x, y, xx, yy, xy)]
        peaks += [grid.by_cell(each).max(axis=1, initial=0) for each in (*marks, abs(x), abs(y))]
        grey = (grey[::2, ::2] + grey[::2, 1::2] + grey[1::2, ::2] + grey[1::2, 1::2]) / 4
    return np.column_stack(strengths), np.column_stack(peaks)
