"""The normalized set kernel: Gärtner, Flach, Kowalczyk and Smola, "Multi-Instance Kernels", ICML 2002.

The kernel of two bags is the mean of an instance kernel over all their pairs of instances.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Bools, Floats, Ints, Rows, Sparse, products, stacked
from ..pool.bags import Bags
from ..pool.geometry import Transform, rbf
from ..pool.moments import bag_means, standardization
from ..pool.reduction import EXACT_SIZE, thin
from ..pool.snapshot import Snapshot
from ..pool.space import Space
from ..pool.terms import TermSpace, sparse_row
from ..work import lazy, slices
from .base import Method, Problem, Scorer, Solution, require_positive
from .smile import Shuffled
from .svm import Svm, solve_large_linear_svm, solve_large_svm, solve_linear_svm, solve_rounded_svm, solve_svm

EXACT_RBF_INSTANCES = 100_000
EXACT_RBF_VALUES = 2**24
LANDMARKS = 256
"""Instances that span the RBF kernel's features in a pool beyond the two bounds above."""

FEWEST_LANDMARKS = 32
LANDMARK_VALUES = 2**26
"""Landmarks times bags, which sets the size of the cached table."""

FLAT_SCORES = 0.01

SPARSE_VARIANCE = 64
"""A sparse instance gets the squared length that this many standardized features would have."""


@dataclass(frozen=True, eq=False)
class LinearScorer(Scorer):
    transform: Transform
    weights: Floats
    bias: float

    def score(self, bags: Bags) -> Floats:
        return bags.mean_of(self.score_instances(bags.instances))

    def score_instances(self, instances: Floats) -> Floats:
        scores: Floats = self.transform(instances) @ self.weights + self.bias
        return scores


@dataclass(frozen=True, eq=False)
class SparseLinearScorer(LinearScorer):
    weights: Sparse
    """One row."""

    def score_instances(self, instances: Sparse) -> Floats:
        return np.asarray(self.transform(instances) @ self.weights.toarray()[0] + self.bias)


@dataclass(frozen=True, eq=False)
class RbfScorer(LinearScorer):
    """A weighted sum of kernels about `centres`: landmarks, or the instances of the pool's `bags`."""

    gamma: float
    centres: Rows
    bags: Ints

    def score_instances(self, instances: Floats) -> Floats:
        points = self.transform(instances)
        kernels = (
            rbf(points[rows], self.centres, self.gamma) for rows in slices(points.shape[0], len(self.weights))
        )
        return np.concatenate([kernel @ self.weights for kernel in kernels]) + self.bias


class NskMethod(Method[Any]):
    @dataclass(frozen=True)
    class Options:
        kernel: str = "linear"
        C: float = 1.0
        gamma: float | None = None
        """Of the RBF kernel; by default 1 / the number of features that vary."""

        def __post_init__(self) -> None:
            if self.kernel not in ("linear", "rbf"):
                raise ValueError(f'kernel must be "linear" or "rbf", not {self.kernel!r}')
            require_positive(self, "C", "gamma")

    @lazy
    def _kernel(self) -> Method[Any]:
        pool = self.snapshot.pool
        if self.options.kernel == "linear":
            return (_SparseLinear if pool.sparse else _Linear)(self.options, self.snapshot)
        sizes = self.snapshot.sizes[self.snapshot.included]
        small = sizes.sum() <= min(EXACT_RBF_INSTANCES, EXACT_RBF_VALUES / (1 if pool.sparse else pool.width))
        exact = small and sizes.max() <= EXACT_SIZE
        return (_ExactRbf if exact else _LandmarkRbf)(self.options, self.snapshot)

    def fit(self, problem: Problem) -> Solution[Any]:
        return self._kernel.fit(problem)

    def score_pool(self, scorer: Any) -> Floats:
        return self._kernel.score_pool(scorer)

    def score_some(self, scorer: Any, indices: Ints) -> Floats:
        return self.score_pool(scorer)[indices]

    def embed(self, scorer: Any, indices: Ints) -> Floats:
        return self._kernel.embed(scorer, indices)


