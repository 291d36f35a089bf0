"""The space in which `auto` compares instances. It is learned from the pool, without labels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import BLOCK_VALUES, Floats, Ints, offsets_of
from ...bags import Bags
from ...geometry import Transform, reciprocal, squared_norms, unit_rows
from ...reduction import EXACT_SIZE, REDUCED_SIZE
from ...snapshot import SAMPLE_VALUES, Snapshot
from ...space import Space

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

SHRINKAGE = 0.03
"""Added to each direction's variance between neighbours, as a share of the mean variance."""

LIFT = 4.0
"""The square of the extra coordinate, in variances of one direction."""

KEPT_SHARE = 0.25
"""The transformed pool is cached if it takes no more than this share of the cache."""


@dataclass(frozen=True, eq=False)
class Sphere(Transform):
    """Whitens, adds a constant coordinate and scales to length 1.

    With many features that compares directions, which a wide spread of lengths cannot mislead. With few,
    the constant keeps near apart from far.
    """

    lift: float = 1.0

    def __call__(self, instances: Floats) -> Floats:
        points = np.empty((len(instances), self.scale.shape[1] + 1), np.float32)
        np.matmul(instances - self.centre, self.scale, out=points[:, :-1])
        points[:, -1] = self.lift
        points /= np.sqrt(squared_norms(points))[:, None]
        return points


def feature_scale(snapshot: Snapshot) -> Transform:
    """Each feature over its usual distance from its median, counting only the values that differ from it.

    A standard deviation would blow up the features that seldom vary, such as the border pixels of a digit.
    """

    def fit() -> Transform:
        sample = snapshot.sample_instances()
        centre = sample.mean(axis=0, dtype=np.float64)
        if sample.min() >= 0 and np.count_nonzero(sample) <= (1 - SPARSE_SHARE) * sample.size:
            return Transform.of(centre, reciprocal(np.full(len(centre), float(sample.max())), centre))
        deviations = sample - np.median(sample, axis=0)
        snapshot.pause()
        squares = np.einsum("ij,ij->j", deviations, deviations, dtype=np.float64)
        spread = np.sqrt(squares / np.maximum(np.count_nonzero(deviations, axis=0), 1))
        return Transform.of(centre, reciprocal(spread, centre))

    return snapshot.cache.memo(("feature scale", snapshot.basis), fit)


def sample_with_bags(snapshot: Snapshot) -> tuple[Floats, Ints]:
    """A few instances from each of many bags, in a random order, and the bag that each came from."""
    count = min(SAMPLED_INSTANCES, max(256, SAMPLE_VALUES // snapshot.pool.width))
    bags = snapshot.sample_bags(min(SAMPLED_BAGS, count))
    rng = np.random.default_rng(snapshot.seed)
    parts = []
    for index in bags.tolist():
        snapshot.pause()
        bag = snapshot.pool[index]
        parts.append(bag[rng.permutation(len(bag))[: count // len(bags)]])
    owners = np.repeat(bags, [len(part) for part in parts])
    order = rng.permutation(len(owners))
    return np.concatenate(parts, dtype=np.float32)[order], owners[order]


def inverse_root(vectors: Floats, shrinkage: float) -> Floats:
    """The matrix that whitens these vectors, up to one factor."""
    values, axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
    relative = np.maximum(values, 0) / (values.mean() or 1)
    matrix: Floats = (axes / np.sqrt(relative + shrinkage)).astype(np.float32)
    return matrix


def neighbours(points: Floats, owners: Ints, pause: Callable[[], None]) -> Ints:
    """(probes, neighbours): for each of the first points, those of other bags that are closest in angle."""
    points, found = unit_rows(points), []
    probes = np.arange(min(PROBES, len(points)))
    for rows in np.array_split(probes, 1 + len(probes) * len(points) // BLOCK_VALUES):
        pause()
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
    scale = feature_scale(snapshot)
    sample, owners = sample_with_bags(snapshot)
    points, projection = scale(sample), None
    if snapshot.pool.width > MAX_WIDTH:
        rng = np.random.default_rng(snapshot.seed)
        projection = rng.standard_normal((snapshot.pool.width, MAX_WIDTH), np.float32)
        points = points @ projection
    matrix = inverse_root(points, shrinkage=1)
    for _ in range(ROUNDS):
        near = neighbours(points @ matrix, owners, snapshot.pause)
        differences = points[near] - points[: len(near), None]
        matrix = inverse_root(differences.reshape(near.size, -1), SHRINKAGE)
    matrix /= np.sqrt(squared_norms(points @ matrix).mean()) or 1
    if projection is not None:
        matrix = projection @ matrix
    return Sphere(scale.centre, scale.scale[:, None] * matrix, (LIFT / matrix.shape[1]) ** 0.5)


class SphereSpace(Space):
    """Also keeps the transformed pool where it fits, since most answers bring some new prototype."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot, "sphere", fit_sphere)

    @cached_property
    def _points(self) -> Bags | None:
        snapshot, key = self.snapshot, (self.key, "points")
        kept: Bags | None = snapshot.cache.get(key)
        if kept is not None and len(kept) >= snapshot.size:
            return kept.between(0, snapshot.size)
        sizes = covered_sizes(snapshot.sizes)
        shape = int(sizes.sum()), self.transform.scale.shape[1] + 1
        if 4 * shape[0] * shape[1] > KEPT_SHARE * snapshot.cache.budget_bytes:
            return None
        points, done = np.empty(shape, np.float32), 0
        for block in snapshot.blocks():
            points[done : done + len(block.instances)] = self.transform(block.instances)
            done += len(block.instances)
        kept = Bags(points, offsets_of(sizes))
        snapshot.cache.put(key, kept)
        return kept

    def take(self, indices: Ints) -> Bags:
        return super().take(indices) if self._points is None else self._points.take(indices)

    def to_pool(self, prototypes: Sequence[tuple[int, int]]) -> list[Floats]:
        if self._points is None:
            return super().to_pool(prototypes)
        cache = self.snapshot.cache
        columns = {each: cache.get((self.key, "to pool", *each)) for each in prototypes}
        size = self.snapshot.size
        if missing := [each for each, column in columns.items() if column is None or len(column) < size]:
            points, parts = np.array([self._points[bag][row] for bag, row in missing]), []
            for block in self._points.blocks(len(points)):
                self.snapshot.pause()
                parts.append(nearest_on_sphere(block, points))
            for each, column in zip(missing, np.concatenate(parts).T, strict=True):
                columns[each] = column.copy()
                cache.put((self.key, "to pool", *each), columns[each])
        return [columns[each][:size] for each in prototypes]


def nearest_on_sphere(bags: Bags, points: Floats) -> Floats:
    """`nearest_distances` for points of length 1."""
    distances: Floats = np.maximum(2 - 2 * bags.max_of(bags.instances @ points.T), 0)
    return distances


def covered_sizes(sizes: Ints) -> Ints:
    return np.where(sizes > EXACT_SIZE, REDUCED_SIZE, sizes)
