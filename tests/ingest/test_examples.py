"""A file from outside the pool, as instances to search with."""

import numpy as np
import pytest
import soundfile

from nextbag import read
from nextbag_ingest import ReadError, featurize_example
from tests.ingest.samples import recording, scene, write

TEXTURES, MODULATIONS = ({"name": name, "version": 1} for name in ("textures", "modulations"))


def test_a_recording_gets_the_instances_that_an_import_gives_it(tmp_path):
    path = recording(tmp_path / "a.wav", whistle_at=1)
    [bag] = read(path, featurizer=MODULATIONS)
    np.testing.assert_array_equal(featurize_example(MODULATIONS, path), bag.instances)


def test_a_document_gets_the_instances_that_an_import_gives_it(tmp_path):
    source = read(write(tmp_path, "a.txt", "The pump leaks. The seal is broken."))
    [bag] = source
    assert (featurize_example(source.featurizer, tmp_path / "a.txt") != bag.instances).nnz == 0


def test_a_call_shorter_than_a_window_is_one_instance(tmp_path):
    soundfile.write(tmp_path / "call.wav", np.sin(np.arange(2000) ** 1.2), 8000)
    instances = featurize_example(MODULATIONS, tmp_path / "call.wav")
    assert len(instances) == 1
    assert np.isfinite(instances).all()


@pytest.mark.parametrize("name", ["textures", "regions"])
@pytest.mark.parametrize("size", [(3, 2), (40, 300)])
def test_a_crop_of_any_size_has_the_features_of_the_pool(tmp_path, name, size):
    scene().save(tmp_path / "whole.png")
    scene(size=size).save(tmp_path / "crop.png")
    source = read(tmp_path / "whole.png", featurizer=name)
    instances = featurize_example(source.featurizer, tmp_path / "crop.png")
    assert instances.shape[1] == source.features
    assert np.isfinite(instances).all()


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (None, "made elsewhere"),
        ({"name": "columns"}, "made elsewhere"),
        (TEXTURES, "cannot be read as a picture"),
        (MODULATIONS, "cannot be read as a recording"),
        ({"name": "terms", "version": 1, "split": "sentences"}, "has no words"),
        (MODULATIONS | {"version": 0}, "but the example would have"),
    ],
)
def test_what_cannot_be_compared_is_refused_with_the_reason(tmp_path, record, message):
    with pytest.raises(ReadError, match=message):
        featurize_example(record, write(tmp_path, "a.txt", " \n"))