def _solve_linear(features: Floats, positive: Bools, problem: Problem, cost: float) -> tuple[Svm, Floats]:
    """With each feature's weight."""
    if problem.is_large:
        return solve_large_linear_svm(features, problem.basis, positive, cost)
    svm = solve_linear_svm(features, positive, cost)
    # Where a rare class overlaps a common one, the best hinge loss gives every bag the same score.
    if np.ptp(svm.fitted) < FLAT_SCORES and len(features) > features.shape[1]:
        return solve_rounded_svm(features, positive, cost)
    return svm, svm.weights @ features


class _Linear(Method[LinearScorer]):
    """The kernel is the dot product of the bags' means, so the pool is scored by one product."""

    @lazy
    def transform(self) -> Transform:
        return standardization(self.snapshot)

    def fit(self, problem: Problem) -> Solution[LinearScorer]:
        transform = self.transform
        means, positive = self._standard_means(transform, problem.indices), problem.positive
        if problem.smile.bags and not problem.is_large:
            labeled, shuffled = problem.shuffle_with_marks(self.snapshot, thin)
            used, shuffled = shuffled.compact()
            means = np.vstack([means, shuffled.mean_of(transform(labeled.instances[used]))])
            positive = np.concatenate([positive, shuffled.positive])
        svm, plane = _solve_linear(means, positive, problem, self.options.C)
        return Solution(LinearScorer(transform, plane, svm.bias), svm)

    def score_pool(self, scorer: LinearScorer) -> Floats:
        origin, means = bag_means(self.snapshot)
        direction = (scorer.weights * scorer.transform.scale).astype(np.float32)
        at_origin = float(scorer.score_instances(origin[None])[0])
        # A product this cheap is worth a thread only in slices of several blocks.
        return self.snapshot.by_slices(
            lambda rows: means[rows] @ direction + at_origin, work=1 + len(origin) // 8
        )

    def embed(self, scorer: LinearScorer, indices: Ints) -> Floats:
        return self._standard_means(scorer.transform, indices)

    def _standard_means(self, transform: Transform, indices: Ints) -> Floats:
        origin, means = bag_means(self.snapshot)
        return transform(means[indices] + origin.astype(np.float64))


def _solve_sparse(features: Sparse, positive: Bools, problem: Problem, cost: float) -> tuple[Svm, Floats]:
    plane = np.zeros(features.shape[1])
    if 0 < len(used := np.unique(features.indices)) <= len(positive):
        # With so few features the classes may overlap, which libsvm is slow on.
        svm, plane[used] = _solve_linear(features[:, used].toarray(), positive, problem, cost)
        return svm, plane
    svm = solve_svm(products(features, features), positive, cost)
    return svm, features.T @ svm.weights


def _standard_space(snapshot: Snapshot) -> Space:
    if snapshot.pool.sparse:
        return Space(snapshot, "standard", lambda pool: TermSpace(pool).transform(SPARSE_VARIANCE))
    return Space(snapshot, "standard", lambda pool: Transform.standardizing(pool.sample_instances()))


