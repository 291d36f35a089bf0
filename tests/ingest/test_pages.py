import io

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

from nextbag import read
from tests.ingest.samples import scene, write

PIXELS = np.asarray(scene())


def shown(path):
    [bag] = read(path)
    return np.asarray(Image.open(io.BytesIO(bag.media.data)), float)


def deep(bits):
    return np.rint(PIXELS * ((2**bits - 1) / 255)).astype(np.uint16)


@pytest.mark.parametrize(
    ("samples", "saved"),
    [
        (deep(10), {}),
        (deep(12), {}),
        (deep(12), {"bitspersample": 12}),
        (deep(12), {"compression": "lzw", "byteorder": ">"}),
        (np.moveaxis(deep(12), 2, 0), {"planarconfig": "separate"}),
        (np.dstack([deep(12), np.full(PIXELS.shape[:2], 65535, np.uint16)]), {}),
        (np.rot90(deep(12)), {"extratags": [(274, "H", 1, 6)]}),
        (deep(14), {"tile": (32, 32)}),
        (deep(16), {}),
        (PIXELS.astype(np.float32) / 255, {}),
        (PIXELS, {"compression": "lzw"}),
    ],
)
def test_a_colour_tiff_of_any_depth_keeps_its_colours(tmp_path, samples, saved):
    tifffile.imwrite(tmp_path / "a.tif", samples, photometric="rgb", **saved)
    assert np.abs(shown(tmp_path) - PIXELS).mean() < 5


def test_so_does_a_png(tmp_path):
    assert (
        np.abs(shown(write(tmp_path, "a.png", bytes(imagecodecs.png_encode(deep(12))))) - PIXELS).mean() < 5
    )


@pytest.mark.parametrize("name", ["a.tif", "a.gif"])
def test_a_stack_is_one_bag_of_all_its_pages(tmp_path, name):
    pages = [scene((30, 30, 200), seed=1), scene((30, 200, 30), seed=2), scene()]
    pages[0].save(tmp_path / name, save_all=True, append_images=pages[1:])
    [bag] = read(tmp_path, featurizer="regions")
    assert {place["page"] for place in bag.instance_meta} == {1, 2, 3}
    red = [place for place, row in zip(bag.instance_meta, bag.instances, strict=True) if row[1] > 0.7]
    sheet = shown(tmp_path)
    assert (sheet.shape, {place["page"] for place in red}) == ((128, 192, 3), {3})
    for place in red:
        left, top, right, bottom = place["box"]
        assert np.abs(sheet[int(64 * (top + bottom)), int(96 * (left + right))] - (200, 30, 30)).max() < 30


@pytest.mark.parametrize(
    "saved", [{"imagej": True}, {"photometric": "minisblack", "planarconfig": "separate"}]
)
def test_a_dark_page_of_a_stack_stays_dark(tmp_path, saved):
    tifffile.imwrite(
        tmp_path / "a.tif", np.stack([np.full((32, 32), n, np.uint16) for n in (240, 4000)]), **saved
    )
    np.testing.assert_allclose(shown(tmp_path)[16, [8, 56], 0], [15, 249], atol=2)


def test_a_thumbnail_is_no_page(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        file.write(PIXELS[::4, ::4], subfiletype=1)
        file.write(PIXELS)
    assert shown(tmp_path).shape == PIXELS.shape


def test_a_stack_past_the_limit_is_named(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.zeros((1001, 8, 8), np.uint8))
    source = read(tmp_path)
    assert (list(source), "1,001 pages" in source.left_out["a.tif"]) == ([], True)
