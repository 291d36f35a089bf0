"""A class's description stands in for labels, and gives way as they come."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import expit

from ..arrays import Floats, Ints
from ..pool.bags import Bags
from ..pool.snapshot import Snapshot
from .base import Likeness, Method, Problem, Scorer, Solution

WEIGHT = 2.0
"""Of a description that the first labels bear out, against the model of those labels."""

HALVING_LABELS = 20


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


def standardized(scorer: Likeness, snapshot: Snapshot, sign: int = 1) -> Likeness:
    """With a mean of 0 and a deviation of 1 in the pool."""
    scores = scorer.score_pool(snapshot)[snapshot.sample.bags]
    factor = sign / (float(scores.std()) or 1)
    return Scaled(scorer, factor, -factor * float(scores.mean()))


class Described(Method[Any]):
    """Another method, to whose scores a problem's description is added."""

    def __init__(self, method: Method[Any]) -> None:
        super().__init__(method.options, method.snapshot)
        self._method = method

    def fit(self, problem: Problem) -> Solution[Any]:
        solution, positive = self._method.fit(problem), problem.positive
        if problem.description is None:
            return solution
        likeness = problem.description.score_pool(self.snapshot)[problem.indices]
        high, low = float(likeness[positive].mean()), float(likeness[~positive].mean())
        spread = float(self._method.score_some(solution.scorer, self.snapshot.sample_bags(256)).std())
        weight = WEIGHT * spread * float(expit(2 * (high - low))) / (1 + len(positive) / HALVING_LABELS)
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

    def embed(self, scorer: Scorer, indices: Ints) -> Floats:
        return self._method.embed(scorer.first if isinstance(scorer, Sum) else scorer, indices)
