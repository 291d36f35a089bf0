"""A recording as it is described and as it is played. None is ever decoded whole."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile
import soxr

from nextbag_ingest import limits
from nextbag_ingest.contents import Matrix, Media
from nextbag_ingest.errors import ReadError, reading
from nextbag_ingest.featurizers import WINDOW_SECONDS
from nextbag_ingest.files import AUDIO_TYPES

STEP_SECONDS = 1
TAIL_SECONDS = 0.1
"""A shorter rest gets no window of its own. Encoders pad a file by about half of this."""

BLOCK_SAMPLES = 2**18
MAX_HOURS = 48
UNKNOWN_FRAMES = 2**63 - 1

PLAYED_FORMATS = {"WAV": ".wav", "WAVEX": ".wav", "FLAC": ".flac", "MP3": ".mp3", "OGG": ".ogg"}
PLAYED_ENCODINGS = {"PCM_U8", "PCM_16", "PCM_24", "FLOAT", "VORBIS", "OPUS", "MPEG_LAYER_III"}
PLAYED_RATES = range(8000, 384_001)
FINE_ENCODINGS = {"PCM_24", "PCM_32", "FLOAT", "DOUBLE"}
ROUGH_SEEK_SECONDS = 60
"""A player finds its place in an MP3 of varying bit rate only to about a hundredth of the length."""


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
    if end < length or end - (due - step) > TAIL_SECONDS * rate:
        yield ending_at(end)


def check_sound(path: Path) -> None:
    """Decode a recording, for the error that this may raise."""
    with _opened(path) as file:
        for _ in _blocks(path, file, BLOCK_SAMPLES):
            pass


def playable(path: Path) -> Media:
    """The file itself if browsers play it and find a window in it, and otherwise a copy as mono FLAC."""
    suffix = path.suffix.lower()
    if suffix == ".m4a":
        with reading(path, "a recording"):
            return Media.of(AUDIO_TYPES[suffix], path)
    with _opened(path) as file:
        is_rough = file.format == "MP3" and file.bitrate_mode != "CONSTANT"
        if (
            file.subtype in PLAYED_ENCODINGS
            and file.samplerate in PLAYED_RATES
            and file.channels <= 2
            and file.format in PLAYED_FORMATS
            and not (is_rough and file.frames > ROUGH_SEEK_SECONDS * file.samplerate)
        ):
            return Media.of(AUDIO_TYPES[PLAYED_FORMATS[file.format]], path)
        rate = min(max(file.samplerate, PLAYED_RATES[0]), PLAYED_RATES[-1])
        encoding = "PCM_24" if file.subtype in FINE_ENCODINGS else "PCM_16"
        copy = tempfile.SpooledTemporaryFile(limits.MEDIA_BYTES)  # noqa: SIM115 - it lives as long as the media
        with soundfile.SoundFile(copy, "w", rate, 1, encoding, format="FLAC", compression_level=0.2) as flac:
            for block in _mono(path, rate):
                flac.write(block.clip(-1, 1))
        return Media.of("audio/flac", copy)


@contextmanager
def _opened(path: Path) -> Iterator[soundfile.SoundFile]:
    if path.suffix.lower() == ".m4a":
        raise ReadError(f"{path}: M4A is not decoded. Convert the recording to FLAC or MP3.")
    with reading(path, "a recording"), soundfile.SoundFile(path) as file:
        if file.frames == UNKNOWN_FRAMES:
            raise ReadError(f"{path} does not state its length, as if written to a pipe. Encode it again.")
        if (hours := file.frames / file.samplerate / 3600) > MAX_HOURS:
            raise ReadError(f"{path} lasts {hours:,.0f} hours; the limit is {MAX_HOURS}. Split it.")
        yield file


def _blocks(path: Path, file: soundfile.SoundFile, most_frames: int) -> Iterator[Matrix]:
    frames, is_empty = max(1, min(BLOCK_SAMPLES // file.channels, most_frames)), True
    while len(block := file.read(frames, "float32", always_2d=True)):
        if not np.isfinite(block).all():
            raise ReadError(f"{path} has samples that are not numbers")
        is_empty = False
        yield block
    if is_empty:
        raise ReadError(f"{path} holds no sound")


def _mono(path: Path, rate: int) -> Iterator[Matrix]:
    with _opened(path) as file:
        resampler = soxr.ResampleStream(file.samplerate, rate, 1)
        shares = np.full(file.channels, 1 / file.channels, np.float32)  # several times quicker than `mean`
        for block in _blocks(path, file, BLOCK_SAMPLES * file.samplerate // rate):
            yield resampler.resample_chunk(block[:, 0] if file.channels == 1 else block @ shares)
        yield resampler.resample_chunk(np.empty(0, np.float32), last=True)
