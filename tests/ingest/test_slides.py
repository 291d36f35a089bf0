import io

import numpy as np
import openslide
import pytest
import tifffile
from PIL import Image

from nextbag import read
from nextbag.importing import import_data
from nextbag_ingest.readers import slide as slide_file
from tests.ingest.samples import scene, write
from tests.ingest.slides import GLASS, PATIENT, PINK, PURPLE, features, large_slide, slide


def only_bag(path, **options):
    [bag] = read(path, **options or {"featurizer": "textures"})
    return bag


@pytest.mark.parametrize(("microns", "side"), [(0.5, 256), (0.252, 512), (1, 256)])
def test_a_slide_is_its_tissue_in_patches_at_20x(tmp_path, microns, side):
    bag = only_bag(slide(tmp_path / "a.svs", tissue=(512, 512, 1536, 1024), microns=microns))
    corners = [[x, y] for y in range(512, 1024, side) for x in range(512, 1536, side)]
    assert [place["coords"] for place in bag.instance_meta] == corners
    assert (bag.meta["slide_size"], bag.meta["patch_size"]) == ([2560, 2048], side)
    assert bag.instances[:, 0].argmin() == 0, "the purple patch is the darkest"


@pytest.mark.parametrize(("compression", "levels"), [("jpeg", 1), ("jpeg", 2), ("zlib", 1), ("zlib", 2)])
def test_the_copy_holds_the_tissue_and_nothing_that_names_a_patient(tmp_path, compression, levels):
    path = slide(tmp_path / "a.svs", compression=compression, levels=levels)
    assert {"label", "macro"} <= set(openslide.OpenSlide(path).associated_images)
    copy = slide_file.slide_media(path).data
    assert PATIENT.encode() not in copy
    assert copy == slide_file.slide_media(path).data, "or an upload could not resume"
    pages = [page.asarray() for page in tifffile.TiffFile(io.BytesIO(copy)).pages]
    assert [page.shape[1] for page in pages] == [2560, 1280 if levels == 1 else 640]
    for page in pages:
        shrink = 2560 // page.shape[1]
        colours = [page[y // shrink, x // shrink] for x, y in ((640, 384), (1200, 800), (2400, 1900))]
        np.testing.assert_allclose(colours, [PURPLE, PINK, GLASS], atol=4)


def test_bad_slides_are_named_and_a_dry_run_agrees(tmp_path, monkeypatch):
    good = slide(tmp_path / "good.svs", tissue=(0, 0, 256, 256)).read_bytes()
    slide(tmp_path / "glass.svs", tissue=(0, 0, 0, 0))
    write(tmp_path, "cut.svs", good[: len(good) // 2])
    write(tmp_path, "empty.ndpi", b"")
    large_slide(tmp_path / "huge.svs", 65_536, is_blank=True)
    monkeypatch.setattr(slide_file, "MAX_PIXELS", 10**9)
    source, rehearsed = (read(tmp_path, featurizer="textures") for _ in "ab")
    for bags in source, rehearsed.ingested.rehearse(range(5)):
        assert [bag.bag_id for bag in bags] == ["good.svs"]
    assert source.left_out == rehearsed.left_out
    causes = {"cut.svs": "as a slide", "empty.ndpi": "as a slide", "glass.svs": "no stained tissue"}
    for name, cause in (causes | {"huge.svs": "65,536 by 65,536 pixels; the limit"}).items():
        assert cause in source.left_out[name]
    assert rehearsed.ingested.estimate()[0] == 1


def test_a_tiff_is_a_slide_if_a_scanner_wrote_it(tmp_path):
    assert read(slide(tmp_path / "a.tif"), featurizer="textures").summary()["format"] == "slides"
    tifffile.imwrite(tmp_path / "b.tif", np.asarray(scene()), tile=(32, 32))
    assert read(tmp_path / "b.tif", featurizer="textures").summary()["format"] == "photographs"


@pytest.mark.parametrize(
    ("stated", "sizes"),
    [
        (
            {"patch_size": 256, "patch_size_level0": 512, "level0_width": 2560, "level0_height": 2048},
            {"patch_size": 512, "slide_size": [2560, 2048]},
        ),
        ({"patch_size": 224, "level0_magnification": 40, "target_magnification": 10}, {"patch_size": 896}),
        (
            {"patch_size": 256, "patch_level": 1, "downsample": [4.0, 4.0], "level_dim": [640, 512]},
            {"patch_size": 1024, "slide_size": [2560, 2048]},
        ),
        ({"patch_size": 256, "patch_level": 1}, {}),
        ({"patch_size_level0": "large"}, {}),
    ],
)
def test_feature_files_state_the_sizes(tmp_path, stated, sizes):
    [bag] = read(features(tmp_path / "a.h5", [[0, 0], [1024, 0]], **stated))
    assert bag.meta == sizes


def test_clams_sizes_are_found_beside_its_features(tmp_path):
    features(tmp_path / "h5_files" / "a.h5", [[0, 0]])
    features(tmp_path / "patches" / "a.h5", [[0, 0]], patch_size=512, patch_level=0)
    assert [bag.meta for bag in read(tmp_path)] == [{"patch_size": 512}]


def test_a_slide_that_is_attached_later_is_served_in_tiles(tmp_path, client, http):
    features(tmp_path / "features" / "a.h5", [[512, 256], [768, 256]], patch_size_level0=256)
    slide(tmp_path / "slides" / "a.svs")
    session = import_data(client, "attached-slide", tmp_path / "features").session
    assert import_data(client, session.id, tmp_path / "features", media=tmp_path / "slides").complete

    def get(path, **query):
        return http.get(f"/v1/sessions/{session.id}/media{path}", params={"bag_id": "a", **query})

    info = get("/info").json()
    assert (info["levels"][0]["width"], info["microns_per_pixel"]) == (2560, 0.5)
    tile = Image.open(io.BytesIO(get("/tile", level=0, column=2, row=1).content))
    assert tile.getpixel((100, 100)) == pytest.approx(PURPLE, abs=4)
    overview = Image.open(io.BytesIO(get("").content))
    assert (overview.format, overview.size) == ("JPEG", (1280, 1024))
    assert get("/tile", level=2, column=0, row=0).status_code == 404


@pytest.mark.parametrize(("size", "content_type"), [((2000, 300), "image/jpeg"), ((9000, 300), "image/tiff")])
@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_a_large_photograph_keeps_its_detail(tmp_path, size, content_type, suffix):
    scene(size=size).save(tmp_path / f"a{suffix}")
    bag = only_bag(tmp_path / f"a{suffix}")
    assert bag.media.content_type == content_type
    assert Image.open(io.BytesIO(bag.media.data)).width == min(size[0], 8192)
    assert bag.meta.get("pixels", size) == pytest.approx(size, abs=1)
