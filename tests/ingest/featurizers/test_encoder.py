"""With the real models, which are downloaded on first use."""

import numpy as np
import pytest
import soundfile

from nextbag import InputError, read
from tests.ingest.samples import recording, with_torch

pytestmark = with_torch


@pytest.mark.parametrize(("weights", "width"), [(None, 384), ("facebook/wav2vec2-base-960h", 768)])
def test_a_sound_changes_only_the_windows_that_hold_it(tmp_path, weights, width):
    recording(tmp_path / "hiss.wav", seconds=6)
    samples, rate = soundfile.read(recording(tmp_path / "whistle.wav", seconds=6, whistle_at=3.2))
    soundfile.write(tmp_path / "window.wav", samples[2 * rate : 4 * rate], rate)
    source = read(tmp_path, weights=weights)
    hiss, whistle, window = (bag.instances.astype(float) for bag in source)
    assert hiss.shape == (5, width)
    changes = np.linalg.norm(whistle - hiss, axis=1) / np.linalg.norm(hiss, axis=1)
    assert changes[[2, 3]].min() > 0.05 > 0.002 > changes[[0, 1, 4]].max()
    np.testing.assert_allclose(window[0], whistle[2], atol=0.02)
    assert read(tmp_path, weights=weights).featurizer == source.featurizer


def test_a_model_that_takes_no_sound_is_refused(tmp_path):
    with pytest.raises(InputError, match="takes no sound"):
        read(recording(tmp_path / "a.wav"), weights="facebook/dinov2-small")
