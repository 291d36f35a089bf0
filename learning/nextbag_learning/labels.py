"""The labels that a model is trained on, as arrays in upload order."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .arrays import Bools, Floats, Ints, smallest
from .config import LearnerConfig

MAX_TRAINING_BAGS = 5000
"""A kernel matrix grows with the square of this, so past it the commonest labels are sampled."""


@dataclass(frozen=True)
class Labels:
    indices: Ints
    truth: Bools
    """(bags, classes)"""
    groups: Ints
    """A number that related bags share."""
    weights: Floats
    """How many labeled bags each one stands for."""

    @classmethod
    def of(
        cls, labels: Mapping[int, Sequence[int]], groups: Mapping[int, str], config: LearnerConfig
    ) -> Labels:
        indices = sorted(labels)
        truth = np.zeros((len(indices), len(config.classes)), bool)
        for row, bag in enumerate(indices):
            for index in labels[bag]:
                if not 0 <= index < len(config.classes):
                    raise ValueError(
                        f"bag {bag} has class {index}, but there are {len(config.classes)} classes"
                    )
                truth[row, index] = True
        if not config.multi_label and (truth.sum(axis=1) != 1).any():
            raise ValueError("each label must be exactly one class, unless the session is multi-label")
        numbers: dict[Hashable, int] = {}
        group_of = [numbers.setdefault(groups.get(bag, bag), len(numbers)) for bag in indices]
        return cls(np.array(indices, np.int64), truth, np.array(group_of, np.int64), np.ones(len(indices)))

    def __len__(self) -> int:
        return len(self.indices)

    def bounded(self, seed: int) -> Labels:
        """At most `MAX_TRAINING_BAGS`, taken from each distinct label in turn, in a seeded order."""
        if len(self) <= MAX_TRAINING_BAGS:
            return self
        _, kinds, counts = np.unique(self.truth, axis=0, return_inverse=True, return_counts=True)
        # Drawn by bag index, so that one more answer hardly changes the sample or empties the caches.
        luck = np.random.default_rng(seed).random(self.indices[-1] + 1)[self.indices]
        turns = np.argsort(np.lexsort([luck, kinds])) - (np.cumsum(counts) - counts)[kinds]
        kept = np.sort(smallest(turns + luck, MAX_TRAINING_BAGS))
        weights = counts[kinds[kept]] / np.bincount(kinds[kept])[kinds[kept]]
        return Labels(self.indices[kept], self.truth[kept], self.groups[kept], weights)
