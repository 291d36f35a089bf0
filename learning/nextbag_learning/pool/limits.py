"""Wild values, such as -9999 for "missing", would set a feature's scale and drown all that it says."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..stored import Stored
from ..work import slices
from .bags import Bags

GAP = 10.0
"""Values are wild only beyond an empty stretch this many times as wide as the range of the others."""

GAP_TO_NINES = 1.0
"""This is enough before -99, 999, -9999 and so on, the usual codes for a missing value."""

MOST_CODES = 4
RARE_SHARE = 0.005
"""What lies beyond must also be a few codes, or rarer than this. Otherwise it is a kind of instance."""

MIN_VARYING = 16
"""Tame values that differ from the commonest. With fewer, their range says nothing."""

MARGIN = 0.25
"""A wild value is moved to this share of the range outside it, so it can still be told from all others."""


@dataclass(frozen=True, eq=False)
class Limits(Stored):
    """Bounds for those features that have wild values. Every model reads its instances through them."""

    features: Ints
    low: Floats
    high: Floats

    @classmethod
    def none(cls) -> Limits:
        return cls(np.empty(0, np.int64), np.empty(0, np.float32), np.empty(0, np.float32))

    @classmethod
    def fit(cls, sample: Floats, extremes: Floats) -> Limits:
        """From a sample of the instances, and the (2, features) extremes of them all."""
        bounds = np.array(
            [
                _bounds(np.concatenate([column, ends]))
                for part in slices(sample.shape[1], len(sample))
                for column, ends in zip(sample.T[part], extremes.T[part].astype(np.float32), strict=True)
            ],
            np.float32,
        )
        features = np.flatnonzero(np.isfinite(bounds).any(axis=1))
        return cls(features, bounds[features, 0], bounds[features, 1])

    def __call__(self, instances: Floats) -> Floats:
        if not len(self.features):
            return instances
        bounds = self._for_all(instances.shape[1])
        tamed: Floats = np.maximum(instances, bounds[0])
        np.minimum(tamed, bounds[1], out=tamed)
        return tamed

    def are_tame(self, instances: Floats) -> Bools:
        low, high = self._for_all(instances.shape[1])
        return np.asarray((low < instances) & (instances < high))

    def _for_all(self, width: int) -> Floats:
        bounds = np.full((2, width), [[-np.inf], [np.inf]], np.float32)
        bounds[:, self.features] = self.low, self.high
        return bounds

    def bags(self, bags: Bags) -> Bags:
        """In float32."""
        return Bags(self(bags.instances.astype(np.float32, copy=False)), bags.offsets)


def _bounds(column: Floats) -> tuple[float, float]:
    """The tame values start as the densest half of the distinct ones, and grow outwards up to a gap."""
    values, counts = np.unique(column, return_counts=True)
    values, last = values.astype(np.float64), len(values) - 1
    half = last // 2 or last
    low = int(np.argmin(values[half:] - values[: len(values) - half]))
    high, commonest = low + half, int(counts.argmax())
    if values[commonest] == 0:  # in counts and the like, zero is no code
        low, high = min(low, commonest), max(high, commonest)
    for _ in range(2):
        high = _reach(values, counts, low, high)
        low = last - _reach(-values[::-1], counts[::-1], last - high, last - low)
        if (low, high) == (0, last):
            break
    tame, margin = counts[low : high + 1], MARGIN * (values[high] - values[low])
    if tame.sum() - tame.max() < MIN_VARYING:
        return -np.inf, np.inf
    return values[low] - margin if low else -np.inf, values[high] + margin if high < last else np.inf


def _reach(values: Floats, counts: Ints, low: int, high: int) -> int:
    """The position of the last tame value, going up from `high`."""
    digits = np.log10(np.abs(values[high + 1 :]) + 1)
    are_nines = (digits > 1.5) & (np.abs(digits - digits.round()) < 1e-3)
    needed = np.where(are_nines, GAP_TO_NINES, GAP) * (values[high:-1] - values[low])
    for edge in high + np.flatnonzero(np.diff(values[high:]) > needed):
        beyond = counts[edge + 1 :]
        if len(beyond) <= MOST_CODES or beyond.sum() <= RARE_SHARE * counts.sum():
            return int(edge)
    return len(values) - 1