class _SparseLinear(Method[SparseLinearScorer]):
    """The same kernel, solved from its matrix, since the features are too many to write out."""

    @lazy
    def space(self) -> Space:
        return _standard_space(self.snapshot)

    @lazy
    def _means(self) -> Sparse:
        def means(block: Bags) -> Sparse:
            return block.mean_of(self.space.transform(block.instances))

        return self.snapshot.table((self.space.key, "means"), means, whole=True)

    def fit(self, problem: Problem) -> Solution[SparseLinearScorer]:
        means, positive, cost = self._means[problem.indices], problem.positive, self.options.C
        if problem.is_large:
            basis = means[problem.basis]
            svm = solve_large_svm(lambda rows: products(means[rows], basis), problem.basis, positive, cost)
            plane = means.T @ svm.weights
        else:
            labeled, shuffled = problem.shuffle_with_marks(self.snapshot, thin)
            used, shuffled = shuffled.compact()
            drawn = shuffled.mean_of(self.space.transform(labeled.instances[used]))
            means, positive = (
                stacked([means, drawn]).astype(np.float64),
                np.append(positive, shuffled.positive),
            )
            svm, plane = _solve_sparse(means, positive, problem, cost)
        weights = sparse_row(plane.astype(np.float32))
        return Solution(SparseLinearScorer(self.space.transform, weights, svm.bias), svm)

    def score_pool(self, scorer: SparseLinearScorer) -> Floats:
        return np.asarray(self._means @ scorer.weights.toarray()[0] + scorer.bias)

    def embed(self, scorer: SparseLinearScorer, indices: Ints) -> Floats:
        return TermSpace(self.snapshot).places(indices)


class _Rbf(Method[RbfScorer]):
    @lazy
    def space(self) -> Space:
        return _standard_space(self.snapshot)

    @lazy
    def gamma(self) -> float:
        varying = (
            SPARSE_VARIANCE if self.snapshot.pool.sparse else np.count_nonzero(self.space.transform.scale)
        )
        return float(self.options.gamma or 1 / max(1, int(varying)))


