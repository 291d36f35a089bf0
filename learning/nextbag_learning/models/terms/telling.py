"""The few terms that tell some bags from others. A regression alone spreads its weight over all of them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Bools, Floats, Ints, Sparse, smallest
from ...pool.terms import Rarity

TELLING_TERMS = 64
POOL_BAGS = 10
"""The pool's share of a term counts as this many negative bags, since the real ones may be few."""


def bags_with(vectors: Sparse) -> tuple[Ints, Ints]:
    """The terms that occur, and in how many of the rows."""
    counts = np.bincount(vectors.indices)
    terms = np.flatnonzero(counts != 0)
    return terms, counts[terms]


@dataclass(frozen=True)
class Telling:
    terms: Ints
    excess: Floats
    """By how many deviations each is commoner in the positives than the negatives would have it."""

    @classmethod
    def of(cls, vectors: Sparse, positive: Bools, rarity: Rarity) -> Telling:
        terms, found = bags_with(vectors[positive])
        against = np.bincount(vectors[~positive].indices, minlength=vectors.shape[1])[terms]
        chance = (against + POOL_BAGS * rarity.shares(terms)) / ((~positive).sum() + POOL_BAGS)
        expected = positive.sum() * chance
        excess = (found - expected) / np.sqrt(expected * (1 - chance) + 1)
        return cls(terms, np.where(rarity.recur(terms), np.maximum(excess, 0), 0))

    def best(self) -> Telling:
        kept = np.sort(smallest(-self.excess, TELLING_TERMS))
        return Telling(self.terms[kept], self.excess[kept])
