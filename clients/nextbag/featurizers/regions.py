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

from nextbag.featurizers import Matrix, Record

BLOCKS = 64 * 96
"""A picture is scaled to about this many blocks of 4 x 4 pixels. Regions are made of blocks."""
REGIONS = 16
COMPACTNESS = 15
OWN_FEATURES = 6
Regions2D = NDArray[np.intp]


class Regions:
    """Six features of the region, then its difference in them from its neighbours to the N, E, S and W."""

    features = 5 * OWN_FEATURES

    def __init__(self) -> None:
        self.record: Record = {"name": "regions", "version": 1}

    def describe(self, picture: Image.Image) -> tuple[Matrix, list[dict[str, Any]]]:
        blocks = _describe_blocks(picture)
        regions = segmentation.slic(
            blocks[..., :3], REGIONS, COMPACTNESS / 100, convert2lab=False, start_label=0, max_num_iter=5
        )
        flat = regions.ravel()
        sums = [np.bincount(flat, blocks[..., feature].ravel()) for feature in range(OWN_FEATURES)]
        own = np.column_stack(sums) / np.bincount(flat)[:, None]
        sides = (regions, regions.T[::-1], regions[::-1], regions.T)
        instances = np.hstack([own, *(own - own[_neighbours_above(side)] for side in sides)])
        return instances.astype(np.float32), _places(regions)


def _describe_blocks(picture: Image.Image) -> Matrix:
    """CIELAB colour, and the energy of horizontal, vertical and diagonal Haar wavelets."""
    aspect = np.clip(picture.width / picture.height, 1 / 16, 16)
    columns, rows = round((BLOCKS * aspect) ** 0.5), round((BLOCKS / aspect) ** 0.5)
    scaled = picture.resize((4 * columns, 4 * rows), Image.Resampling.BILINEAR)
    colour = color.rgb2lab(np.asarray(scaled.reduce(4), np.float32) / 255)
    grey = np.asarray(scaled.convert("L"), np.float32)
    a, b, c, d = grey[::2, ::2], grey[::2, 1::2], grey[1::2, ::2], grey[1::2, 1::2]
    bands = np.dstack([a + b - c - d, a - b + c - d, a - b - c + d]) ** 2
    energy = bands[::2, ::2] + bands[::2, 1::2] + bands[1::2, ::2] + bands[1::2, 1::2]
    return np.dstack([colour, np.log1p(energy / 16)])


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
