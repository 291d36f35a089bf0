"""Each bag's mean and the exact standardization of the pool, from one pass that uploads extend."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .geometry import Transform, reciprocal
from .snapshot import Snapshot


@dataclass(frozen=True)
class Moments:
    """All are taken about `origin`, so features far from zero lose nothing to rounding."""

    origin: Floats
    bag_means: Floats
    count: int
    total: Floats
    squares: Floats

    def standardization(self) -> Transform:
        mean = self.total / self.count
        deviation = np.sqrt(np.maximum(self.squares / self.count - mean**2, 0))
        return Transform.of(self.origin + mean, reciprocal(deviation, self.origin + mean))


def _moments(snapshot: Snapshot) -> Moments:
    """The moments of the pool when it was last seen, which may be after the snapshot."""
    known: Moments = snapshot.cache.get("moments") or _empty(snapshot)
    return known if len(known.bag_means) >= snapshot.size else _extended(known, snapshot)


def _empty(snapshot: Snapshot) -> Moments:
    origin = np.array(snapshot.pool[0][0], np.float32)
    zeros = np.zeros(len(origin))
    return Moments(origin, np.empty((0, len(origin)), np.float32), 0, zeros, zeros)


def _extended(known: Moments, snapshot: Snapshot) -> Moments:
    done, count, total, squares = len(known.bag_means), known.count, known.total, known.squares
    means = np.empty((snapshot.size, len(total)), np.float32)
    means[:done] = known.bag_means
    try:
        for block in snapshot.blocks(done, whole=True):
            centred = np.subtract(block.instances, known.origin, dtype=np.float64)
            means[done : done + len(block)] = block_means = block.mean_of(centred)
            total = total + block.sizes @ block_means
            squares = squares + np.einsum("ij,ij->j", centred, centred)
            done, count = done + len(block), count + len(centred)
    finally:
        extended = Moments(
            known.origin, means if done == len(means) else means[:done].copy(), count, total, squares
        )
        snapshot.cache.put("moments", extended)
    return extended


def bag_means(snapshot: Snapshot) -> tuple[Floats, Floats]:
    """An origin, and each bag's mean less that origin."""
    moments = _moments(snapshot)
    return moments.origin, moments.bag_means[: snapshot.size]


def standardization(snapshot: Snapshot) -> Transform:
    """To mean 0 and variance 1 over every instance of the snapshot."""
    moments = _moments(snapshot)
    if len(moments.bag_means) > snapshot.size:
        moments = _extended(_empty(snapshot), snapshot)
    return moments.standardization()
