"""The seeded sample that scales, spaces and landmarks are fitted on.

While the sample stays the same, so does all that is cached under its key. In a large pool most uploads and
exclusions leave it alone.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Rows, digest, offsets_of, stacked
from .limits import Limits
from .scope import Scope

SAMPLE_BAGS = 4096
SAMPLE_INSTANCES = 2**16
SAMPLE_VALUES = 2**22

NEWS = 4.0
"""Later bags are sampled at once if they make some feature's range this many times as wide."""


@dataclass(frozen=True)
class Sample:
    bags: Ints
    """Included bags in a seeded order, so that the first few are a sample too."""
    basis: int
    """They were drawn from the pool's first bags, this many."""
    limits: Limits
    strays: Floats
    """Two made-up instances with the extremes of the features that vary only outside the sample; or none."""

    @property
    def limits_key(self) -> bytes:
        return digest(*vars(self.limits).values())

    @property
    def key(self) -> bytes:
        return self.limits_key + digest(self.bags, self.strays, np.array(self.basis))


def draw_sample(scope: Scope, seed: int, thorough: bool) -> Sample:
    """Only a `thorough` one reads the whole pool. Any other keeps each feature near its sampled range."""
    basis = _basis(scope, thorough and not scope.pool.sparse)
    order = np.random.default_rng(seed).permutation(basis)
    bags = order[scope.included[order]][:SAMPLE_BAGS].copy()
    if scope.pool.sparse:
        return Sample(bags, basis, Limits.none(), np.empty(0, np.float32))
    endless = np.finfo(np.float32).max * np.outer([-1, 1], np.ones(scope.pool.width))
    extremes = scope.extremes(basis) if thorough else endless

    def examine() -> tuple[Limits, Floats]:
        instances = instances_of(scope, bags, seed)
        missed = thorough & (instances == instances[0]).all(axis=0) & (extremes[0] < extremes[1])
        strays = np.where(missed, extremes, instances[0]).astype(np.float32)
        return Limits.fit(instances, extremes), strays if missed.any() else strays[:0]

    return Sample(bags, basis, *scope.cache.memo(("limits", digest(bags, extremes)), examine))


def instances_of(scope: Scope, bags: Ints, seed: int) -> Rows:
    """A seeded sample of these bags' instances in float32, or all of them if they are few."""
    bags = np.sort(bags)
    offsets = offsets_of(scope.sizes[bags])
    affordable = SAMPLE_INSTANCES if scope.pool.sparse else max(2, SAMPLE_VALUES // scope.pool.width)
    count = min(offsets[-1], SAMPLE_INSTANCES, affordable)
    rows = np.sort(np.random.default_rng(seed).choice(offsets[-1], count, replace=False))
    rows += (offsets_of(scope.sizes)[bags] - offsets[:-1])[offsets.searchsorted(rows, "right") - 1]
    parts, first = [], 0
    for view in scope.pool.views(0, bags[-1] + 1):
        low, high = rows.searchsorted([first, first + view.offsets[-1]])
        parts.append(view.instances[rows[low:high] - first])
        first += view.offsets[-1]
    return stacked(parts).astype(np.float32, copy=False)


def _basis(scope: Scope, thorough: bool) -> int:
    """The pool's size, rounded down by up to a fifth, but never so far as to leave out something new."""
    ignored_bits = scope.size.bit_length() - 3 if scope.size > SAMPLE_BAGS else 0
    for basis in sorted({scope.size >> bits << bits for bits in range(ignored_bits + 1)})[:-1]:
        stands_for_all = scope.included[:basis].sum() >= scope.included.sum() / 2
        if stands_for_all and not (thorough and _brings_news(scope, basis)):
            return basis
    return scope.size


def _brings_news(scope: Scope, start: int) -> bool:
    """Whether the bags from `start` on go far beyond the range that some feature has before them."""
    before, overall = (np.ptp(scope.extremes(stop), axis=0) for stop in (start, scope.size))
    return bool((overall > NEWS * before).any())
