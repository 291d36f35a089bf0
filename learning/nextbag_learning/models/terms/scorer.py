"""A weight for each term: all that scores a sparse bag or its instances."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Sparse, digest, ranges
from ...pool.bags import Bags
from ...pool.snapshot import Snapshot
from ...pool.terms import Rarity, TermSpace, frequencies
from ..base import Likeness

DOCUMENT_FEATURES = 2**18
"""Bags this wide are taken for hashed text, whose instances are passages in their order."""

OPENING_SHARE = 0.55
LONGEST_OPENING = 6.5
"""A document's opening is this share of its instances, and at most this many."""

OPENING_WEIGHT = 0.25
"""What its first instance counts as evidence. An abstract names its subject before it finds anything."""


@dataclass(frozen=True, eq=False)
class TermScorer(Likeness):
    rarity: Rarity
    weights: Sparse
    """One row."""
    bias: float

    @property
    def direction(self) -> Floats:
        return np.asarray(self.weights.toarray()[0])

    def score(self, bags: Bags) -> Floats:
        return np.asarray(self.rarity.vectors(frequencies(bags)) @ self.direction + self.bias)

    def score_pool(self, snapshot: Snapshot) -> Floats:
        key = "projected", snapshot.key, snapshot.size, digest(self.weights)
        return snapshot.cache.memo(key, lambda: TermSpace(snapshot).project(self.direction)) + self.bias

    def score_instances(self, instances: Sparse) -> Floats:
        """What an instance's terms say for the class, where each counts by its weight to the power 1.5.

        A regression gives some weight to every word of a positive bag. Together those would outvote the few
        that the positives share.
        """
        vectors, direction = self.rarity.vectors(frequencies(Bags.each_alone(instances))), self.direction
        weights = direction[vectors.indices]
        strongest = np.abs(self.weights.data).max(initial=1e-20)
        vectors.data = np.sqrt(np.maximum(vectors.data * weights / strongest, 0)) * np.abs(weights)
        return np.asarray(vectors.sum(axis=1))

    def score_within(self, bags: Bags) -> Floats:
        """In a document, what an opening passage has over the weakest passage is discounted."""
        scores = self.score_instances(bags.instances)
        if bags.width < DOCUMENT_FEATURES:
            return scores
        weakest = np.repeat(bags.min_of(scores), bags.sizes)
        opening = np.repeat(np.minimum(OPENING_SHARE * bags.sizes, LONGEST_OPENING), bags.sizes)
        progress = np.minimum((ranges(np.zeros_like(bags.sizes), bags.sizes) + 0.5) / opening, 1)
        return np.asarray(
            weakest + (scores - weakest) * (OPENING_WEIGHT + (1 - OPENING_WEIGHT) * progress**4)
        )
