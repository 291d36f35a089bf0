"""Scores for when there are examples but no boundary: how like the examples is each bag?"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ..arrays import Floats, Ints, ranges, smallest
from ..pool.bags import Bags
from ..pool.geometry import Transform, nearest_distances, reciprocal, squared_distances
from ..pool.reduction import covered
from ..pool.snapshot import Snapshot
from ..pool.space import whitened
from .base import Likeness

MAX_EXAMPLES = 32
MAX_PROTOTYPES = 128
REFERENCE_BAGS = 256
SHARPNESS = 2.0
"""How strongly an instance that the other examples share outweighs one that they do not."""


@dataclass(frozen=True, eq=False)
class SimilarityScorer(Likeness):
    """How much closer than is usual in the pool a bag comes to the examples' instances."""

    transform: Transform
    seed: int
    sources: Ints
    prototypes: Floats
    usual: Floats
    weights: Floats

    def score(self, bags: Bags) -> Floats:
        distances = nearest_distances(self.transform.bags(covered(bags, self.seed)), self.prototypes)
        scores: Floats = (self.usual - np.sqrt(distances)) @ self.weights
        return scores

    def score_instances(self, instances: Floats) -> Floats:
        distances = squared_distances(self.transform(instances), self.prototypes)
        scores: Floats = ((self.usual - np.sqrt(distances)) * self.weights).max(axis=1)
        return scores

    def score_pool(self, snapshot: Snapshot) -> Floats:
        scores = np.full(snapshot.size, self.usual @ self.weights)
        columns = whitened(snapshot).to_pool(self.sources.tolist())
        for column, weight in zip(columns, self.weights, strict=True):
            scores -= weight * np.sqrt(column)
        return scores


def similarity_to(examples: Ints, snapshot: Snapshot) -> SimilarityScorer:
    space = whitened(snapshot)
    examples = examples[:: -(-len(examples) // MAX_EXAMPLES)]
    bags = space.take(examples)

    def distances_from(others: Bags) -> Floats:
        parts = []
        for block in others.blocks(len(bags.instances)):
            parts.append(nearest_distances(block, bags.instances))
        distances: Floats = np.sqrt(np.concatenate(parts))
        return distances

    reference = snapshot.cache.memo(
        (space.key, "reference"), lambda: space.take(snapshot.sample_bags(REFERENCE_BAGS))
    )
    to_reference = distances_from(reference)
    usual = to_reference.mean(axis=0)
    scale = reciprocal(to_reference.std(axis=0), usual)
    owners = np.repeat(examples, bags.sizes)
    closeness = (usual - distances_from(bags)) * scale * (examples[:, None] != owners)
    shared = closeness.sum(axis=0) / max(1, len(examples) - 1)
    kept = smallest(-shared, MAX_PROTOTYPES)
    sources = np.column_stack([owners, ranges(np.zeros_like(examples), bags.sizes)])[kept]
    weights = softmax(SHARPNESS * shared[kept]) * scale[kept]
    return SimilarityScorer(
        space.transform, snapshot.seed, sources, bags.instances[kept], usual[kept], weights
    )
