"""Shuffled bags: Doran and Ray, "SMILe: Shuffled Multiple-Instance Learning", AAAI 2013."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..arrays import Bools, Floats, Ints, Rows, offsets_of
from ..pool.bags import pooled_mean

MAX_BAGS = 2000


@dataclass(frozen=True)
class ShuffleOptions:
    bags: int = 20
    """Shuffled bags of each class; 0 turns shuffling off."""
    noise: float = 0.1
    """The highest share of shuffled positives that may hold no positive instance."""
    label_noise: float = 0.0
    """The share of positive labels that may be wrong."""

    def __post_init__(self) -> None:
        if not 0 <= self.bags <= MAX_BAGS:
            raise ValueError(f"smile.bags must be from 0 to {MAX_BAGS}, not {self.bags}")
        if not 0 < self.noise < 1:
            raise ValueError(f"smile.noise must be above 0 and below 1, not {self.noise}")
        if not 0 <= self.label_noise < 1:
            raise ValueError(f"smile.label_noise must be at least 0 and below 1, not {self.label_noise}")

    def positive_size(self, instances: int, bags: int) -> int:
        """Propositions 1 and 2: the size of a shuffled bag, given the positive bags' totals."""
        witnesses = (1 - self.label_noise) * bags
        if witnesses >= instances:
            return 1
        return min(instances, math.ceil(math.log(self.noise) / math.log1p(-witnesses / instances)))

    def shuffle(
        self, sizes: Ints, positive: Bools, rng: np.random.Generator, witnesses: Ints | None = None
    ) -> Shuffled:
        """Draw from labeled bags of these sizes: the positive shuffled bags, then the negative ones.

        Negatives have the mean size of a negative bag, as the authors' do. A positive that holds one of the
        known `witnesses` is positive at any size, so it is made half as large as a real one.
        """
        from_positive = np.repeat(positive, sizes)
        positives, negatives = np.flatnonzero(from_positive), np.flatnonzero(~from_positive)
        size = self.positive_size(len(positives), int(positive.sum()))
        negative_size = round(float(sizes[~positive].mean()))
        draws = [
            rng.choice(source, count, replace=False, shuffle=False)
            for source, count in ((positives, size), (negatives, negative_size))
            for _ in range(self.bags)
        ]
        if witnesses is not None and len(witnesses):
            others = round(float(sizes[positive].mean()) / 2)
            for number, witness in enumerate(rng.choice(witnesses, self._with_witness(witnesses, positive))):
                draws[number] = np.union1d(rng.choice(positives, others, replace=False), witness)
        rows = np.concatenate([np.empty(0, np.int64), *draws])
        return Shuffled(rows, offsets_of([len(draw) for draw in draws]), np.repeat([True, False], self.bags))

    def _with_witness(self, witnesses: Ints, positive: Bools) -> int:
        """One mark among many positive bags must not get into every shuffled bag."""
        return math.ceil(self.bags * min(1, len(witnesses) / int(positive.sum())))


@dataclass(frozen=True)
class Shuffled:
    """Shuffled bag `i` holds `rows[offsets[i]:offsets[i + 1]]` of the labeled bags' joined instances."""

    rows: Ints
    offsets: Ints
    positive: Bools

    def __len__(self) -> int:
        return len(self.positive)

    def compact(self) -> tuple[Ints, Shuffled]:
        """The labeled instances that were drawn at all, and the same bags as rows of only those."""
        used, rows = np.unique(self.rows, return_inverse=True)
        return used, Shuffled(rows, self.offsets, self.positive)

    def mean_of(self, values: Rows) -> Rows:
        """Each shuffled bag's mean of `values`, which has a row per labeled instance."""
        return pooled_mean(values, self.rows, self.offsets)

    def min_of(self, values: Floats) -> Floats:
        """Each shuffled bag's minimum of `values`, which has a row per labeled instance."""
        minima = np.empty((len(self), values.shape[1]), values.dtype)
        for number, (start, stop) in enumerate(pairwise(self.offsets.tolist())):
            values.take(self.rows[start:stop], axis=0).min(axis=0, out=minima[number])
        return minima

    def mixtures(self, sizes: Ints) -> Floats:
        """(shuffled bags, labeled bags of these sizes): the share of its instances that came from each."""
        lengths = np.diff(self.offsets)
        owners = np.repeat(np.arange(len(sizes)), sizes)[self.rows]
        cells = np.repeat(np.arange(len(self)) * len(sizes), lengths) + owners
        counts = np.bincount(cells, minlength=len(self) * len(sizes)).reshape(-1, len(sizes))
        return np.asarray(counts / lengths[:, None])

    def spread(self, weights: Floats, instances: int) -> Floats:
        """Each labeled instance's total share of a weight on each shuffled bag."""
        sizes = np.diff(self.offsets)
        return np.bincount(self.rows, np.repeat(weights / sizes, sizes), instances).astype(np.float64)
