"""A description among dense features of text, such as a pretrained encoder's."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, digest, smallest
from ..pool.bags import Bags
from ..pool.geometry import unit_rows
from ..pool.snapshot import Snapshot
from .base import Likeness

FEEDBACK_SHARE = 0.02
"""Of the sampled passages: those that match best, whose mean is added to the description."""

SHRINKAGE = 0.2
BEST_SHARE = 0.7
"""Of a bag's score, what its best passage gives. The mean of all gives the rest."""


@dataclass(frozen=True, eq=False)
class PassageLikeness(Likeness):
    direction: Floats
    bias: float

    def score(self, bags: Bags) -> Floats:
        scores = self.score_instances(bags.instances)
        return np.asarray(BEST_SHARE * bags.max_of(scores) + (1 - BEST_SHARE) * bags.mean_of(scores))

    def score_instances(self, instances: Floats) -> Floats:
        return np.asarray(instances @ self.direction + self.bias)

    def score_pool(self, snapshot: Snapshot) -> Floats:
        return snapshot.table((snapshot.key, "described", digest(self.direction)), self.score, whole=True)


def description_of_vectors(instances: Floats, snapshot: Snapshot) -> PassageLikeness:
    """Features that vary much, such as the pieces of common words, count for less."""
    sample = snapshot.sample_instances()
    centre, variances = sample.mean(axis=0), sample.var(axis=0)
    weights = 1 / (variances + SHRINKAGE * variances.mean() + 1e-12)
    words = instances.mean(axis=0) - centre
    best = smallest(-(sample @ (words * weights)), max(1, int(FEEDBACK_SHARE * len(sample))))
    parts = unit_rows(np.array([words, sample[best].mean(axis=0) - centre]))
    direction = (parts.sum(axis=0) * weights / weights.mean()).astype(np.float32)
    return PassageLikeness(direction, -float(centre @ direction))
