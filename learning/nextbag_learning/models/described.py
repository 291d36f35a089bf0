"""A class's description stands in for labels, and gives way as they come."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import expit

from ..arrays import Bools, Floats, Ints, Rows, digest
from ..pool.bags import Bags
from ..pool.snapshot import Snapshot
from .base import Likeness, Method, Problem, Scorer, Solution
from .sentences import description_of_vectors
from .terms import description_of_terms

WEIGHT = 4.0
"""Of a description that the first labels bear out, against the model of those labels."""

HALVING_LABELS = 20

NEGATIVE_WEIGHT = 0.5
EXAMPLE_WEIGHT = 0.3

SLOPE = 1.5
"""The log odds that a good description gives for each deviation of its scores."""

PRECISIONS = np.array([1, 0.1])
"""Of the prior on that slope, and on the intercept."""

NEWTON_STEPS = 8
SPREAD_BAGS = 256


@dataclass(frozen=True, eq=False)
class Scaled(Likeness):
    scorer: Likeness
    factor: float
    bias: float

    def score(self, bags: Bags) -> Floats:
        return self.factor * self.scorer.score(bags) + self.bias

    def score_instances(self, instances: Floats) -> Floats:
        return self.factor * self.scorer.score_instances(instances)

    def score_within(self, bags: Bags) -> Floats:
        return self.factor * self.scorer.score_within(bags)

    def score_pool(self, snapshot: Snapshot) -> Floats:
        return self.factor * self.scorer.score_pool(snapshot) + self.bias


@dataclass(frozen=True, eq=False)
class Sum(Likeness):
    first: Any
    """Only if this too is a `Likeness` can the sum score the pool by itself."""
    second: Likeness

    def score(self, bags: Bags) -> Floats:
        return np.asarray(self.first.score(bags) + self.second.score(bags))

    def score_instances(self, instances: Floats) -> Floats:
        return np.asarray(self.first.score_instances(instances) + self.second.score_instances(instances))

    def score_within(self, bags: Bags) -> Floats:
        return np.asarray(self.first.score_within(bags) + self.second.score_within(bags))

    def score_pool(self, snapshot: Snapshot) -> Floats:
        return np.asarray(self.first.score_pool(snapshot) + self.second.score_pool(snapshot))


def standardized(scorer: Likeness, snapshot: Snapshot, deviation: float = 1) -> Likeness:
    """With a mean of 0 in the pool."""
    scores = scorer.score_pool(snapshot)[snapshot.included]
    factor = deviation / (float(scores.std()) or 1)
    return Scaled(scorer, factor, -factor * float(scores.mean()))


def descriptions_of(
    words: Mapping[int, Rows], targets: Sequence[int], snapshot: Snapshot
) -> dict[int, Likeness]:
    """For each modelled class. What describes the negative class counts against the positive one."""
    described: dict[int, Likeness] = {}
    for index, instances in words.items() if snapshot.included.any() else ():
        target, deviation = (index, 1.0) if index in targets else (targets[0], -NEGATIVE_WEIGHT)
        likeness = standardized(_description(instances, snapshot), snapshot, deviation)
        described[target] = Sum(described[target], likeness) if target in described else likeness
    return described


def _description(instances: Rows, snapshot: Snapshot) -> Likeness:
    instances = snapshot.pool.conformed(instances)
    make = description_of_terms if snapshot.pool.sparse else description_of_vectors
    return snapshot.cache.memo(
        (snapshot.key, "description", digest(instances)), lambda: make(instances, snapshot)
    )


def with_examples(description: Likeness | None, similarity: Likeness, snapshot: Snapshot) -> Likeness:
    """For a class that has examples but no boundary, on the scale of the descriptions."""
    if description is None:
        return standardized(similarity, snapshot)
    return Sum(description, standardized(similarity, snapshot, EXAMPLE_WEIGHT))


def without_examples(description: Likeness, snapshot: Snapshot) -> Likeness:
    """Beside classes that have a boundary: the mean bag is at the margin, and the best just short of 0."""
    best = float(description.score_pool(snapshot)[snapshot.included].max())
    return Scaled(description, 0.99 / max(best, 1), -1.0)


def trust_in(likeness: Floats, positive: Bools) -> float:
    """From 0 to 1: the slope of the labels' log odds on a description, as a share of the expected one."""
    design = np.column_stack([np.clip(likeness, -4, 4), np.ones(len(likeness))])
    expected, line = np.array([SLOPE, -SLOPE]), np.zeros(2)
    for _ in range(NEWTON_STEPS):
        chances = expit(design @ line)
        hessian = design.T * (chances * (1 - chances)) @ design + np.diag(PRECISIONS)
        line -= np.linalg.solve(hessian, (chances - positive) @ design + PRECISIONS * (line - expected))
    return float(np.clip(line[0] / SLOPE, 0, 1))


class Described(Method[Any]):
    """Another method, to whose scores a problem's description is added."""

    def __init__(self, method: Method[Any]) -> None:
        super().__init__(method.options, method.snapshot)
        self._method, self.narrows = method, method.narrows

    def fit(self, problem: Problem) -> Solution[Any]:
        solution, positive = self._method.fit(problem), problem.positive
        if problem.description is None:
            return solution
        likeness = problem.description.score_pool(self.snapshot)[problem.indices]
        high, low = float(likeness[positive].mean()), float(likeness[~positive].mean())
        spread = float(self._method.score_some(solution.scorer, self.snapshot.sample_bags(SPREAD_BAGS)).std())
        weight = WEIGHT * spread * trust_in(likeness, positive) / (1 + len(positive) / HALVING_LABELS)
        added = Scaled(problem.description, weight, -weight * (high + low) / 2)
        unseen = solution.svm.fitted if solution.unseen_scores is None else solution.unseen_scores
        return replace(
            solution,
            scorer=Sum(solution.scorer, added),
            unseen_scores=unseen[: len(positive)] + weight * likeness + added.bias,
        )

    def score_pool(self, scorer: Scorer) -> Floats:
        if isinstance(scorer, Sum):
            return self._method.score_pool(scorer.first) + scorer.second.score_pool(self.snapshot)
        return self._method.score_pool(scorer)

    def score_some(self, scorer: Scorer, indices: Ints) -> Floats:
        if isinstance(scorer, Sum):
            return (
                self._method.score_some(scorer.first, indices)
                + scorer.second.score_pool(self.snapshot)[indices]
            )
        return self._method.score_some(scorer, indices)

    def key_candidates(self, scorer: Scorer, index: int) -> Ints | None:
        return self._method.key_candidates(scorer.first if isinstance(scorer, Sum) else scorer, index)

    def embed(self, scorer: Scorer, indices: Ints) -> Floats:
        return self._method.embed(scorer.first if isinstance(scorer, Sum) else scorer, indices)
