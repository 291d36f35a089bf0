"""What a model must provide. Classes, queries, calibration and saving are built on this once."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from ..arrays import Bools, Floats, Ints, smallest, stacked
from ..pool.bags import Bags
from ..pool.reduction import EXACT_SIZE, cover
from ..pool.snapshot import Reducer, Snapshot
from ..stored import Stored
from ..work import lazy
from .smile import Shuffled, ShuffleOptions
from .svm import Svm

MAX_EXACT_LABELS = 2500
"""A kernel matrix grows with the square of the labels, so past this a problem is solved on a basis."""

BASIS_BAGS = 128, 1024
BASIS_VALUES = 2**25
"""Labels times basis bags, which sets the memory that a large problem takes."""


@dataclass(frozen=True, eq=False)
class Scorer(Stored, ABC):
    """One class against the rest, complete in itself: it needs no pool, and is what a model file holds."""

    @abstractmethod
    def score(self, bags: Bags) -> Floats:
        """Score a block of whole float32 bags. The boundary is at 0."""

    @abstractmethod
    def score_instances(self, instances: Floats) -> Floats:
        """How much each of one bag's instances speaks for the class."""

    def score_within(self, bags: Bags) -> Floats:
        """What the key instances of a block of bags are chosen by."""
        return self.score_instances(bags.instances)


@dataclass(frozen=True, eq=False)
class Likeness(Scorer, ABC):
    """A scorer that was fitted to no boundary, and so needs no `Method`."""

    @abstractmethod
    def score_pool(self, snapshot: Snapshot) -> Floats:
        """What `score` gives for every bag of the snapshot, but from the caches."""


def _no_places() -> Ints:
    return np.empty((0, 2), np.int64)


@dataclass(frozen=True)
class Problem:
    """The labeled bags of one class against the rest, in upload order. Both sides have at least one."""

    indices: Ints
    positive: Bools
    smile: ShuffleOptions
    seed: int
    fingerprint: str
    """Of the training set that these labels come from."""
    witnesses: Ints = field(default_factory=_no_places)
    """The (bag, instance) of each mark that shows the class. `Snapshot.instances_at` reads them."""
    non_witnesses: Ints = field(default_factory=_no_places)
    """Likewise, of the instances that are known not to show it."""
    presumed: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """Bags with no label that count as negatives, since each has a non-witness and no witness."""
    description: Likeness | None = None
    has_siblings: bool = False
    """Whether other classes are fitted to the same bags."""
    seeks_all: bool = False
    """Whether the aim is to find every positive, more than to draw a boundary."""

    def rng(self) -> np.random.Generator:
        """Randomness that follows from the seed and the training set alone."""
        return np.random.default_rng([self.seed, int(self.fingerprint, 16)])

    def shuffle(self, labeled: Bags) -> Shuffled:
        return self.smile.shuffle(labeled.sizes, self.positive, self.rng())

    def shuffle_with_marks(self, snapshot: Snapshot, reduce: Reducer = cover) -> tuple[Bags, Shuffled]:
        """The labeled bags, and shuffled ones that draw on their witnesses.

        In a large bag's stand-ins, its witnesses take the first rows.
        """
        labeled = snapshot.take(self.indices, reduce)
        places = self.witnesses[np.isin(self.witnesses[:, 0], self.indices[self.positive])]
        owners, rows = self.indices.searchsorted(places[:, 0]), places[:, 1].copy()
        if len(large := np.unique(owners[snapshot.sizes[places[:, 0]] > EXACT_SIZE])):
            bags = list(labeled)
            for owner in large.tolist():
                own = owners == owner
                bags[owner] = stacked([snapshot.instances_at(places[own]), bags[owner][own.sum() :]])
                rows[own] = np.arange(own.sum())
            labeled = Bags.join(bags)
        return labeled, self.smile.shuffle(
            labeled.sizes, self.positive, self.rng(), labeled.offsets[owners] + rows
        )

    def of_rows(self, rows: Ints | Bools) -> Problem:
        """A bag that is left out takes its marks with it."""
        indices = self.indices[rows]
        others = np.setdiff1d(self.indices, indices, assume_unique=True)
        return replace(
            self,
            indices=indices,
            positive=self.positive[rows],
            witnesses=self.witnesses[~np.isin(self.witnesses[:, 0], others)],
            non_witnesses=self.non_witnesses[~np.isin(self.non_witnesses[:, 0], others)],
            presumed=np.intersect1d(self.presumed, indices, assume_unique=True),
        )

    def priorities(self, bags: Ints | None = None) -> Floats:
        """A seeded number from 0 to 1 for each bag. A sample by these changes little with one more label."""
        bags = self.indices if bags is None else bags
        priorities: Floats = (bags + self.seed % 2**32 + 1) * 0.6180339887498949 % 1
        return priorities

    @property
    def is_large(self) -> bool:
        """If so, it gets no shuffled bags, which thousands of real ones would drown anyway."""
        return len(self.indices) > MAX_EXACT_LABELS

    @lazy
    def basis(self) -> Ints:
        """The rows that prototypes and support vectors come from. If not all, both sides take turns."""
        if not self.is_large:
            return np.arange(len(self.indices))
        turns, priorities = np.empty(len(self.indices)), self.priorities()
        for side in self.positive, ~self.positive:
            turns[side] = priorities[side].argsort().argsort()
        return np.sort(smallest(turns, int(np.clip(BASIS_VALUES // len(turns), *BASIS_BAGS))))


S = TypeVar("S", bound=Scorer)


@dataclass(frozen=True)
class Solution(Generic[S]):
    scorer: S
    svm: Svm
    """Its first rows are the labeled bags, in their order; shuffled bags follow."""
    unseen_scores: Floats | None = None
    """For a model whose features come from the labeled bags: each one's score if it had given none."""


class Method(ABC, Generic[S]):
    """A model's recipe, applied to one snapshot. All that outlives a fit goes in the snapshot's cache."""

    Options: ClassVar[type[Any]]
    narrows = False
    """Whether a query may be chosen from a part of a large pool. Otherwise every bag is scored."""

    def __init__(self, options: Any, snapshot: Snapshot) -> None:
        self.options = options
        self.snapshot = snapshot

    @abstractmethod
    def fit(self, problem: Problem) -> Solution[S]:
        """Train, leaving work on the whole pool to `score_pool` where possible."""

    @abstractmethod
    def score_pool(self, scorer: S) -> Floats:
        """What `scorer.score` gives for every bag of the snapshot, but from the caches."""

    def score_some(self, scorer: S, indices: Ints) -> Floats:
        """Score a few pool bags. This reads their covers; a model that uses whole bags overrides it."""
        return np.concatenate([scorer.score(block) for block in self.snapshot.take(indices).blocks(256)])

    def key_candidates(self, scorer: S, index: int) -> Ints | None:
        """The sorted instances of a pool bag among which its key instances are sought, if not all."""
        return None

    @abstractmethod
    def embed(self, scorer: S, indices: Ints) -> Floats:
        """A vector for each of some pool bags, close together for bags that would teach the same."""


def require_positive(options: object, *names: str) -> None:
    for name in names:
        value = getattr(options, name)
        if value is not None and not 0 < value < math.inf:
            raise ValueError(f"{name} must be a finite number above 0, not {value}")
