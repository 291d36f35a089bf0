"""Windows of sound, described by filters that need no download.

A sound is known by how fast its spectrum changes along time and along frequency. That sets a bark or a
whistle apart from any steady background.
"""

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage

from nextbag_ingest.contents import Matrix
from nextbag_ingest.featurizers import Record

RATE = 32_000
FRAME_SAMPLES = 1024
HOP_SAMPLES = 320
LOWEST_HERTZ = 50
BANDS = 80
REGISTERS = 5
"""Runs of bands, from low to high, each of which has features of its own."""

TIME_BLURS = 1.5, 5, 16
BAND_BLURS = 1, 3, 8
"""In frames and in bands. What one blur keeps and the next removes is one speed of change."""

FAINT = 0.002


class Modulations:
    rate = RATE
    features = REGISTERS * (len(TIME_BLURS) + 1) * (len(BAND_BLURS) + 1)

    def __init__(self, wanted: Record | None = None) -> None:
        self.record: Record = {"name": "modulations", "version": 1}
        self._bands = _mel_bands()
        self._along_frequency = np.vstack(_speeds(BANDS, BAND_BLURS))

    def describe(self, windows: Matrix) -> Matrix:
        frames = sliding_window_view(windows, FRAME_SAMPLES, axis=1)[:, ::HOP_SAMPLES]
        power = np.abs(fft.rfft(frames * np.hanning(FRAME_SAMPLES).astype(np.float32))) ** 2 @ self._bands
        # Unlike a logarithm, a root lets what is loud outweigh the flicker of what is faint.
        loudness = (power / (power.mean(axis=(1, 2), keepdims=True) + 1e-12)) ** 0.25
        by_frequency = loudness @ self._along_frequency.T
        energies = [
            np.square(speed @ by_frequency).mean(axis=1) for speed in _speeds(frames.shape[1], TIME_BLURS)
        ]
        by_register = np.hstack(energies).reshape(len(windows), self.features, -1).mean(axis=2)
        instances: Matrix = np.log(by_register + FAINT**2)
        return instances


def _mel_bands() -> Matrix:
    """(frequencies, bands): triangles that are evenly spaced in pitch."""
    corners = np.geomspace(700 + LOWEST_HERTZ, 700 + RATE / 2, BANDS + 2) - 700
    hertz = fft.rfftfreq(FRAME_SAMPLES, 1 / RATE)
    triangles = [np.interp(hertz, three, [0, 1, 0]) for three in sliding_window_view(corners, 3)]
    return np.array(triangles, np.float32).T


def _speeds(length: int, blurs: tuple[float, ...]) -> list[Matrix]:
    """Matrices that divide a series into parts, from its fastest changes to its trend."""
    same = np.eye(length, dtype=np.float32)
    smooth = [ndimage.gaussian_filter1d(same, blur, axis=0, mode="nearest") for blur in blurs]
    return [finer - coarser for finer, coarser in pairwise([same, *smooth, 0 * same])]
