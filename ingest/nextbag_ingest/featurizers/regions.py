"""A photograph as regions, each described by its colour and texture and by how its neighbours differ.

After section 3.1 of Wu, Zhang, Wan and Yue, "A New Multiple Instance Learning Algorithm based on
Instance-Consistency" (2017).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from skimage import color, measure, segmentation

from nextbag_ingest.contents import Matrix
from nextbag_ingest.featurizers import Record

BLOCKS = 64 * 96
"""A picture is scaled to about this many blocks of 4 x 4 pixels. Regions are made of blocks."""
REGIONS = 24
COMPACTNESS = 0.2
OWN_FEATURES = 9
Regions2D = NDArray[np.intp]


class Regions:
    """Nine features of the region, then its difference in them from its neighbours to the N, E, S and W."""

    features = 5 * OWN_FEATURES

    def __init__(self, wanted: Record | None = None) -> None:
        self.record: Record = {"name": "regions", "version": 1}

    def describe(self, picture: Image.Image) -> tuple[Matrix, list[dict[str, Any]]]:
        colour, fine, coarse = _blocks(picture)
        regions = segmentation.slic(
            colour, REGIONS, COMPACTNESS, convert2lab=False, start_label=0, max_num_iter=5
        )
        means = (_region_means(regions, values) for values in (colour, colour**2, fine, coarse))
        own = _colour_and_texture(*means)
        sides = (regions, regions.T[::-1], regions[::-1], regions.T)
        instances = np.hstack([own, *(own - own[_neighbours_above(side)] for side in sides)])
        return instances.astype(np.float32), _places(regions)


def _blocks(picture: Image.Image) -> tuple[Matrix, Matrix, Matrix]:
    """Each block's CIELAB colour, and its three Haar wavelet amplitudes at 2 and at 4 pixels."""
    aspect = np.clip(picture.width / picture.height, 1 / 16, 16)
    columns, rows = round((BLOCKS * aspect) ** 0.5), round((BLOCKS / aspect) ** 0.5)
    scaled = picture.resize((4 * columns, 4 * rows), Image.Resampling.BICUBIC)
    colour = color.rgb2lab(np.asarray(scaled.reduce(4), np.float32) / 255)
    halved, fine = _haar(np.asarray(scaled.convert("L"), np.float32))
    return colour, np.sqrt(sum(_quarters(fine**2)) / 4), np.abs(_haar(halved)[1])


def _quarters(values: Matrix) -> tuple[Matrix, Matrix, Matrix, Matrix]:
    return values[::2, ::2], values[::2, 1::2], values[1::2, ::2], values[1::2, 1::2]


def _haar(grey: Matrix) -> tuple[Matrix, Matrix]:
    """The picture at half its size, and its horizontal, vertical and diagonal detail."""
    a, b, c, d = _quarters(grey)
    return (a + b + c + d) / 4, np.dstack([a + b - c - d, a - b + c - d, a - b - c + d])


def _region_means(regions: Regions2D, values: Matrix) -> Matrix:
    flat = regions.ravel()
    sums = np.array([np.bincount(flat, channel) for channel in values.reshape(flat.size, -1).T])
    means: Matrix = sums / np.bincount(flat)
    return means


def _colour_and_texture(colour: Matrix, squares: Matrix, fine: Matrix, coarse: Matrix) -> Matrix:
    """Raw wavelet bands rise and fall together, so texture is given as one strength and three ratios.

    The constants added below keep noise from setting the hue of a grey or the direction of a smooth patch.
    """

    def level(amplitude: Matrix) -> Matrix:
        return np.log(amplitude + 2)

    lightness, a, b = colour
    chroma = np.hypot(a, b)
    spread = np.sqrt(np.maximum(squares - colour**2, 0))[1:].sum(axis=0)
    horizontal, vertical, diagonal = level(fine + coarse)
    return np.column_stack(
        [
            lightness / 100,
            a / (chroma + 8),
            b / (chroma + 8),
            np.sqrt(chroma) / 8,
            np.sqrt(spread) / 8,
            np.sqrt(fine.sum(axis=0)) / 12,
            horizontal - vertical,
            diagonal - (horizontal + vertical) / 2,
            level(fine.sum(axis=0)) - level(coarse.sum(axis=0)),
        ]
    )


def _neighbours_above(regions: Regions2D) -> NDArray[np.intp]:
    """For each region, the one along most of its upper border. At the picture's edge, the region itself."""
    count = regions.max() + 1
    above, below = regions[:-1], regions[1:]
    border = above != below
    lengths = np.bincount(below[border] * count + above[border], minlength=count * count).reshape(
        count, count
    )
    lengths[np.diag_indices(count)] = np.bincount(regions[0], minlength=count)
    neighbours: NDArray[np.intp] = lengths.argmax(axis=1)
    return neighbours


def _places(regions: Regions2D) -> list[dict[str, Any]]:
    size = np.array(regions.shape[::-1])
    places = []
    for number, (rows, columns) in enumerate(ndimage.find_objects(regions + 1)):
        mask = np.pad(regions[rows, columns] == number, 1)
        contour = max(measure.find_contours(mask, 0.5), key=len)  # type: ignore[no-untyped-call]
        contour = measure.approximate_polygon(contour, 1)  # type: ignore[no-untyped-call]
        outline = (contour[:-1, ::-1] + [columns.start - 0.5, rows.start - 0.5]) / size
        box = np.array([[columns.start, rows.start], [columns.stop, rows.stop]]) / size
        places.append({"box": box.round(3).ravel().tolist(), "outline": outline.round(3).tolist()})
    return places
