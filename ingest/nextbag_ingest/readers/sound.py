"""A recording as it is described and as it is played. None is ever decoded whole."""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
import soxr

from nextbag_ingest import limits
from nextbag_ingest.contents import Matrix, Media
from nextbag_ingest.errors import ReadError, reading
from nextbag_ingest.featurizers import WINDOW_SECONDS
from nextbag_ingest.files import AUDIO_TYPES, read_bytes

STEP_SECONDS = 1
TAIL_SECONDS = 0.1
"""A shorter rest gets no window of its own. Encoders pad a file by about half of this."""

BLOCK_SAMPLES = 2**18

PLAYED_ENCODINGS = {"PCM_U8", "PCM_16", "PCM_24", "FLOAT", "VORBIS", "OPUS", "MPEG_LAYER_III"}
PLAYED_RATES = range(8000, 96_001)
COPY_RATE = 24_000
COPY_KILOBITS = (64, 48, 32, 24, 16, 8)
HIGHEST_KILOBITS = 160
"""MP3's range at `COPY_RATE` ends here, and libsndfile takes a bit rate as a place in that range."""


def windows(path: Path, rate: int) -> Iterator[tuple[Matrix, list[float]]]:
    """Overlapping windows in mono, each with its start and end in seconds.

    The last one ends with the recording. A recording too short for one is repeated to fill it.
    """
    length, step = WINDOW_SECONDS * rate, STEP_SECONDS * rate
    held, end, due = np.empty(0, np.float32), 0, length

    def ending_at(stop: int) -> tuple[Matrix, list[float]]:
        samples = held[: len(held) - (end - stop)][-length:]
        return np.resize(samples, length), [round(at / rate, 3) for at in (stop - len(samples), stop)]

    for block in _mono(path, rate):
        held, end = np.concatenate([held[-length:], block]), end + len(block)
        while due <= end:
            yield ending_at(due)
            due += step
    if not end:
        raise ReadError(f"{path} holds no sound")
    if end < length or end - (due - step) > TAIL_SECONDS * rate:
        yield ending_at(end)


def check_sound(path: Path) -> None:
    """Decode a recording, for the error that this may raise."""
    for _ in windows(path, min(PLAYED_RATES)):
        pass


def playable(path: Path) -> Media:
    """The file itself if a session takes it and browsers play it, and otherwise a copy as mono MP3."""
    with reading(path, "a recording"):
        fits, about = path.stat().st_size <= limits.MEDIA_BYTES, soundfile.info(path)
    if (
        fits
        and about.subtype in PLAYED_ENCODINGS
        and about.samplerate in PLAYED_RATES
        and about.channels <= 2
    ):
        return Media(AUDIO_TYPES[path.suffix.lower()], read_bytes(path))
    affordable = 0.99 * limits.MEDIA_BYTES * 8 / 1000 / max(about.duration, 1)
    if affordable < COPY_KILOBITS[-1]:
        raise ReadError(f"{path} is too long to be played, at {about.duration / 3600:.1f} hours. Split it.")
    return _as_mp3(path, next(kilobits for kilobits in COPY_KILOBITS if kilobits <= affordable))


def _as_mp3(path: Path, kilobits: int) -> Media:
    level = min(0.999, (HIGHEST_KILOBITS - kilobits) / (HIGHEST_KILOBITS - COPY_KILOBITS[-1]))
    file = io.BytesIO()
    # At a constant bit rate a player's seeks are exact.
    with soundfile.SoundFile(
        file, "w", COPY_RATE, 1, format="MP3", bitrate_mode="CONSTANT", compression_level=level
    ) as copy:
        for block in _mono(path, COPY_RATE):
            copy.write(block.clip(-1, 1))
    return Media("audio/mpeg", file.getvalue())


def _mono(path: Path, rate: int) -> Iterator[Matrix]:
    if path.suffix.lower() == ".m4a":
        raise ReadError(f"{path}: M4A is not decoded. Convert the recording to FLAC or MP3.")
    with reading(path, "a recording"), soundfile.SoundFile(path) as file:
        resampler = soxr.ResampleStream(file.samplerate, rate, 1)
        frames = max(1, min(BLOCK_SAMPLES // file.channels, BLOCK_SAMPLES * file.samplerate // rate))
        while len(block := file.read(frames, "float32", always_2d=True)):
            if not np.isfinite(block).all():
                raise ReadError(f"{path} has samples that are not numbers")
            yield resampler.resample_chunk(block.mean(axis=1))
        yield resampler.resample_chunk(np.empty(0, np.float32), last=True)
