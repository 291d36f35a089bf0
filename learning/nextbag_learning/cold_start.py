"""Queries and scores while there is no boundary: explore, or look for bags like the positives."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Bools, Floats, Ints, smallest
from .bags import Bags
from .geometry import Transform, nearest_distances, reciprocal, squared_distances
from .models.base import Scorer
from .models.milic import unit_range
from .reduction import covered
from .snapshot import Snapshot
from .space import Space
from .strategies import Selection, cheapest

MAX_PROTOTYPES = 64
REFERENCE_BAGS = 512


@dataclass(frozen=True, eq=False)
class SimilarityScorer(Scorer):
    """How much closer than is usual in the pool a bag comes to the examples' instances."""

    transform: Transform
    seed: int
    sources: Ints
    prototypes: Floats
    usual: Floats
    weights: Floats

    def score(self, bags: Bags) -> Floats:
        distances = nearest_distances(self.transform.bags(covered(bags, self.seed)), self.prototypes)
        return (self.usual - distances) @ self.weights

    def score_instances(self, instances: Floats) -> Floats:
        closeness = (
            self.usual - squared_distances(self.transform(instances), self.prototypes)
        ) * self.weights
        scores: Floats = closeness.max(axis=1)
        return scores


class ColdStart:
    def __init__(self, snapshot: Snapshot, labeled: Ints, similarity: Callable[[], Floats] | None) -> None:
        self.snapshot, self.labeled, self.similarity = snapshot, labeled, similarity

    @cached_property
    def space(self) -> Space:
        return Space(self.snapshot, "unit range", unit_range)

    def select(self, n: int, free: Bools, taken: Sequence[int]) -> Selection:
        if self.similarity is not None:
            return Selection(cheapest(-self.similarity(), n, free).tolist(), "similar")
        order = np.random.default_rng(self.snapshot.seed).random(self.snapshot.size)
        return Selection(cheapest(order, n, free).tolist(), "explore")

    def like(self, examples: Ints) -> SimilarityScorer:
        bags = self.space.take(examples[:MAX_PROTOTYPES])
        sources = np.array(
            [(bag, row) for bag, size in zip(examples, bags.sizes, strict=False) for row in range(size)]
        )
        kept = smallest(np.random.default_rng(self.snapshot.seed).random(len(sources)), MAX_PROTOTYPES)
        prototypes = bags.instances[kept]
        reference = nearest_distances(self.space.take(self.snapshot.sample_bags(REFERENCE_BAGS)), prototypes)
        usual = reference.mean(axis=0)
        weights = reciprocal(reference.std(axis=0), usual) / len(kept)
        return SimilarityScorer(
            self.space.transform, self.snapshot.seed, sources[kept], prototypes, usual, weights
        )

    def score_pool(self, scorer: SimilarityScorer) -> Floats:
        scores = np.full(self.snapshot.size, scorer.usual @ scorer.weights)
        for column, weight in zip(self.space.to_pool(scorer.sources.tolist()), scorer.weights, strict=True):
            scores -= weight * column
        return scores
