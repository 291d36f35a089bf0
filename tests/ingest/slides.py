"""Made-up whole-slide files, as Aperio's scanners write them."""

import itertools

import h5py
import imagecodecs
import numpy as np
import tifffile

PINK, PURPLE, GLASS, LABEL = (230, 150, 200), (110, 60, 160), (244, 244, 240), (10, 200, 30)
PATIENT = "Patient 0042"
TILE = 256


def _write(tiff, pixels, about, **options):
    description = (
        f"Aperio Image Library v12\n{about}|AppMag = 20|MPP = {options.pop('microns', 0.5)}|User = {PATIENT}"
    )
    tiff.write(pixels, photometric="rgb", description=description, metadata=None, **options)


def slide(path, size=(2560, 2048), tissue=(512, 256, 1536, 1024), microns=0.5, compression="jpeg", levels=1):
    """Pink tissue on glass, purple in its first 256 pixels, with a green label and macro image."""
    pixels = np.full((size[1], size[0], 3), GLASS, np.uint8)
    left, top, right, bottom = tissue
    pixels[top:bottom, left:right] = PINK
    pixels[top : min(bottom, top + 256), left : left + 256] = PURPLE
    arguments = {"outcolorspace": "rgb"} if compression == "jpeg" else None
    options = {"tile": (240, 240), "compression": compression, "compressionargs": arguments}
    path.parent.mkdir(parents=True, exist_ok=True)
    with tifffile.TiffWriter(path) as tiff:
        _write(tiff, pixels, "slide", microns=microns, **options)
        _write(tiff, pixels[::16, ::16], "thumbnail")
        for level in range(1, levels):
            _write(tiff, pixels[:: 4**level, :: 4**level], "level", **options)
        for name, kind in ("label", 1), ("macro", 9):
            _write(tiff, np.full((64, 64, 3), LABEL, np.uint8), f"{name} 64x64", subfiletype=kind)
    return path


def large_slide(path, side, is_blank=False):
    """One tile over and over, at levels down to 1,024 pixels. It takes 1.3 bytes a pixel, unless blank."""
    noise = np.random.default_rng(0).integers(-25, 25, (TILE, TILE, 3)) + PINK
    tile = imagecodecs.jpeg8_encode(noise.astype(np.uint8), level=95, subsampling=(1, 1))
    with tifffile.TiffWriter(path, bigtiff=True) as tiff:
        while side >= 1024:
            tiles = itertools.chain(
                [tile], itertools.repeat(b"" if is_blank else tile, (side // TILE) ** 2 - 1)
            )
            shape = {"shape": (side, side, 3), "dtype": np.uint8, "tile": (TILE, TILE)}
            _write(tiff, tiles, "level", compression="jpeg", subsampling=(1, 1), **shape)
            side //= 4
    return path


def features(path, corners, **sizes):
    path.parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "w") as file:
        file["features"], file["coords"] = np.random.default_rng(0).random((len(corners), 4)), corners
        file["coords"].attrs.update(sizes)
    return path
