import io
import tracemalloc

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from nextbag import InputError, read
from nextbag.importing import import_data, predict, read_to_predict
from nextbag_ingest import limits
from nextbag_ingest.readers import sound
from tests.ingest.samples import recording, write


def only_bag(path):
    [bag] = read(path, featurizer="modulations")
    return bag


def strangest_window(bag):
    distances = np.linalg.norm(bag.instances - np.median(bag.instances, axis=0), axis=1)
    return bag.instance_meta[distances.argmax()]["window"]


@pytest.mark.parametrize(
    ("name", "rate", "channels", "content_type"),
    [
        ("a.wav", 8000, 1, "audio/wav"),
        ("a.WAV", 44_101, 2, "audio/wav"),
        ("a.flac", 96_000, 2, "audio/flac"),
        ("a.mp3", 44_100, 2, "audio/mpeg"),
        ("a.ogg", 22_050, 1, "audio/ogg"),
        ("bats.wav", 384_000, 1, "audio/wav"),
        ("array.wav", 16_000, 6, "audio/flac"),
    ],
)
def test_a_whistle_is_found_at_its_time_in_any_format(tmp_path, name, rate, channels, content_type):
    bag = only_bag(recording(tmp_path / name, seconds=8, whistle_at=5.3, rate=rate, channels=channels))
    assert [place["window"] for place in bag.instance_meta] == [[at, at + 2] for at in range(7)]
    assert strangest_window(bag) in ([4, 6], [5, 7])
    assert bag.media.content_type == content_type
    assert soundfile.info(io.BytesIO(bag.media.data)).duration == pytest.approx(8, abs=0.1)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(frames=st.integers(1, 900), block=st.integers(1, 500))
def test_windows_hold_their_samples_and_cover_the_recording(tmp_path_factory, frames, block):
    path, samples = tmp_path_factory.mktemp("ramp") / "a.wav", np.linspace(0, 1, frames, dtype=np.float32)
    soundfile.write(path, samples, 100, "FLOAT")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sound, "BLOCK_SAMPLES", block)
        found = list(sound.windows(path, 100))
    for window, (start, end) in found:
        expected = np.resize(samples[round(100 * start) : round(100 * end)], 200)
        np.testing.assert_allclose(window, expected, atol=1e-6)
    starts, ends = np.transpose([seconds for _, seconds in found])
    assert starts[0] == 0
    assert ends[-1] == pytest.approx(frames / 100, abs=0.101)
    assert all(0 < step <= 1 for step in np.diff(starts))


def test_an_mp3_has_no_click_where_blocks_meet(tmp_path, monkeypatch):
    path = recording(tmp_path / "a.mp3", seconds=2, rate=44_100)
    monkeypatch.setattr(sound, "BLOCK_SAMPLES", 5000)
    [(window, _)] = sound.windows(path, 44_100)
    np.testing.assert_allclose(window, soundfile.read(path)[0], atol=1e-4)


def test_gain_and_offset_change_nothing_and_silence_is_finite(tmp_path):
    samples, rate = soundfile.read(recording(tmp_path / "loud.wav", whistle_at=1))
    soundfile.write(tmp_path / "quiet.wav", samples / 100 + 0.1, rate, "FLOAT")
    soundfile.write(tmp_path / "silent.wav", 0 * samples, rate)
    loud, quiet, silent = read(tmp_path, featurizer="modulations")
    np.testing.assert_allclose(quiet.instances, loud.instances, atol=0.05)
    assert np.isfinite(silent.instances).all()


def test_memory_does_not_grow_with_a_recordings_length(tmp_path):
    path = recording(tmp_path / "a.wav", seconds=600, rate=8000)
    tracemalloc.start()
    count = sum(1 for _ in sound.windows(path, 32_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 599
    assert peak < 600 * 32_000 * 4 / 10


def test_bad_recordings_are_named_and_the_rest_go_on(tmp_path):
    recording(tmp_path / "good.wav")
    write(tmp_path, "broken.wav", "no sound")
    write(tmp_path, "phone.m4a", "no sound")
    soundfile.write(tmp_path / "empty.wav", np.empty(0), 8000)
    soundfile.write(tmp_path / "nan.wav", np.full(9000, np.nan), 8000, "FLOAT")
    source, rehearsed = (read(tmp_path, featurizer="modulations") for _ in range(2))
    for bags in source, rehearsed.ingested.rehearse(range(5)):
        assert [bag.bag_id for bag in bags] == ["good.wav"]
    causes = {
        "broken.wav": "cannot be read",
        "phone.m4a": "M4A",
        "empty.wav": "no sound",
        "nan.wav": "numbers",
    }
    assert all(cause in source.left_out[name] for name, cause in causes.items())


@pytest.mark.parametrize("with_embeddings", [False, True])
def test_recordings_past_the_media_limit_are_imported(tmp_path, monkeypatch, with_embeddings):
    monkeypatch.setattr(limits, "MEDIA_BYTES", 25_000)
    for name, seconds in ("a", 1), ("b", 5), ("c", 20), ("d", 30):
        recording(tmp_path / f"{name}.wav", seconds=seconds, rate=8000)
        if with_embeddings:
            np.save(tmp_path / f"{name}.npy", np.ones((seconds, 4)))
    source = read(tmp_path, **({"media": tmp_path} if with_embeddings else {"featurizer": "modulations"}))
    short, *long = source
    assert short.media.data == (tmp_path / "a.wav").read_bytes()
    assert [bag.media.data for bag in long] == [tmp_path / f"{name}.wav" for name in "bcd"]


@pytest.mark.parametrize(
    ("kind", "content_type"), [("MP3", "audio/mpeg"), ("AIFF", "audio/flac"), ("RF64", "audio/flac")]
)
def test_a_recording_is_played_as_what_it_is_whatever_its_name(tmp_path, kind, content_type):
    soundfile.write(tmp_path / "a.wav", np.zeros(8000), 8000, format=kind)
    assert sound.playable(tmp_path / "a.wav").content_type == content_type


def test_a_long_mp3_of_varying_bit_rate_is_played_from_a_copy(tmp_path):
    path = recording(tmp_path / "a.mp3", seconds=61, rate=8000)
    assert sound.playable(path).content_type == "audio/flac"


def test_embeddings_are_read_in_place_of_the_recordings_beside_them(tmp_path):
    recording(tmp_path / "a.wav")
    np.save(tmp_path / "a.npy", np.ones((3, 4)))
    assert read(tmp_path).features == 4
    with pytest.raises(InputError, match="does not describe recordings"):
        read(tmp_path / "a.wav", featurizer="regions")


def test_a_session_finds_a_whistle_and_says_when(tmp_path, client):
    for number in range(12):
        folder = tmp_path / ("positive" if number % 2 else "negative")
        recording(folder / f"{number}.flac", seconds=6, whistle_at=number % 2 and 1 + number / 4, seed=number)
    session = import_data(client, "whistles", tmp_path, labels_from_folders=True).session
    new = recording(tmp_path / "new.wav", seconds=10, whistle_at=7.2, seed=99)
    [prediction] = predict(session, read_to_predict(session, new))
    assert prediction.prediction == "positive"
    assert prediction.key_instances[0].meta["window"] in ([6, 8], [7, 9])
