"""A large picture, stored as a TIFF that holds only levels of JPEG tiles, which are served as they are."""

import io
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import Image

from nextbag_store import media
from nextbag_store.errors import Invalid, Missing
from nextbag_store.files import Files

OVERVIEW_PIXELS = 2048
TILE_PIXELS = 2048
TILE_BYTES = 16 * 1024**2
LEVELS = 20
JPEG_QUALITY = 85
MICRONS: dict[int, int] = {tifffile.RESUNIT.CENTIMETER: 10_000, tifffile.RESUNIT.MICROMETER: 1}
# Without this marker, a JPEG decoder takes three channels for YCbCr.
_RGB_MARKER = b"\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00\x00"


@dataclass(frozen=True)
class Level:
    width: int
    height: int
    tile_width: int
    tile_height: int
    header: bytes
    """Takes the place of each tile's first two bytes, and holds what the tiles share."""
    spans: NDArray[np.int64]
    """Each tile's offset and size, by row and column."""


@dataclass(frozen=True)
class Pyramid:
    files: Files
    parts: media.Parts
    levels: list[Level]
    microns_per_pixel: float | None

    def tile(self, number: int, column: int, row: int) -> bytes:
        try:
            level = self.levels[number]
            start, size = level.spans[row, column].tolist()
        except (IndexError, OverflowError):
            raise Missing(f"The picture has no tile at level {number}, column {column}, row {row}.") from None
        if not size:  # scanners leave out bare glass
            return jpeg(Image.new("RGB", (level.tile_width, level.tile_height), "white"))
        return level.header + media.read(self.files, self.parts, start + 2, size - 2)

    def overview(self) -> bytes:
        number, level = next(
            each for each in enumerate(self.levels) if max(each[1].width, each[1].height) <= OVERVIEW_PIXELS
        )
        picture = Image.new("RGB", (level.width, level.height), "white")
        for row, column in np.ndindex(level.spans.shape[:2]):
            stored = io.BytesIO(self.tile(number, column, row))
            try:
                tile = Image.open(stored, formats=["JPEG"])
                if max(tile.size) > TILE_PIXELS:
                    raise ValueError("it is too large")
                picture.paste(tile, (column * level.tile_width, row * level.tile_height))
            except (OSError, Image.DecompressionBombError, ValueError) as error:
                raise Invalid(f"A tile of this picture is damaged: {error}.") from None
        return jpeg(picture)


def jpeg(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=JPEG_QUALITY)
    return file.getvalue()


def _level(page: Any, finer: Level | None) -> Level:
    if not page.is_tiled or page.compression != tifffile.COMPRESSION.JPEG or page.subifds:
        raise ValueError(f"its image {page.index + 1} is not one level of JPEG tiles")
    width, height = page.imagewidth, page.imagelength
    if finer and not (
        width <= finer.width and abs(finer.height * width / finer.width - height) <= 2 + height / 50
    ):
        raise ValueError(f"its image {page.index + 1} is not a smaller copy of the one before")
    if max(page.tilewidth, page.tilelength) > TILE_PIXELS or max(page.databytecounts) > TILE_BYTES:
        raise ValueError(f"its tiles are larger than {TILE_PIXELS} pixels or {TILE_BYTES:,} bytes")
    marker = _RGB_MARKER if page.photometric == tifffile.PHOTOMETRIC.RGB else b""
    grid = -(-height // page.tilelength), -(-width // page.tilewidth), 2
    spans = np.array([page.dataoffsets, page.databytecounts], np.int64).T.reshape(grid)
    header = b"\xff\xd8" + marker + (page.jpegtables or b"")[2:-2]
    return Level(width, height, page.tilewidth, page.tilelength, header, spans)


@lru_cache(32)
def open_pyramid(files: Files, parts: media.Parts) -> Pyramid:
    """Refuses a scanner's own file, whose label and macro images can name a patient."""
    levels: list[Level] = []
    try:
        with tifffile.TiffFile(io.BufferedReader(media.MediaReader(files, parts)), name="media") as tiff:
            for page in tiff.pages:
                levels.append(_level(page, levels[-1] if levels else None))
                if len(levels) > LEVELS:
                    raise ValueError(f"it has more than {LEVELS} levels")
            first = tiff.pages.first
            microns = (
                MICRONS[first.resolutionunit] / first.resolution[0]
                if first.resolutionunit in MICRONS
                else None
            )
        if max(levels[-1].width, levels[-1].height) > OVERVIEW_PIXELS:
            raise ValueError(f"it has no level of up to {OVERVIEW_PIXELS} pixels")
    except (tifffile.TiffFileError, ValueError, LookupError, TypeError, ArithmeticError) as error:
        raise Invalid(f"This TIFF cannot be shown: {error}. An import converts any slide.") from None
    return Pyramid(files, parts, levels, microns)
