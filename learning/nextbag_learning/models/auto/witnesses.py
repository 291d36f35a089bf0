"""What `auto` asks of a way to find the few instances that make a bag positive."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...pool.bags import Bags
from ...stored import Stored
from .space import SphereSpace


@dataclass(frozen=True, eq=False)
class Finder(Stored, ABC):
    """Gives each bag a row of features, which are centred on the pool."""

    @abstractmethod
    def of_bags(self, bags: Bags, points: Bags, allowances: Floats) -> Floats:
        """For bags that are small or covered: as they are stored, and as they lie on the sphere."""

    @abstractmethod
    def of_some(self, space: SphereSpace, indices: Ints) -> Floats:
        """For a few pool bags."""

    @abstractmethod
    def of_pool(self, space: SphereSpace) -> Callable[[slice], Floats]:
        """Makes the pass over the pool, after which any run of its bags is cheap."""


@dataclass(frozen=True, eq=False)
class BothFinders(Finder):
    """The features of two finders side by side, each times its factor."""

    first: Finder
    second: Finder
    factors: Floats

    def of_bags(self, bags: Bags, points: Bags, allowances: Floats) -> Floats:
        return self.join(*(each.of_bags(bags, points, allowances) for each in (self.first, self.second)))

    def of_some(self, space: SphereSpace, indices: Ints) -> Floats:
        return self.join(self.first.of_some(space, indices), self.second.of_some(space, indices))

    def of_pool(self, space: SphereSpace) -> Callable[[slice], Floats]:
        first, second = self.first.of_pool(space), self.second.of_pool(space)
        return lambda rows: self.join(first(rows), second(rows))

    def join(self, first: Floats, second: Floats) -> Floats:
        return np.hstack([self.factors[0] * first, self.factors[1] * second])


@dataclass(frozen=True)
class Finding:
    finder: Finder
    features: Floats
    """Of the labeled bags, for the SVM to learn from."""
    unseen_features: Floats
    """What they would be for bags that had no say in the finder."""
    weight: float
    """Of the kernel of these features, beside the other kernels' weights."""

    def beside(self, other: Finding) -> Finding:
        weights = np.array([self.weight, other.weight], np.float32)
        both = BothFinders(self.finder, other.finder, np.sqrt(weights / weights.sum()))
        return Finding(
            both,
            both.join(self.features, other.features),
            both.join(self.unseen_features, other.unseen_features),
            self.weight + other.weight,
        )
