"""A stretch of a recording as a picture: time across, frequency up, and the louder the darker."""

import contextlib
import io
import math
import threading
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import soundfile
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

from nextbag_store import media
from nextbag_store.errors import Invalid
from nextbag_store.files import Files

COLUMNS, ROWS = 1400, 256
SAMPLES = 2**25  # the most that one picture shows, over all channels
BLOCK_SAMPLES = 2**18
LONGEST_FRAME = 2**14
HOP = 0.6  # the widest step between frames, as a share of one: a click between two is still seen
DECIBELS = (30, 70)  # the narrowest and the widest range from white to black
EVENED_DECIBELS = 24  # how far below the background a band can be and still be raised
BUFFER_BYTES = 1024**2

_turns = threading.BoundedSemaphore(2)  # or a crowd of listeners would starve the answers


class _Source(io.BufferedReader):
    """libsndfile would take a failure of the store for the end of the file."""

    failure: Exception | None = None

    def readinto(self, buffer: Any) -> int:
        try:
            return super().readinto(buffer)
        except Exception as error:
            self.failure = error
            return 0


@contextlib.contextmanager
def _opened(files: Files, parts: media.Parts) -> Iterator[soundfile.SoundFile]:
    source = _Source(media.MediaReader(files, parts), BUFFER_BYTES)
    try:
        with soundfile.SoundFile(source) as sound:
            yield sound
    except soundfile.LibsndfileError as error:
        raise Invalid(f"This recording has no spectrogram: {error.error_string}") from None
    finally:
        if source.failure:
            raise source.failure


def _longest(sound: soundfile.SoundFile) -> float:
    return float(SAMPLES / sound.channels / sound.samplerate)


def describe(files: Files, parts: media.Parts) -> dict[str, float]:
    """Empty for a recording that only a browser can decode."""
    with contextlib.suppress(Invalid), _opened(files, parts) as sound:
        seconds = sound.frames / sound.samplerate
        return {"seconds": seconds, "sample_rate": sound.samplerate, "spectrogram_seconds": _longest(sound)}
    return {}


@cache
def _taper(frame: int) -> NDArray[np.float32]:
    return np.hanning(frame).astype(np.float32)


def _peaks(sound: soundfile.SoundFile, starts: NDArray[np.int64], frame: int) -> NDArray[np.float32]:
    """For each row of frames, each frequency's highest amplitude in any frame and on any channel."""
    from scipy import fft  # slow to import, and several times as quick as NumPy's

    first, end = int(starts.min()), int(starts.max()) + frame
    samples = np.zeros((end - first, sound.channels), np.float32)
    if first < sound.frames and end > 0:
        sound.seek(max(0, first))
        sound.read(out=samples[max(0, -first) :])
    frames = sliding_window_view(np.ascontiguousarray(samples.T), frame, axis=1)[:, starts - first]
    frames *= _taper(frame)
    peaks: NDArray[np.float32] = np.abs(fft.rfft(frames, overwrite_x=True)).max(axis=(0, 2))
    return peaks


def _shaded(amplitudes: NDArray[np.float32]) -> Image.Image:
    """The background is pale however the recorder's gain was set.

    Half of each frequency's usual level is taken off, so a call shows through wind, and a hum still shows.
    """
    decibels = 20 * np.log10(np.fmin(np.fmax(amplitudes, 1e-7), 1e7))
    usual = np.median(decibels[::11], axis=0)
    background = np.percentile(usual, 75)  # a codec may have emptied the upper bands
    decibels -= (usual - background).clip(-EVENED_DECIBELS) / 2
    loud = np.percentile(decibels[::3], 99.97)
    white = max(background - 8, loud - DECIBELS[1]) if loud > background else background
    darkness = (decibels - white) / max(loud - white, DECIBELS[0])
    return Image.fromarray((255 * (1 - darkness.clip(0, 1))).astype(np.uint8).T[::-1])


def draw(files: Files, parts: media.Parts, start: float, end: float, hertz: float | None) -> Image.Image:
    with _turns, _opened(files, parts) as sound:
        rate = sound.samplerate
        if not 0 < end - start <= 1.001 * _longest(sound) or start * rate > sound.frames:
            raise Invalid(
                f"start and end: give a stretch of up to {_longest(sound):,.0f} seconds, "
                f"which starts within the recording's {sound.frames / rate:,.1f}."
            )
        share = min(1, 2 * hertz / rate) if hertz else 1
        frame = min(LONGEST_FRAME, 2 ** round(math.log2(2 * ROWS / share)))
        per_column = math.ceil((end - start) * rate / COLUMNS / (HOP * frame))
        steps = (np.arange(COLUMNS * per_column) + 0.5) / (COLUMNS * per_column)
        starts = ((start + steps * (end - start)) * rate - frame / 2).astype(np.int64).reshape(COLUMNS, -1)
        blocks = np.array_split(
            starts, min(COLUMNS, 1 + starts.size * frame * sound.channels // BLOCK_SAMPLES)
        )
        rows = max(1, round(share * frame / 2))
        return _shaded(np.concatenate([_peaks(sound, block, frame)[:, :rows] for block in blocks]))
