"""With the real models, which are downloaded on first use."""

import numpy as np
import pytest

from nextbag import InputError, read
from nextbag.importing import import_data, predict, read_to_predict
from tests.ingest.samples import photo_folder, recording, with_torch, write

pytestmark = with_torch


def test_pictures_and_recordings_get_pretrained_features_with_no_option(tmp_path):
    for path, name in (
        (photo_folder(tmp_path / "photos"), "patches"),
        (recording(tmp_path / "a.wav"), "encoder"),
    ):
        source = read(path)
        assert source.featurizer["name"] == name
        assert "better features" not in source.summary()


def test_minilm_knows_a_paraphrase_whatever_it_is_batched_with(tmp_path):
    text = "A kitten is sleeping on the warm, sunny windowsill. The cat naps. Shares fell."
    [bag] = read(write(tmp_path, "a.txt", text), featurizer="minilm")
    [alone] = read(write(tmp_path, "b.txt", "The cat naps."), featurizer="minilm")
    kitten, cat, shares = bag.instances.astype(float)
    assert kitten @ cat > 0.4 > 0.2 > kitten @ shares
    np.testing.assert_allclose(alone.instances[0], cat, atol=1e-3)


def test_dinov2_cells_differ_where_the_pictures_do(tmp_path):
    blue, red = read(photo_folder(tmp_path, each=1), featurizer="dinov2")
    assert (red.instances.shape, red.instances.dtype) == ((64, 384), np.float16)
    changed = np.linalg.norm(red.instances.astype(float) - blue.instances, axis=1).argsort()[-8:]
    assert all(
        red.instance_meta[at]["box"][0] < 1 / 3 and red.instance_meta[at]["box"][1] < 0.5 for at in changed
    )


def test_a_session_knows_its_weights_wherever_they_are_loaded_from(tmp_path, client):
    from transformers import AutoModel, AutoTokenizer

    name = "sentence-transformers/all-MiniLM-L6-v2"
    model = AutoModel.from_pretrained(name)
    for folder in ("copy", "tuned"):
        model.save_pretrained(tmp_path / folder)
        AutoTokenizer.from_pretrained(name).save_pretrained(tmp_path / folder)
        next(model.parameters()).data += 0.01

    table = write(tmp_path, "a.csv", "id,label,text\na,1,The cat naps.\nb,0,Shares fell.\n")
    session = import_data(client, "minilm", table, featurizer="minilm").session
    [kitten] = predict(session, read_to_predict(session, write(tmp_path, "c.txt", "A kitten sleeps.")))
    assert kitten.prediction == "positive"
    assert (
        import_data(client, "minilm", tmp_path / "c.txt", weights=str(tmp_path / "copy")).uploaded.added == 1
    )
    with pytest.raises(InputError, match="featurizers differ"):
        import_data(client, "minilm", tmp_path / "c.txt", weights=str(tmp_path / "tuned"))
    with pytest.raises(InputError, match="is a bert model"):
        read(photo_folder(tmp_path / "photos"), weights=str(tmp_path / "copy"))
