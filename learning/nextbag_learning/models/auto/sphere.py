"""The space in which `auto` compares instances. It is learned from the pool, without labels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, offsets_of, smallest
from ...pool.bags import pooled_mean
from ...pool.geometry import Transform, reciprocal, squared_norms, unit_rows
from ...pool.reduction import COVER_STEP, REDUCED_SIZE
from ...pool.sample import SAMPLE_VALUES
from ...pool.snapshot import Snapshot
from ...solvers import eigen
from ...work import slices

SPARSE_SHARE = 0.9
"""Non-negative data with at least this share of zeros, such as TF-IDF, keeps its own scale."""

MAX_WIDTH = 1024
"""Wider instances are first projected onto this many random directions."""

SAMPLED_BAGS = 2048
SAMPLED_INSTANCES = 8192
PROBES = 2048
"""Sampled instances whose neighbours are looked up."""

NEIGHBOURS = 5
ROUNDS = 2
"""How often the neighbours are found, each time in the space that the last ones gave."""

GENTLE_SHRINKAGE = 0.5
"""Added to each direction's variance in the pool, as a share of the mean variance."""

SHRINKAGE = 0.003
"""Added to each direction's variance between neighbours, as a share of the mean variance."""

SCARCITY_SHRINKAGE = 50.0
"""More is added when instances are scarce: this many times the square of features per sampled instance."""

LIFT = 12.0
"""The square of the extra coordinate, in variances of one direction."""

NOISE_FLOOR = 0.1
"""The share of its variance that a direction keeps even if neighbours agree on nothing along it."""

COVER_DIRECTIONS = 64
OUTLIERS = 16


