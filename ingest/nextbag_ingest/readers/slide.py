"""A whole-slide file, through OpenSlide. Its label and macro images can name a patient, and are not read."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import openslide
import tifffile
from PIL import Image

from nextbag_ingest import limits
from nextbag_ingest.contents import Media
from nextbag_ingest.errors import ReadError, reading
from nextbag_ingest.readers.file_bags import on_all_cores
from nextbag_ingest.readers.pages import MAX_PIXELS as PHOTO_PIXELS
from nextbag_ingest.readers.pyramid import OVERVIEW_PIXELS, Box, Level, down_to_overview, tiled_copy

MAX_PIXELS = 100_000_000_000
MAX_TILE_PIXELS = 4096**2
SMALLEST_SLIDE = 4096
"""A plain TIFF that is no larger than this on either side is a photograph."""

PATCH_PIXELS = 256
PATCH_MICRONS = 128
"""That is 20x, at which most models of tissue are trained."""
PLAUSIBLE_MICRONS = 20
"""For a pixel. Programs write 72 dots an inch where they know nothing."""

MASK_PIXELS = 4096
STAIN = 13
"""Tissue has at least this much colour, as the gap between its channels. Glass, dust and shadows are grey."""
TISSUE_SHARE = 0.15

_PLAIN_TILES = ("aperio", "generic-tiff", "philips")
"""These lay a level's tiles side by side, where other scanners overlap or offset them."""


def is_slide(tiff: Path) -> bool:
    """Whether a TIFF comes from a scanner, or is a pyramid of a slide's size."""
    vendor = openslide.OpenSlide.detect_format(tiff)
    if vendor != "generic-tiff":
        return vendor is not None
    try:
        with openslide.OpenSlide(tiff) as slide:
            width, height = slide.dimensions
            return width * height > PHOTO_PIXELS or (
                slide.level_count > 1 and max(width, height) > SMALLEST_SLIDE
            )
    except openslide.OpenSlideError:
        return False


@contextmanager
def open_slide(path: Path) -> Iterator["Slide"]:
    with reading(path, "a slide"), ExitStack() as opened:
        slide = opened.enter_context(openslide.OpenSlide(path))
        _check_size(path, slide)
        is_plain = slide.properties[openslide.PROPERTY_NAME_VENDOR] in _PLAIN_TILES
        yield Slide(path, slide, opened.enter_context(tifffile.TiffFile(path)) if is_plain else None)


def _check_size(path: Path, slide: openslide.OpenSlide) -> None:
    width, height = slide.dimensions
    if width * height > MAX_PIXELS:
        raise ReadError(f"{path} has {width:,} by {height:,} pixels; the limit is {MAX_PIXELS:,} in all")
    for level in range(slide.level_count):
        across, down = (
            int(slide.properties.get(f"openslide.level[{level}].tile-{side}", 1))
            for side in ("width", "height")
        )
        if across * down > MAX_TILE_PIXELS:
            raise ReadError(
                f"{path} has tiles of {across:,} by {down:,} pixels; the limit is {MAX_TILE_PIXELS:,} in all"
            )


def _can_be_copied(page: tifffile.TiffPage) -> bool:
    return (
        page.compression == tifffile.COMPRESSION.JPEG
        and page.photometric in (tifffile.PHOTOMETRIC.RGB, tifffile.PHOTOMETRIC.YCBCR)
        and (page.axes, page.samplesperpixel, page.bitspersample) == ("YXS", 3, 8)
        and all(side % 16 == 0 and side <= OVERVIEW_PIXELS for side in (page.tilewidth, page.tilelength))
    )


def _stained(overview: Image.Image) -> Image.Image:
    """White where there is tissue. The glass is the brightest there is, unless tissue fills the slide."""
    glass = np.percentile(np.asarray(overview.reduce(4)), 98, axis=(0, 1))
    white = glass if glass.min() > 200 else (255, 255, 255)
    balanced = overview.point([min(255, round(255 * value / top)) for top in white for value in range(256)])
    red, green, blue = map(np.asarray, balanced.split())
    colour = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
    return Image.fromarray((colour > STAIN).astype(np.uint8) * 255)


