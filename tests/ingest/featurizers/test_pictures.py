"""The picture featurizers, and the choice among them. Those with real models run in `.ci/deep`."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from nextbag import InputError, read
from nextbag.importing import import_data
from nextbag_ingest import featurizers
from nextbag_ingest.featurizers.grid import CELLS
from nextbag_ingest.featurizers.textures import Textures
from tests.ingest.samples import photo_folder, recording, scene, with_torch, write

GRIDS = ["textures", pytest.param("patches", marks=with_torch)]
RELEASED = {
    "regions": ({"version": 1}, (24, 45), [[0.432, 0, 0, 0.001], [0.521, 0.285, -0.008, 0]]),
    "dinov2": (
        {"version": 1, "model": "facebook/dinov2-small", "weights": "c323e901ac246ecc"},
        (64, 384),
        [[1.545, 1.903, 0.528, -0.897], [0.757, -3.021, -1.657, -1.22]],
    ),
}
"""The record, the shape and a few values that the first release gave for `scene()`."""


@pytest.mark.parametrize("name", ["regions", pytest.param("dinov2", marks=with_torch)])
def test_a_session_of_the_first_release_takes_new_files_with_the_same_features(tmp_path, client, name):
    record, shape, values = RELEASED[name]
    import_data(client, f"released-{name}", photo_folder(tmp_path / "old", each=1), featurizer=name)
    scene().save(tmp_path / "new.png")
    imported = import_data(client, f"released-{name}", tmp_path / "new.png")
    assert imported.uploaded.added == 1
    source = read(tmp_path / "new.png", featurizer={"name": name, **record})
    [bag] = source
    assert (source.featurizer, bag.instances.shape) == ({"name": name, **record}, shape)
    np.testing.assert_allclose(bag.instances[[0, -1]][:, [0, 5, 8, 20]], values, atol=0.01)


@pytest.mark.parametrize("name", GRIDS)
@pytest.mark.parametrize("size", [(300, 200), (2400, 1600)])
def test_a_small_spot_changes_the_cell_that_holds_it_most(tmp_path, name, size):
    picture, (x, y) = scene().resize(size), np.multiply(size, [0.72, 0.35])
    picture.save(tmp_path / "clean.bmp")
    ImageDraw.Draw(picture).circle((x, y), size[0] / 150, "black")
    picture.save(tmp_path / "spotted.bmp")
    clean, spotted = read(tmp_path, featurizer=name)
    changes = np.linalg.norm(spotted.instances.astype(float) - clean.instances, axis=1)
    left, top, right, bottom = spotted.instance_meta[changes.argmax()]["box"]
    assert left < 0.72 < right
    assert top < 0.35 < bottom


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.sampled_from([1, 2, 31, 900]), st.sampled_from([1, 3, 64, 700]), st.sampled_from([1, 256]))
def test_cells_cover_any_picture_and_have_finite_features(width, height, levels):
    pixels = np.random.default_rng(0).integers(0, levels, (height, width, 3), np.uint8)
    instances, places = Textures().describe(Image.fromarray(pixels))
    assert instances.shape == (len(places), Textures.features)
    assert np.isfinite(instances).all()
    assert CELLS / 2 < len(places) <= CELLS
    boxes = np.array([place["box"] for place in places])
    assert (boxes[:, 2:] - boxes[:, :2]).prod(axis=1).sum() == pytest.approx(1)


def test_without_deep_the_defaults_are_built_in_and_say_what_it_would_gain(tmp_path, monkeypatch):
    monkeypatch.setattr(featurizers, "has_deep", lambda: False)
    photos, sound = photo_folder(tmp_path / "photos"), recording(tmp_path / "a.wav")
    for path, name in (photos, "textures"), (sound, "modulations"):
        source = read(path)
        assert source.featurizer["name"] == name
        assert "make deep" in source.summary()["better features"]
        with pytest.raises(InputError, match="needs the deep extra"):
            read(path, weights="some/model")
    with pytest.raises(InputError, match="needs the deep extra"):
        read(write(tmp_path, "a.txt", "Hello."), featurizer="minilm")
