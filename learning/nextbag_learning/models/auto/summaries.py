"""The two kernels of `auto` that no label changes. Both are centred on the pool and have unit diagonal."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import block_diag

from ...arrays import Floats, Ints
from ...bags import Bags
from ...geometry import Transform, rbf, squared_norms, unit_rows
from ...snapshot import Snapshot
from ...stored import Stored
from .space import SphereSpace
from .sphere import feature_scale, sample_with_bags

REFERENCE_BAGS = 128
"""A seeded sample of the pool, which says what an ordinary bag is like."""

LANDMARKS = 128
LANDMARK_ROUNDS = 3
SHARPNESS = 4.0
"""The instance kernel is `exp(SHARPNESS * (cosine - 1))`."""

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


def pool_extents(snapshot: Snapshot) -> Floats:
    return snapshot.table("extents", extents_of, whole=True)


@dataclass(frozen=True, eq=False)
class ExtentKernel(Stored):
    """An RBF kernel between bags' extents: for what shows in single features, or in a bag as a whole."""

    transform: Transform
    reference: Floats
    mean: float
    """Of the RBF kernel among the reference bags."""

    @classmethod
    def fit(cls, snapshot: Snapshot) -> ExtentKernel:
        extents = pool_extents(snapshot)[snapshot.sample_bags(REFERENCE_BAGS)]
        scale = np.tile(feature_scale(snapshot).scale.astype(np.float64), 3)
        variances = extents.var(axis=0, dtype=np.float64) * scale**2
        # The means count as much as both extremes, and two bags are at a squared distance of 1 on average.
        for part in slice(snapshot.pool.width), slice(snapshot.pool.width, None):
            scale[part] /= 2 * np.sqrt(variances[part].sum()) or 1
        transform = Transform.of(extents.mean(axis=0, dtype=np.float64), scale)
        reference = transform(extents)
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
    """NSK through landmarks: what kinds of instance a bag is made of, and in what shares."""

    landmarks: Floats
    basis: Floats
    centre: Floats

    @classmethod
    def fit(cls, space: SphereSpace) -> SetFeatures:
        snapshot = space.snapshot
        points = space.transform(sample_with_bags(snapshot)[0])
        landmarks = points[:LANDMARKS]
        for _ in range(LANDMARK_ROUNDS):
            snapshot.pause()
            members = np.equal.outer(np.arange(len(landmarks)), (points @ landmarks.T).argmax(axis=1))
            landmarks = unit_rows(members @ points + 1e-3 * landmarks)
        among = _instance_kernel(landmarks.astype(np.float64), landmarks)
        values, axes = np.linalg.eigh(among)
        basis = (axes / (np.maximum(values, 0) + RIDGE) ** DETAIL).astype(np.float32)
        reference = space.take(snapshot.sample_bags(REFERENCE_BAGS))
        shares = unit_rows(reference.mean_of(_instance_kernel(reference.instances, landmarks)) @ basis)
        return cls(landmarks, basis, shares.mean(axis=0))

    def to_landmarks(self, points: Floats) -> Floats:
        return _instance_kernel(points, self.landmarks)

    def of_means(self, to_landmarks: Floats) -> Floats:
        """The features of bags that have these mean kernels with the landmarks."""
        centred = unit_rows(to_landmarks @ self.basis) - self.centre
        # The floor keeps rounding from becoming a direction when all bags are alike.
        features: Floats = centred / np.sqrt(squared_norms(centred) + 1e-4)[:, None]
        return features

    def __call__(self, points: Bags) -> Floats:
        return self.of_means(points.mean_of(self.to_landmarks(points.instances)))


def _instance_kernel(points: Floats, landmarks: Floats) -> Floats:
    kernel: Floats = points @ (SHARPNESS * landmarks.T)
    kernel -= SHARPNESS
    return np.exp(kernel, out=kernel)


class Summaries:
    """Both kernels for one snapshot, with their cached rows for every pool bag."""

    def __init__(self, space: SphereSpace) -> None:
        self._space, self._snapshot = space, space.snapshot
        memo = space.snapshot.cache.memo
        self.extent_kernel = memo((space.key, "extent kernel"), lambda: ExtentKernel.fit(space.snapshot))
        self.set_features = memo((space.key, "set features"), lambda: SetFeatures.fit(space))

    @cached_property
    def raw_extents(self) -> Floats:
        return pool_extents(self._snapshot)

    def extents(self, indices: Ints) -> Floats:
        return self.extent_kernel.transform(self.raw_extents[indices])

    @cached_property
    def sets(self) -> Floats:
        return self._snapshot.table(
            (self._space.key, "sets"),
            lambda block: self.set_features(self._space.transform.bags(block)),
            work=LANDMARKS,
        )
