"""A picture file as it is shown: upright 8-bit RGB, with the pages of a stack side by side."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from nextbag_ingest.contents import Loaded, Matrix, Media
from nextbag_ingest.featurizers import PictureFeaturizer
from nextbag_ingest.readers.pages import Pages
from nextbag_ingest.readers.pyramid import OVERVIEW_PIXELS, Level, down_to_overview, jpeg, tiled_copy

DESCRIBED_PIXELS = 1024
SHOWN_PIXELS = 8192
SHEET_PIXELS = 2048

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
    """At the size at which it is described."""
    pages = Pages(path)
    return pages.first(DESCRIBED_PIXELS) if len(pages) == 1 else _sheet(pages, lambda page: [])[0]


def describe_picture(path: Path, featurizer: PictureFeaturizer) -> Loaded:
    """A stack is one bag, with the instances of all its pages."""
    instances = []

    def describe(page: Image.Image) -> list[Place]:
        matrix, places = featurizer.describe(page)
        instances.append(matrix)
        return places

    pages = Pages(path)
    if len(pages) > 1:
        sheet, places = _sheet(pages, describe)
        return Loaded(np.concatenate(instances), places, display_copy(sheet))
    picture = pages.first(SHOWN_PIXELS)
    media, scale = display_copy(picture), pages.longest_side / max(picture.size)
    meta = {"pixels": [round(side * scale) for side in picture.size]} if scale > 1 else {}
    if pages.is_jpeg and max(picture.size) > DESCRIBED_PIXELS:
        picture = pages.first(DESCRIBED_PIXELS)  # quicker than to reduce the one in hand
    picture.thumbnail((DESCRIBED_PIXELS, DESCRIBED_PIXELS))
    places = describe(picture)
    return Loaded(instances[0], places, media, meta=meta)


def describe_whole(featurizer: PictureFeaturizer, picture: Image.Image) -> Matrix:
    """One instance for a tile or a patch: the mean of what the featurizer makes of it."""
    cells, _ = featurizer.describe(picture)
    instance: Matrix = cells.mean(axis=0, dtype=np.float32).astype(cells.dtype)
    return instance


def _sheet(pages: Pages, places_of: Callable[[Image.Image], list[Place]]) -> tuple[Image.Image, list[Place]]:
    sheet, places = None, []
    for number, page in enumerate(pages.reduced(DESCRIBED_PIXELS)):
        sheet = sheet or ContactSheet(len(pages), page)
        places += sheet.add(number, page, places_of(page))
    assert sheet is not None
    return sheet.picture, places


def picture_media(path: Path) -> Media:
    pages = Pages(path)
    return display_copy(pages.first(SHOWN_PIXELS) if len(pages) == 1 else open_picture(path))


def display_copy(picture: Image.Image) -> Media:
    if max(picture.size) <= OVERVIEW_PIXELS:
        return Media("image/jpeg", jpeg(picture))
    return tiled_copy(down_to_overview([Level(picture.size, picture.crop)]))