class Slide:
    def __init__(self, path: Path, slide: openslide.OpenSlide, tiff: tifffile.TiffFile | None) -> None:
        self._path, self._slide, self._tiff = path, slide, tiff
        self.size: tuple[int, int] = slide.dimensions
        stated = slide.properties.get
        power = float(stated(openslide.PROPERTY_NAME_OBJECTIVE_POWER) or 0)
        microns = float(stated(openslide.PROPERTY_NAME_MPP_X) or 0)
        self._microns = microns if 0 < microns < PLAUSIBLE_MICRONS else None
        # A scanner's 20x is only about half a micron, and is not worth resampling for that.
        scale = PATCH_MICRONS / PATCH_PIXELS / microns if self._microns else power / 20
        self.patch_size = PATCH_PIXELS * min(8, max(1, round(scale)))
        """In the slide's own pixels."""

    def _region(self, level: int, box: Box) -> Image.Image:
        downsample = self._slide.level_downsamples[level]
        corner = round(box[0] * downsample), round(box[1] * downsample)
        scanned = self._slide.read_region(corner, level, (box[2] - box[0], box[3] - box[1]))
        picture = Image.new("RGB", scanned.size, "white")
        picture.paste(scanned, mask=scanned)
        return picture

    @cached_property
    def _levels(self) -> list[Level]:
        pages = [page.aspage() for page in self._tiff.pages] if self._tiff else []
        tiled = sorted((page for page in pages if page.is_tiled), key=lambda page: -page.imagewidth)
        levels: list[Level] = []
        for number, size in enumerate(self._slide.level_dimensions):
            is_copied = len(tiled) == self._slide.level_count and _can_be_copied(tiled[number])
            is_needed = not levels or levels[-1].size[0] > 3 * size[0] or max(size) <= OVERVIEW_PIXELS
            if is_copied or is_needed:
                levels.append(
                    Level(size, partial(self._region, number), tiled[number] if is_copied else None)
                )
            if max(size) <= OVERVIEW_PIXELS:
                break
        return down_to_overview(levels)

    def tissue(self) -> list[tuple[int, int]]:
        """The top left corners of the patches that hold tissue, in reading order."""
        level = next(level for level in self._levels if max(level.size) <= MASK_PIXELS)
        stained = _stained(level.region((0, 0, *level.size)))
        across, down = (max(1, round(side / self.patch_size)) for side in self.size)
        width, height = (np.array([across, down]) * self.patch_size * level.size / self.size).tolist()
        covered = stained.crop((0, 0, math.ceil(width), math.ceil(height)))
        shares = covered.resize((across, down), Image.Resampling.BOX, (0, 0, width, height))
        rows, columns = np.nonzero(np.asarray(shares) >= 255 * TISSUE_SHARE)
        if not len(rows):
            raise ReadError(f"{self._path} shows no stained tissue")
        if len(rows) > limits.INSTANCES_PER_BAG:
            raise ReadError(
                f"{self._path} has {len(rows):,} patches; the limit is {limits.INSTANCES_PER_BAG:,}"
            )
        return list(zip((columns * self.patch_size).tolist(), (rows * self.patch_size).tolist(), strict=True))

    def patch(self, corner: tuple[int, int]) -> Image.Image:
        # Levels are a hair more than 2 or 4 times smaller.
        level = self._slide.get_best_level_for_downsample(1.01 * self.patch_size / PATCH_PIXELS)
        left, top, side = (
            round(value / self._slide.level_downsamples[level]) for value in (*corner, self.patch_size)
        )
        patch = self._region(level, (left, top, left + side, top + side))
        return patch.resize((PATCH_PIXELS, PATCH_PIXELS), Image.Resampling.BOX)

    def media(self) -> Media:
        return tiled_copy(self._levels, self._microns, on_all_cores)


def slide_media(path: Path) -> Media:
    with open_slide(path) as slide:
        return slide.media()
