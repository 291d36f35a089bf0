"""A picture too large to be shown at once, as a TIFF that holds its levels of JPEG tiles and nothing else."""

import io
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import tifffile
from PIL import Image

from nextbag_ingest import limits
from nextbag_ingest.contents import Media

TILE_PIXELS = 512
OVERVIEW_PIXELS = 2048
"""The service composes what it shows first from the largest level that is no larger."""
HELD_PIXELS = 32_000_000
JPEG_QUALITY = 85

Box = tuple[int, int, int, int]
Map = Callable[[Callable[[Box], bytes], Iterable[Box]], Iterable[bytes]]


@dataclass(frozen=True)
class Level:
    size: tuple[int, int]
    region: Callable[[Box], Image.Image]
    """Gives RGB. The box may reach past the edge."""
    stored: tifffile.TiffPage | None = None
    """Where the level already exists as JPEG tiles, which are then copied as they are."""


def boxes(size: tuple[int, int], side: int) -> Iterator[Box]:
    for top, left in product(range(0, size[1], side), range(0, size[0], side)):
        yield left, top, left + side, top + side


def _reduced(finer: Level) -> Level:
    factor = min(4, max(finer.size) // (OVERVIEW_PIXELS // 2))
    width, height = (-(-side // factor) for side in finer.size)

    def region(box: Box) -> Image.Image:
        """Piece by piece, since the finer level may itself be made from a finer one."""
        picture = Image.new("RGB", (box[2] - box[0], box[3] - box[1]))
        for left, top, right, bottom in boxes(picture.size, TILE_PIXELS // 4):
            x, y = box[0] + left, box[1] + top
            if x < width and y < height:
                source = x * factor, y * factor, (box[0] + right) * factor, (box[1] + bottom) * factor
                picture.paste(finer.region(source).reduce(factor), (left, top))
        return picture

    if width * height > HELD_PIXELS:
        return Level((width, height), region)
    whole, turn = cache(lambda: region((0, 0, width, height))), threading.Lock()

    def held_region(box: Box) -> Image.Image:
        with turn:
            return whole().crop(box)

    return Level((width, height), held_region)


def down_to_overview(levels: list[Level]) -> list[Level]:
    return (
        levels
        if max(levels[-1].size) <= OVERVIEW_PIXELS
        else down_to_overview([*levels, _reduced(levels[-1])])
    )


def jpeg(picture: Image.Image) -> bytes:
    """Without the original's metadata, which may tell where a photograph was taken."""
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=JPEG_QUALITY, comment=b"", xmp=b"")
    return file.getvalue()


def _copied(level: Level, page: tifffile.TiffPage) -> dict[str, Any]:
    # Some scanners pad a level with whole tiles.
    columns, rows = -(-level.size[0] // page.tilewidth), -(-level.size[1] // page.tilelength)
    spans = np.array([page.dataoffsets, page.databytecounts]).T.reshape(*page.chunked[:2], 2)
    spans = spans[:rows, :columns].reshape(-1, 2)
    if spans[:, 1].sum() > limits.MEDIA_FILE_BYTES:
        raise ValueError(f"its tiles would pass the limit of {limits.MEDIA_FILE_BYTES:,} bytes")

    def tiles() -> Iterator[bytes]:
        file = page.parent.filehandle
        for start, size in spans:
            file.seek(int(start))
            if len(tile := file.read(int(size))) < size:
                raise ValueError("the file is cut short")
            yield tile

    is_rgb = page.photometric == tifffile.PHOTOMETRIC.RGB
    return {
        "data": tiles(),
        "tile": (page.tilelength, page.tilewidth),
        "jpegtables": page.jpegtables,
        "subsampling": (1, 1) if is_rgb else page.subsampling,
        "compressionargs": {"outcolorspace": "rgb" if is_rgb else "ycbcr"},
    }


def _encoded(level: Level, each: Map) -> dict[str, Any]:
    tiles = each(lambda box: jpeg(level.region(box)), boxes(level.size, TILE_PIXELS))
    return {"data": iter(tiles), "tile": (TILE_PIXELS, TILE_PIXELS)}


def tiled_copy(levels: list[Level], microns_per_pixel: float | None = None, each: Map = map) -> Media:
    """The same levels always give the same bytes, on which resuming an upload depends."""
    file = tempfile.SpooledTemporaryFile(limits.MEDIA_BYTES)  # noqa: SIM115 - it lives as long as the media
    with tifffile.TiffWriter(tifffile.FileHandle(file, "wb", name="tiles.tif"), bigtiff=True) as tiff:
        for level in levels:
            tiles = _copied(level, level.stored) if level.stored else _encoded(level, each)
            if microns_per_pixel:
                density = 10_000 / microns_per_pixel * level.size[0] / levels[0].size[0]
                tiles |= {"resolution": (density, density), "resolutionunit": "centimeter"}
            tiff.write(
                **tiles,
                shape=(level.size[1], level.size[0], 3),
                dtype=np.uint8,
                photometric="rgb",
                compression="jpeg",
                subfiletype=int(level is not levels[0]),
                metadata=None,
                software=False,
            )
    return Media.of("image/tiff", file)