class _ExactRbf(_Rbf):
    """Caches each labeled instance's mean kernel with every pool bag. Shuffled bags only reweight them."""

    def fit(self, problem: Problem) -> Solution[RbfScorer]:
        if problem.is_large:
            return self._fit_large(problem)
        labeled, shuffled = problem.shuffle_with_marks(self.snapshot)
        labeled = self.space.transform.bags(labeled)
        count = labeled.instances.shape[0]
        left = self._to_labeled(problem.indices, labeled, shuffled)
        among = self._among_shuffled(labeled.instances, shuffled)
        gram = np.hstack([left, np.vstack([left[len(labeled) :].T, among])])
        svm = solve_svm(
            (gram + gram.T) / 2, np.concatenate([problem.positive, shuffled.positive]), self.options.C
        )
        weights = np.repeat(svm.weights[: len(labeled)] / labeled.sizes, labeled.sizes)
        weights += shuffled.spread(svm.weights[len(labeled) :], count)
        scorer = RbfScorer(
            self.space.transform, weights, svm.bias, self.gamma, labeled.instances, problem.indices
        )
        return Solution(scorer, svm)

    def _fit_large(self, problem: Problem) -> Solution[RbfScorer]:
        bags = problem.indices[problem.basis]
        kernel, centres = self._to_bags(bags, problem.indices), self.space.take(bags)
        svm = solve_large_svm(kernel.__getitem__, problem.basis, problem.positive, self.options.C)
        weights = np.repeat(svm.weights[problem.basis] / centres.sizes, centres.sizes)
        return Solution(
            RbfScorer(self.space.transform, weights, svm.bias, self.gamma, centres.instances, bags), svm
        )

    def _to_bags(self, bags: Ints, indices: Ints) -> Floats:
        return np.column_stack([table[indices].mean(axis=1) for table in self._tables(bags)])

    def _to_labeled(self, indices: Ints, labeled: Bags, shuffled: Shuffled) -> Floats:
        """(labeled then shuffled bags, labeled bags): their kernel."""
        tables, parts = self._tables(indices), []
        for some in (indices[rows] for rows in slices(len(indices), labeled.instances.shape[0] // 8)):
            kernel = np.empty((labeled.instances.shape[0], len(some)), np.float32)
            np.concatenate([table.take(some, axis=0).T for table in tables], out=kernel)
            parts.append(np.vstack([labeled.mean_of(kernel), shuffled.mean_of(kernel)]))
        return np.hstack(parts)

    def _among_shuffled(self, instances: Floats, shuffled: Shuffled) -> Floats:
        if not len(shuffled):
            return np.empty((0, 0))
        used, shuffled = shuffled.compact()
        points = instances[used]
        to_points = []
        for rows in slices(len(used), len(used)):
            to_points.append(shuffled.mean_of(rbf(points, points[rows], self.gamma)).T)
        return shuffled.mean_of(np.vstack(to_points, dtype=np.float64))

    def _tables(self, bags: Ints) -> list[Floats]:
        def prepare(positions: list[int]) -> Callable[[Bags], list[Floats]]:
            centres = self.space.take(bags[positions])

            def compute(block: Bags) -> list[Floats]:
                means = [
                    part.mean_of(rbf(self.space.transform(part.instances), centres.instances, self.gamma))
                    for part in block.blocks(centres.instances.shape[0] // 4)
                ]
                return np.split(np.concatenate(means), centres.offsets[1:-1], axis=1)

            return compute

        keys = [(self.space.key, "rbf", bag) for bag in bags.tolist()]
        return self.snapshot.tables(keys, prepare)

    def score_pool(self, scorer: RbfScorer) -> Floats:
        scores = np.full(self.snapshot.size, scorer.bias)
        weights = np.split(
            scorer.weights.astype(np.float32), np.cumsum(self.snapshot.sizes[scorer.bags])[:-1]
        )
        for table, bag_weights in zip(self._tables(scorer.bags), weights, strict=True):
            scores += table @ bag_weights
        return scores

    def embed(self, scorer: RbfScorer, indices: Ints) -> Floats:
        return self._to_bags(scorer.bags, indices)


class _LandmarkRbf(_Rbf):
    """Nyström's approximation: each bag becomes a mean of features, and the model is linear in them."""

    @lazy
    def _landmarks(self) -> tuple[Floats, Floats]:
        """The landmarks, and the matrix that turns kernels with them into orthonormal features."""

        def choose() -> tuple[Floats, Floats]:
            sample = self.space.transform(self.snapshot.sample_instances())
            count = int(np.clip(LANDMARK_VALUES // self.snapshot.sample.basis, FEWEST_LANDMARKS, LANDMARKS))
            landmarks = sample[np.random.default_rng(self.snapshot.seed).permutation(sample.shape[0])[:count]]
            precise = landmarks.astype(np.float64)
            values, vectors = np.linalg.eigh(rbf(precise, precise, self.gamma))
            kept = values > 1e-5 * values[-1]
            return landmarks, vectors[:, kept] / np.sqrt(values[kept])

        return self.snapshot.cache.memo((self.space.key, "landmarks"), choose)

    def _to_landmarks(self, instances: Floats) -> Floats:
        return rbf(self.space.transform(instances), self._landmarks[0], self.gamma)

    def _table(self) -> Floats:
        return self.snapshot.table(
            (self.space.key, "to landmarks"),
            lambda block: block.mean_of(self._to_landmarks(block.instances)),
            whole=True,
        )

    def fit(self, problem: Problem) -> Solution[RbfScorer]:
        landmarks, basis = self._landmarks
        means, positive = self._table()[problem.indices], problem.positive
        if problem.smile.bags and not problem.is_large:
            labeled, shuffled = problem.shuffle_with_marks(self.snapshot, thin)
            used, shuffled = shuffled.compact()
            drawn = shuffled.mean_of(self._to_landmarks(labeled.instances[used]))
            means, positive = np.vstack([means, drawn]), np.concatenate([positive, shuffled.positive])
        svm, plane = _solve_linear(means @ basis, positive, problem, self.options.C)
        weights = basis @ plane
        no_bags = np.empty(0, np.int64)
        return Solution(
            RbfScorer(self.space.transform, weights, svm.bias, self.gamma, landmarks, no_bags), svm
        )

    def score_pool(self, scorer: RbfScorer) -> Floats:
        scores: Floats = self._table() @ scorer.weights.astype(np.float32) + scorer.bias
        return scores

    def embed(self, scorer: RbfScorer, indices: Ints) -> Floats:
        return self._table()[indices]