@dataclass(frozen=True, eq=False)
class Sphere(Transform):
    """Whitens, adds a constant coordinate and scales to length 1.

    With many features that compares directions, which a wide spread of lengths cannot mislead. With few,
    the constant keeps near apart from far.
    """

    lift: float

    def __call__(self, instances: Floats) -> Floats:
        points = np.empty((len(instances), self.scale.shape[1] + 1), np.float32)
        np.matmul(instances - self.centre, self.scale, out=points[:, :-1])
        points[:, -1] = self.lift
        points /= np.sqrt(squared_norms(points))[:, None]
        return points

    def cover(self, bag: Floats, seed: int) -> Floats:
        return self.divide(bag, seed)[0]

    def divide(self, bag: Floats, seed: int) -> tuple[Floats, Ints]:
        """Stand-ins for a large bag, and each instance's: its outliers, and the means of cells of the rest.

        Cells are found along the leading directions only. That is cheap, and it gives a rare kind of instance
        a cell where a search in all directions would give one to the noisiest. The outliers are there for a
        kind too rare to have a direction.
        """
        sample = np.random.default_rng([seed, len(bag)]).choice(len(bag), REDUCED_SIZE // 4, replace=False)
        centred = bag - self.centre
        points = unit_rows(centred @ self.scale[:, :COVER_DIRECTIONS])
        middle = centred[sample].mean(axis=0)
        centred -= middle
        remoteness = np.einsum("ij,ij,j->i", centred, centred, squared_norms(self.scale))
        remoteness[sample] = -1
        cells = _cells(points, sample, smallest(-remoteness, OUTLIERS))
        means = pooled_mean(centred, np.argsort(cells, kind="stable"), offsets_of(np.bincount(cells)))
        return means + middle + self.centre, cells.astype(np.uint8)


def _cells(points: Floats, sample: Ints, outliers: Ints) -> Ints:
    """Each point's cell. The centres are the sample, then the points least like any centre so far."""
    fresh, likeness = np.concatenate([sample, outliers]), np.full(len(points), -1, np.float32)
    for _ in range((REDUCED_SIZE - len(fresh)) // COVER_STEP + 1):
        np.maximum(likeness, (points[fresh] @ points.T).max(axis=0), out=likeness)
        likeness[fresh] = np.inf
        fresh = smallest(likeness, COVER_STEP)
    centres = np.setdiff1d(np.flatnonzero(np.isinf(likeness)), outliers)
    cells: Ints = (points @ points[centres].T).argmax(axis=1)
    cells[np.concatenate([centres, outliers])] = np.arange(REDUCED_SIZE)
    return cells


def holds_counts(snapshot: Snapshot) -> bool:
    def examine() -> bool:
        sample = snapshot.sample_instances()
        return bool(sample.min() >= 0 and np.count_nonzero(sample) <= (1 - SPARSE_SHARE) * sample.size)

    return snapshot.cache.memo(("holds counts", snapshot.key), examine)


def feature_scale(snapshot: Snapshot) -> Transform:
    """Each feature over its usual distance from its median, counting only the values that differ from it.

    A standard deviation would blow up the features that seldom vary, such as the border pixels of a digit.
    """

    def fit() -> Transform:
        sample = snapshot.sample_instances()
        centre = sample.mean(axis=0, dtype=np.float64)
        if holds_counts(snapshot):
            return Transform.of(centre, reciprocal(np.full(len(centre), float(sample.max())), centre))
        deviations = sample - np.median(sample, axis=0)
        squares = np.einsum("ij,ij->j", deviations, deviations, dtype=np.float64)
        spread = np.sqrt(squares / np.maximum(np.count_nonzero(deviations, axis=0), 1))
        return Transform.of(centre, reciprocal(spread, centre))

    return snapshot.cache.memo(("feature scale", snapshot.key), fit)


def sample_with_bags(snapshot: Snapshot) -> tuple[Floats, Ints]:
    """A few instances from each of many bags, in a random order, and the bag that each came from."""
    count = min(SAMPLED_INSTANCES, max(MAX_WIDTH, SAMPLE_VALUES // snapshot.pool.width))
    bags = snapshot.sample_bags(min(SAMPLED_BAGS, count))
    rng = np.random.default_rng(snapshot.seed)
    parts = []
    for index in bags.tolist():
        bag = snapshot.pool[index]
        parts.append(bag[rng.permutation(len(bag))[: count // len(bags)]])
    owners = np.repeat(bags, [len(part) for part in parts])
    order = rng.permutation(len(owners))
    return snapshot.sample.limits(np.concatenate(parts, dtype=np.float32))[order], owners[order]


def scatter(vectors: Floats) -> Floats:
    matrix: Floats = (vectors.T @ vectors).astype(np.float64) / len(vectors)
    return matrix


def inverse_root(covariance: Floats, shrinkage: float) -> Floats:
    """The matrix that whitens this covariance, up to one factor."""
    values, axes = eigen(covariance)
    matrix: Floats = axes / np.sqrt(np.maximum(values, 0) / (values.mean() or 1) + shrinkage)
    return matrix


def denoising(noise: Floats, total: Floats, shrinkage: float) -> Floats:
    """Whitens the noise and damps the directions that hold little else. The widest come first."""
    matrix = inverse_root(noise, shrinkage)
    variances, axes = eigen(matrix.T @ total @ matrix)
    matrix = matrix @ axes
    signal = 1 - np.einsum("ij,ij->j", matrix, noise @ matrix) / np.maximum(variances, 1e-9)
    signal[variances < 1e-6 * variances[-1]] = 0
    damping = np.sqrt(np.maximum(signal / max(signal.max(), 1e-9), NOISE_FLOOR))
    damped: Floats = (matrix * damping)[:, ::-1].astype(np.float32, order="C")
    return damped


def neighbours(points: Floats, owners: Ints) -> Ints:
    """(probes, neighbours): for each of the first points, those of other bags that are closest in angle."""
    points, found = unit_rows(points), []
    probes = np.arange(min(PROBES, len(points)))
    for rows in (probes[part] for part in slices(len(probes), len(points))):
        cosines = points[rows] @ points.T
        cosines[owners[rows, None] == owners] = -2
        nearest = np.empty((len(rows), NEIGHBOURS), np.int64)
        for column in nearest.T:
            column[:] = cosines.argmax(axis=1)
            cosines[np.arange(len(rows)), column] = -3
        found.append(nearest)
    return np.concatenate(found)


def fit_sphere(snapshot: Snapshot) -> Sphere:
    """Whiten the differences between neighbours from different bags.

    Those are what varies among instances of one kind: noise, lighting, a slide's stain. Whitening the whole
    pool instead would also shrink the directions that tell kinds apart.
    """
    points, owners, through = _scaled_sample(snapshot)
    total = scatter(points)
    matrix = inverse_root(total, shrinkage=1).astype(np.float32)
    # Among few instances for their width, neighbours are strangers, and whitening would erase what differs.
    shrinkage = SHRINKAGE + SCARCITY_SHRINKAGE * (points.shape[1] / len(points)) ** 2
    for _ in range(ROUNDS):
        near = neighbours(points @ matrix, owners)
        differences = (points[near] - points[: len(near), None]).reshape(near.size, -1)
        matrix = denoising(scatter(differences) / 2, total, shrinkage)
    whitening = through(matrix)
    return Sphere(whitening.centre, whitening.scale, (LIFT / matrix.shape[1]) ** 0.5)


def fit_gentle_whitening(snapshot: Snapshot) -> Transform:
    """Shrinks the widest directions, and leaves the narrow ones, which are mostly noise, as they are."""
    points, _, through = _scaled_sample(snapshot)
    return through(inverse_root(scatter(points), GENTLE_SHRINKAGE).astype(np.float32))


def _scaled_sample(snapshot: Snapshot) -> tuple[Floats, Ints, Callable[[Floats], Transform]]:
    """Scaled instances, their bags, and a function from a matrix for them to the whole transform.

    That transform gives them a mean squared length of 1.
    """
    scale = feature_scale(snapshot)
    sample, owners = sample_with_bags(snapshot)
    points, projection = scale(sample), None
    if snapshot.pool.width > MAX_WIDTH:
        rng = np.random.default_rng(snapshot.seed)
        projection = rng.standard_normal((snapshot.pool.width, MAX_WIDTH), np.float32)
        points = points @ projection

    def through(matrix: Floats) -> Transform:
        matrix = matrix / (np.sqrt(squared_norms(points @ matrix).mean()) or 1)
        return Transform(
            scale.centre, scale.scale[:, None] * (matrix if projection is None else projection @ matrix)
        )

    return points, owners, through
