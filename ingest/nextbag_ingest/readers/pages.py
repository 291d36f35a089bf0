"""The pages of a picture file as upright 8-bit RGB. A TIFF stack or an animation has several."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps

from nextbag_ingest.errors import ReadError, reading

MAX_PAGES = 1000
MAX_PIXELS = 179_000_000  # of one page; Pillow has the same limit
WHITE_LEVELS = (1, 255, 1023, 4095, 16383, 65535)
"""Many sensors fill only 10, 12 or 14 of their 16 bits, which would look black."""
_PNG_16_BIT_COLOUR = (b"\x10\x02", b"\x10\x04", b"\x10\x06")  # bytes 24 and 25: bit depth, colour type


class _Deep:
    """Samples of more than 8 bits, which Pillow would clip at 255 or cut to their high byte."""

    def __init__(self, samples: NDArray[Any], orientation: int = 1) -> None:
        values = np.nan_to_num(samples.astype(np.float32), posinf=0, neginf=0)
        has_alpha = samples.shape[2] in (2, 4)
        self.colour = values[..., :-1] if has_alpha else values
        opaque = 1 if samples.dtype.kind == "f" else np.iinfo(samples.dtype).max
        self._alpha = [values[..., -1].clip(0, opaque) * (255 / opaque)] if has_alpha else []
        self._orientation = orientation

    def as_8_bits(self, black: float, white: float) -> Image.Image:
        samples = np.rint(np.dstack([(self.colour - black) * (255 / (white - black)), *self._alpha]))
        picture = Image.fromarray((samples[..., 0] if samples.shape[2] == 1 else samples).astype(np.uint8))
        picture.getexif()[ExifTags.Base.Orientation] = self._orientation
        return picture


_Page = Image.Image | _Deep


class Pages:
    def __init__(self, path: Path) -> None:
        if path.suffix.lower() == ".heic":
            raise ReadError(f"{path}: HEIC is not read. Export the photograph as JPEG.")
        self._path, self._pixels = path, 0
        self.is_jpeg = False
        self.longest_side = 0
        """Of the page that was decoded last, as it is stored."""
        with self._decoders() as decoders:
            self._count = len(decoders)
        if self._count > MAX_PAGES:
            raise ReadError(f"{path} has {self._count:,} pages; the limit is {MAX_PAGES:,}. Split it.")

    def __len__(self) -> int:
        return self._count

    def first(self, pixels: int) -> Image.Image:
        [page] = islice(self.reduced(pixels), 1)
        return page

    def reduced(self, pixels: int) -> Iterator[Image.Image]:
        """Decodes one page at a time, with at most `pixels` a side."""
        self._pixels = pixels
        with self._decoders() as decoders:
            stack_range = None
            for decode in decoders:
                page = decode()
                if isinstance(page, _Deep):
                    # One scale for all, or a dark page would be brightened.
                    stack_range = stack_range or _range(
                        [page] if len(decoders) == 1 else (d() for d in decoders)
                    )
                    page = page.as_8_bits(*stack_range)
                # The next frame of an animation is drawn over this one.
                page = page.copy() if len(decoders) > 1 else page
                ImageOps.exif_transpose(page, in_place=True)
                picture = _on_white(page)
                self.longest_side = self.longest_side if self.is_jpeg else max(picture.size)
                picture.thumbnail((self._pixels, self._pixels))
                yield picture

    @contextmanager
    def _decoders(self) -> Iterator[list[Callable[[], _Page]]]:
        path = self._path
        with reading(path, "a picture"), path.open("rb") as file:
            head = file.read(26)
            if head[:2] in (b"II", b"MM"):
                import tifffile

                with tifffile.TiffFile(path) as tiff:
                    # Thumbnails and the levels of a pyramid repeat a page.
                    pages = [page.aspage() for page in tiff.pages]
                    pages = [page for page in pages if not (page.is_reduced or page.is_mask)] or pages[:1]
                    if tiff.series[0].is_truncated:
                        raise ReadError(
                            f"{path} is a stack that lists only its first page. Save it in parts."
                        )
                    yield [decode for page in pages for decode in self._tiff_decoders(page)]
            elif head.startswith(b"\x89PNG") and head[24:] in _PNG_16_BIT_COLOUR:
                yield [self._deep_png]
            else:
                with Image.open(file) as stored:
                    # A camera's JPEG may carry a preview or a depth map as a second frame.
                    self.is_jpeg, self.longest_side = stored.format in ("JPEG", "MPO"), max(stored.size)
                    count = 1 if stored.format == "MPO" else getattr(stored, "n_frames", 1)
                    yield [partial(self._frame, stored, number) for number in range(count)]

    def _frame(self, stored: Image.Image, number: int) -> _Page:
        stored.seek(number)
        # A JPEG can be decoded at a fraction of its size, for a fraction of the time.
        scale = 0.9 * min(1.0, self._pixels / max(stored.size))
        stored.draft(None, (max(1, int(stored.width * scale)), max(1, int(stored.height * scale))))
        if stored.mode.startswith(("I", "F")):
            return _Deep(np.atleast_3d(np.asarray(ImageOps.exif_transpose(stored))))
        return stored

    def _tiff_decoders(self, page: Any) -> list[Callable[[], _Page]]:
        if page.imagewidth * page.imagelength > MAX_PIXELS:
            raise ReadError(
                f"{self._path} has more than {MAX_PIXELS:,} pixels. Reduce it, or cut it into tiles."
            )
        orientation = page.tags.valueof("Orientation", 1)

        def by_pillow() -> _Page:
            with Image.open(self._path) as stored:
                frame = self._frame(stored, page.index)
                return frame if isinstance(frame, _Deep) else ImageOps.exif_transpose(frame)

        def channels(chosen: slice) -> _Deep:
            return _Deep(np.moveaxis(page.asarray(), page.axes.index("S"), -1)[..., chosen], orientation)

        is_transparent = any(page.extrasamples)
        if page.photometric.name == "RGB" and page.bitspersample > 8:
            return [partial(channels, slice(3 + is_transparent))]
        if page.photometric.name == "MINISBLACK" and page.samplesperpixel > 1 and not is_transparent:
            return [partial(channels, slice(at, at + 1)) for at in range(page.samplesperpixel)]
        return [by_pillow]

    def _deep_png(self) -> _Deep:
        import imagecodecs

        with Image.open(self._path) as stored:  # which refuses too many pixels
            orientation = stored.getexif().get(ExifTags.Base.Orientation, 1)
        return _Deep(imagecodecs.png_decode(self._path.read_bytes()), orientation)


def _range(pages: Iterable[_Page]) -> tuple[float, float]:
    """The values that become black and white."""
    ends = np.array([(page.colour.min(), page.colour.max()) for page in pages if isinstance(page, _Deep)])
    black = min(0.0, float(ends.min()))
    peak = float(ends.max()) - black
    return black, black + next((level for level in WHITE_LEVELS if peak <= level), peak)


def _on_white(picture: Image.Image) -> Image.Image:
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return picture if picture.mode == "RGB" else picture.convert("RGB")
