"""A picture file as it is shown: upright 8-bit RGB, with the pages of a stack side by side."""

import io
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from nextbag_ingest.contents import Matrix, Media
from nextbag_ingest.featurizers import PictureFeaturizer
from nextbag_ingest.readers.pages import Pages

DISPLAY_PIXELS = 1024
SHEET_PIXELS = 2048
JPEG_QUALITY = 85

Place = dict[str, Any]


class ContactSheet:
    """Pages in a grid, whose cells have the shape of the first."""

    def __init__(self, pages: int, first: Image.Image) -> None:
        self._columns = math.ceil(math.sqrt(pages))
        grid = np.array([self._columns, math.ceil(pages / self._columns)])
        scale = min(1.0, SHEET_PIXELS / (grid * first.size).max())
        self._cell = np.maximum(1, np.array(first.size) * scale).astype(int)
        self.picture = Image.new("RGB", tuple((grid * self._cell).tolist()), "white")

    def add(self, number: int, page: Image.Image, places: list[Place]) -> list[Place]:
        """Returns the page's places as places on the sheet."""
        corner, page = self._cell * divmod(number, self._columns)[::-1], page.copy()
        page.thumbnail(tuple(self._cell.tolist()))
        self.picture.paste(page, tuple(corner.tolist()))

        def moved(points: Any) -> Any:
            on_sheet = (corner + np.reshape(points, (-1, 2)) * page.size) / self.picture.size
            return on_sheet.reshape(np.shape(points)).round(4).tolist()

        return [
            place
            | {key: moved(place[key]) for key in ("box", "outline") if key in place}
            | {"page": number + 1}
            for place in places
        ]


def open_picture(path: Path) -> Image.Image:
    return _shown(path, lambda page: [])[0]


def describe_picture(path: Path, featurizer: PictureFeaturizer) -> tuple[Matrix, list[Place], Media]:
    """A stack is one bag, with the instances of all its pages."""
    instances = []

    def describe(page: Image.Image) -> list[Place]:
        matrix, places = featurizer.describe(page)
        instances.append(matrix)
        return places

    picture, places = _shown(path, describe)
    return np.concatenate(instances), places, display_copy(picture)


def _shown(path: Path, places_of: Callable[[Image.Image], list[Place]]) -> tuple[Image.Image, list[Place]]:
    pages = Pages(path, DISPLAY_PIXELS)
    if len(pages) == 1:
        [page] = pages
        return page, places_of(page)
    sheet, places = None, []
    for number, page in enumerate(pages):
        sheet = sheet or ContactSheet(len(pages), page)
        places += sheet.add(number, page, places_of(page))
    assert sheet is not None
    return sheet.picture, places


def display_copy(picture: Image.Image) -> Media:
    """A JPEG without the original's metadata, which may tell where the photograph was taken."""
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=JPEG_QUALITY, comment=b"", xmp=b"")
    return Media("image/jpeg", file.getvalue())
