"""MILIC: instances that positive bags share and negative bags lack become a bag's features.

Wu, Zhang, Wan and Yue, "A New Multiple Instance Learning Algorithm based on Instance-Consistency", 2017.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..arrays import Bools, Floats, Ints, Rows, smallest
from ..pool.bags import Bags
from ..pool.geometry import Transform, nearest_distances, rbf, squared_distances
from ..pool.reduction import covered
from ..pool.snapshot import Snapshot
from ..pool.space import Space, unreduced
from ..pool.terms import TermSpace
from ..solvers import l1_logistic
from ..work import lazy, slices
from .base import Method, Problem, Scorer, Solution, require_positive
from .svm import solve_large_svm, solve_svm

MAX_CANDIDATES = 512
"""Instances that go into the L1 pruning: the most consistent, when the positive bags offer more."""

MAX_MARKED = 64


def unit_range(snapshot: Snapshot) -> Transform:
    """Min-max scaling, then one factor that makes a squared distance `2 * distance / total variance`."""
    if snapshot.pool.sparse:
        return TermSpace(snapshot).transform(squared_length=2)
    sample = snapshot.sample_instances()
    unit = Transform.spanning(sample, snapshot.sample.limits.are_tame(sample))
    variance = sample.var(axis=0, dtype=np.float64) @ unit.scale.astype(np.float64) ** 2
    return Transform.of(unit.centre, unit.scale * np.sqrt(2 / (variance or 1)))


def consistent_instances(space: Space, problem: Problem, per_bag: int) -> tuple[Ints, Floats]:
    """Algorithm 1: the (bag, row) of each chosen instance, and its distance to each labeled bag."""
    sources, positive = problem.indices[problem.positive], problem.positive
    # The logarithm of IC, with each class's mean in place of its sum so that neither swamps the other.
    contrast = np.where(positive, -1 / positive.sum(), 1 / (~positive).sum())
    chosen, columns, consistencies = [], [], []
    for bag, distances in zip(sources.tolist(), space.between(sources, problem.indices), strict=True):
        consistency = contrast @ distances
        rows = np.argsort(-consistency, kind="stable")[:per_bag]
        chosen += [(bag, row) for row in rows.tolist()]
        columns.append(distances[:, rows])
        consistencies.append(consistency[rows])
    best = np.sort(smallest(-np.concatenate(consistencies), MAX_CANDIDATES))
    return np.array(chosen)[best], np.hstack(columns)[:, best]


def marked_prototypes(problem: Problem) -> Ints:
    """The witnesses, which need no consistency and are never pruned."""
    return unreduced(
        problem.witnesses[np.sort(smallest(problem.priorities(problem.witnesses[:, 0]), MAX_MARKED))]
    )


def prune(similarities: Floats, positive: Bools, cost: float) -> Ints:
    """The columns that L1 logistic regression keeps, or all of them if it keeps none."""
    # Uncentred, every column resembles the intercept, and the solve takes several times as long.
    centred = similarities - similarities.mean(axis=0, dtype=np.float64)
    kept = np.flatnonzero(l1_logistic(centred, positive, cost))
    return kept if len(kept) else np.arange(similarities.shape[1])


def features_of(distances: Floats) -> Floats:
    """The paper's similarities, stretched to the range from -1 to 1 that LIBSVM's gamma presumes."""
    features: Floats = 2 * np.exp(-distances) - 1
    return features


def without_own(distances: Floats, sources: Ints, problem: Problem) -> Floats:
    """Each bag's distances to its own prototypes, which are 0, become the other positives' mean."""
    others = distances[problem.positive].sum(axis=0) / max(1, problem.positive.sum() - 1)
    return np.where(problem.indices[:, None] == sources[:, 0], others, distances)


@dataclass(frozen=True, eq=False)
class MilicScorer(Scorer):
    transform: Transform
    seed: int
    sources: Ints
    """The (bag, row) in the pool of each prototype."""
    prototypes: Rows
    support: Floats
    weights: Floats
    bias: float
    gamma: float

    def decide(self, distances: Floats) -> Floats:
        """The SVM's score of bags at these squared distances from the prototypes."""
        scores: Floats = rbf(features_of(distances), self.support, self.gamma) @ self.weights + self.bias
        return scores

    def score(self, bags: Bags) -> Floats:
        return self.decide(nearest_distances(self.transform.bags(covered(bags, self.seed)), self.prototypes))

    def score_instances(self, instances: Floats) -> Floats:
        """The score of a bag that holds the instance alone."""
        return self.decide(squared_distances(self.transform(instances), self.prototypes))


class MilicMethod(Method[MilicScorer]):
    @dataclass(frozen=True)
    class Options:
        K: int = 5
        """Instances taken from each positive bag."""
        C: float = 1.0
        gamma: float = 0.0625
        l1_C: float = 32.0

        def __post_init__(self) -> None:
            require_positive(self, "K", "C", "gamma", "l1_C")

    @lazy
    def space(self) -> Space:
        return Space(self.snapshot, "unit range", unit_range)

    def fit(self, problem: Problem) -> Solution[MilicScorer]:
        options, positive = self.options, problem.positive
        sources, distances = consistent_instances(self.space, problem.of_rows(problem.basis), options.K)
        kept = prune(np.exp(-distances), positive[problem.basis], options.l1_C)
        sources, distances = sources[kept], distances[:, kept]
        if len(marked := marked_prototypes(problem)):
            sources = np.vstack([sources, marked])
            distances = np.hstack([distances, self.space.from_some(problem.indices[problem.basis], marked)])
        prototypes = self.space.instances(sources.tolist())
        if problem.is_large:
            distances = self.space.from_some(problem.indices, sources)
        elif problem.smile.bags:
            labeled, shuffled = problem.shuffle_with_marks(self.snapshot)
            used, shuffled = shuffled.compact()
            to_drawn = squared_distances(self.space.transform(labeled.instances[used]), prototypes)
            distances = np.vstack([distances, shuffled.min_of(to_drawn)])
            positive = np.concatenate([positive, shuffled.positive])
        features = features_of(distances.astype(np.float64))
        if problem.is_large:
            kernel = partial(rbf, columns=features[problem.basis], gamma=options.gamma)
            svm = solve_large_svm(lambda rows: kernel(features[rows]), problem.basis, positive, options.C)
        else:
            svm = solve_svm(rbf(features, features, options.gamma), positive, options.C)
        support = svm.weights != 0
        scorer = MilicScorer(
            self.space.transform,
            self.snapshot.seed,
            sources,
            prototypes,
            features[support].astype(np.float32),
            svm.weights[support].astype(np.float32),
            svm.bias,
            options.gamma,
        )
        unseen = without_own(distances[: len(problem.indices)], sources, problem)
        scores = [scorer.decide(unseen[rows]) for rows in slices(len(unseen), len(scorer.support))]
        return Solution(scorer, svm, np.concatenate(scores))

    def score_pool(self, scorer: MilicScorer) -> Floats:
        columns = self.space.to_pool(scorer.sources.tolist())
        return self.snapshot.by_slices(
            lambda rows: scorer.decide(np.array([column[rows] for column in columns]).T),
            work=max(len(scorer.support), len(columns)),
        )

    def embed(self, scorer: MilicScorer, indices: Ints) -> Floats:
        return np.exp(-self.space.from_some(indices, scorer.sources))
