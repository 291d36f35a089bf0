"""Any picture as upright 8-bit RGB, at the size at which it is shown."""

import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from nextbag_ingest.contents import Media
from nextbag_ingest.errors import ReadError, reading

DISPLAY_PIXELS = 1024
JPEG_QUALITY = 85


def open_picture(path: Path) -> Image.Image:
    if path.suffix.lower() == ".heic":
        raise ReadError(f"{path}: HEIC is not read. Export the photograph as JPEG.")
    with reading(path, "a picture"), Image.open(path) as stored:
        # A JPEG can be decoded at a fraction of its size, for a fraction of the time.
        scale = min(1.0, DISPLAY_PIXELS / max(stored.size))
        stored.draft(
            None, (max(1, int(stored.width * scale * 0.9)), max(1, int(stored.height * scale * 0.9)))
        )
        picture = _as_rgb(ImageOps.exif_transpose(stored))
        picture.thumbnail((DISPLAY_PIXELS, DISPLAY_PIXELS))
        return picture


def display_copy(picture: Image.Image) -> Media:
    """A JPEG without the original's metadata, which may tell where the photograph was taken."""
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=JPEG_QUALITY, comment=b"", xmp=b"")
    return Media("image/jpeg", file.getvalue())


def _as_rgb(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):
        picture = _as_8_bits(picture)
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return picture.convert("RGB")


def _as_8_bits(picture: Image.Image) -> Image.Image:
    """Pillow would clip these at 255. Many sensors fill only 12 of the 16 bits, which would look black."""
    values = np.nan_to_num(np.array(picture, dtype=np.float32), posinf=0, neginf=0)
    values -= min(0, values.min())
    peak = float(values.max())
    white = next((level for level in (1, 255, 4095, 65535) if peak <= level), peak)
    return Image.fromarray(np.rint(values * (255 / white)).astype(np.uint8))
