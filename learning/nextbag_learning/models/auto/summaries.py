"""The two kernels of `auto` that no label changes. Both are centred on the pool and have unit diagonal."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy.linalg import block_diag

from ...arrays import Floats, Ints
from ...pool.bags import Bags
from ...pool.geometry import Transform, rbf, squared_norms
from ...pool.snapshot import PoolBlock, Snapshot
from ...stored import Stored
from ...work import lazy, slices
from .flags import Flags
from .space import SphereSpace
from .sphere import feature_scale

T = TypeVar("T")

REFERENCE_BAGS = 128
"""A seeded sample of the pool, which says what an ordinary bag is like."""

CENTRING_BAGS = 32
"""A smaller sample, on which the extent kernel is centred. Every round compares it with every bag."""

EXTENT_DISTANCE = 2.0
"""The mean squared distance between two bags' extents."""

REMOTE = 16.0
"""A bag sets no scale if its squared distance from the middle is this many times the upper quartile."""

RIDGE = 0.01
DETAIL = 0.8
"""The power of the landmarks' kernel to divide by. At 0.5 the features give NSK; more favours fine detail."""


def extents_of(bags: Bags) -> Floats:
    """Each bag's mean, maximum and minimum of every feature."""
    values = bags.instances
    # About the first row, so that a sum of features far from zero loses nothing to rounding.
    firsts = values[bags.offsets[:-1]]
    means = firsts + bags.mean_of(values - np.repeat(firsts, bags.sizes, axis=0))
    return np.hstack([means, bags.max_of(values), bags.min_of(values)])


def _usual_variance(rows: Floats) -> float:
    """The total variance, without the few rows so remote that they alone would set it."""
    remoteness = squared_norms(rows - np.median(rows, axis=0))
    usual = remoteness <= (REMOTE * np.quantile(remoteness, 0.75) or np.inf)
    return float(rows[usual].var(axis=0).sum())


def pool_extents(snapshot: Snapshot) -> Floats:
    return snapshot.table(("extents", snapshot.limits_key), extents_of, whole=True)


@dataclass(frozen=True, eq=False)
class ExtentKernel(Stored):
    """An RBF kernel between bags' extents: for what shows in single features, or in a bag as a whole."""

    transform: Transform
    reference: Floats
    """The extents of the centring bags."""
    mean: float
    """Of the RBF kernel among them."""

    @classmethod
    def fit(cls, snapshot: Snapshot) -> ExtentKernel:
        extents = pool_extents(snapshot)[snapshot.sample_bags(REFERENCE_BAGS)]
        scale = np.tile(feature_scale(snapshot).scale.astype(np.float64), 3)
        # The means count as much as both extremes.
        for part in slice(snapshot.pool.width), slice(snapshot.pool.width, None):
            scale[part] /= 2 * np.sqrt(_usual_variance(extents[:, part] * scale[part]) / EXTENT_DISTANCE) or 1
        transform = Transform.of(extents.mean(axis=0, dtype=np.float64), scale)
        reference = transform(pool_extents(snapshot)[snapshot.sample_bags(CENTRING_BAGS)])
        return cls(transform, reference, float(rbf(reference, reference, 1).mean()))

    def __call__(self, rows: Floats, columns: Floats) -> Floats:
        """Between transformed extents."""
        (row_means, row_norms), (column_means, column_norms) = self._centring(rows), self._centring(columns)
        kernel = rbf(rows, columns, 1)
        kernel -= row_means[:, None]
        kernel -= column_means - self.mean
        kernel /= row_norms[:, None]
        kernel /= column_norms
        return kernel

    def _centring(self, points: Floats) -> tuple[Floats, Floats]:
        means = rbf(points, self.reference, 1).mean(axis=1)
        return means, self._norms(means)

    def _norms(self, means: Floats) -> Floats:
        norms: Floats = np.sqrt(np.maximum(1 - 2 * means + self.mean, 1e-3))
        return norms

    def weighted_sum(self, support: Floats, weights: Floats) -> Callable[[Floats], Floats]:
        """`self(rows, support) @ weights` as a function of raw extents, with the support's part done once."""
        support_means, support_norms = self._centring(support)
        weights = weights / support_norms
        offset, total = weights @ (support_means - self.mean), weights.sum()
        anchors = np.vstack([support, self.reference])
        directions, anchor_norms = np.ascontiguousarray(2 * anchors.T), squared_norms(anchors)
        sums = block_diag(weights, np.full(len(self.reference), 1 / len(self.reference))).T.astype(np.float32)

        def score(extents: Floats) -> Floats:
            rows = self.transform(extents)
            exponents = rows @ directions
            exponents -= anchor_norms
            exponents -= squared_norms(rows)[:, None]
            # Between two far outliers, rounding alone can leave an exponent large enough to overflow.
            np.minimum(exponents, 0, out=exponents)
            weighted, means = (np.exp(exponents, out=exponents) @ sums).T
            scores: Floats = (weighted - total * means - offset) / self._norms(means)
            return scores

        return score


@dataclass(frozen=True, eq=False)
class SetFeatures(Stored):
    """NSK through landmarks: what kinds of instance a bag is made of. Rare kinds count for more."""

    basis: Floats
    centre: Floats

    @classmethod
    def fit(cls, space: SphereSpace) -> SetFeatures:
        landmarks = space.landmarks
        values, axes = np.linalg.eigh(landmarks.kernel(landmarks.points.astype(np.float64)))
        basis = (axes / (np.maximum(values, 0) + RIDGE) ** DETAIL).astype(np.float32)
        reference = space.take(space.snapshot.sample_bags(REFERENCE_BAGS))
        kinds, _ = landmarks.locate(reference.instances)
        return cls(basis, reference.mean_of(kinds).mean(axis=0))

    def __call__(self, mean_kinds: Floats) -> Floats:
        """The features of bags whose instances have these kinds on average."""
        centred = (mean_kinds - self.centre) @ self.basis
        # The floor keeps rounding from becoming a direction when all bags are alike.
        features: Floats = centred / np.sqrt(squared_norms(centred) + 1e-4)[:, None]
        return features


class Summaries:
    """Both kernels for one snapshot, with their cached rows for every pool bag."""

    def __init__(self, space: SphereSpace) -> None:
        self._space, self._snapshot = space, space.snapshot
        memo = space.snapshot.cache.memo
        self.extent_kernel = memo((space.key, "extent kernel"), lambda: ExtentKernel.fit(space.snapshot))
        self.set_features = memo((space.key, "set features"), lambda: SetFeatures.fit(space))
        self.flags = memo((space.key, "flags"), lambda: Flags.fit(space.snapshot, self.raw_extents))

    @lazy
    def raw_extents(self) -> Floats:
        return pool_extents(self._snapshot)

    def extents(self, indices: Ints | slice) -> Floats:
        return self.extent_kernel.transform(self.raw_extents[indices])

    def _latest(self, name: str, of: object, compute: Callable[[], T]) -> T:
        """What the classes of one model share. The next labels make it useless, so only one is kept."""
        key = self._space.key, name
        known: tuple[object, T] | None = self._snapshot.cache.get(key)
        if known is None or known[0] != of:
            self._snapshot.cache.put(key, known := (of, compute()))
        return known[1]

    def of_some(self, indices: Ints) -> tuple[Floats, Floats, Floats]:
        """Their extents, set features and flags."""

        def summarize() -> tuple[Floats, Floats, Floats]:
            sets = self.sets[indices].astype(np.float64)
            return self.extents(indices), sets, self.flags(self.raw_extents[indices])

        return self._latest("summaries", indices.tobytes(), summarize)

    def kinds_of(self, indices: Ints) -> Bags:
        return self._latest("kinds", indices.tobytes(), lambda: self._space.kinds_of(indices))

    def among(self, indices: Ints) -> Floats:
        """Their extent kernel."""

        def compare() -> Floats:
            extents, count = self.of_some(indices)[0], len(indices)
            gram = np.concatenate(
                [self.extent_kernel(extents[rows], extents) for rows in slices(count, count)]
            )
            return (gram + gram.T) / 2

        return self._latest("among", indices.tobytes(), compare)

    def to_pool(self, indices: Ints) -> Floats:
        """(pool bags, these): the extent kernel."""

        def compare() -> Floats:
            extents = self.of_some(indices)[0]
            return self._snapshot.by_slices(
                lambda rows: self.extent_kernel(self.extents(rows), extents), len(indices)
            )

        return self._latest("extents to pool", (indices.tobytes(), self._snapshot.size), compare)

    @lazy
    def sets(self) -> Floats:
        def rows(block: PoolBlock) -> list[Floats]:
            return [self.set_features(self._space.mean_kinds(block))]

        return self._snapshot.tables([(self._space.key, "sets")], lambda _: rows)[0]
