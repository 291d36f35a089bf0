"""Bags of instances, and the append-only pool that a session's uploads add up to."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, issparse

from ..arrays import Floats, Ints, Rows, offsets_of, ranges, stacked
from ..work import allow_interruption, lazy, rows_per_block

NARROW = 128
"""So few features are no vocabulary. A pool holds them dense, in whichever form they come."""

SMALL_VALUES, LARGE_VALUES = 2**16, 2**20
"""A pass over a pool pays for each segment about as much as for the values of a small one."""


class Bags:
    """Bag `i` is `instances[offsets[i]:offsets[i + 1]]`.

    The instances are an array or a SciPy `csr_array`, and either may lie in read-only memory maps.
    """

    def __init__(self, instances: Rows, offsets: Ints) -> None:
        self.sparse: bool = issparse(instances)
        # A plain view of a memory map slices several times faster than the map itself.
        self.instances: Rows = instances if self.sparse else np.asarray(instances)
        self.offsets: Ints = np.asarray(offsets, np.int64)

    @classmethod
    def from_arrays(cls, arrays: Iterable[ArrayLike]) -> Bags:
        """Check and join one (instances, features) array per bag: all dense, or all sparse."""
        checked = [_checked(number, array) for number, array in enumerate(arrays)]
        if not checked:
            raise ValueError("at least one bag is needed")
        for number, array in enumerate(checked):
            if issparse(array) != issparse(checked[0]):
                raise ValueError(f"bag {number} is {layout_of(array)}, but bag 0 is {layout_of(checked[0])}")
            if array.shape[1] != checked[0].shape[1]:
                raise ValueError(
                    f"bag {number} has {array.shape[1]} features, but bag 0 has {checked[0].shape[1]}"
                )
        return cls.join(checked)

    @classmethod
    def join(cls, arrays: Sequence[Rows]) -> Bags:
        return cls(stacked(arrays), offsets_of([array.shape[0] for array in arrays]))

    @classmethod
    def each_alone(cls, instances: Rows) -> Bags:
        return cls(instances, np.arange(instances.shape[0] + 1))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> Rows:
        index += len(self) if index < 0 else 0
        return self.instances[self.offsets[index] : self.offsets[index + 1]]

    def __iter__(self) -> Iterator[Rows]:
        return (self.instances[start:stop] for start, stop in pairwise(self.offsets.tolist()))

    @property
    def width(self) -> int:
        return int(self.instances.shape[1])

    @lazy
    def sizes(self) -> Ints:
        return self.offsets[1:] - self.offsets[:-1]

    def between(self, start: int, stop: int) -> Bags:
        """Consecutive bags: a view, if they are dense."""
        offsets = self.offsets[start : stop + 1]
        return Bags(self.instances[offsets[0] : offsets[-1]], offsets - offsets[0])

    def take(self, indices: Ints | Sequence[int]) -> Bags:
        """A copy of the chosen bags, in the order given."""
        chosen = np.asarray(indices, np.int64)
        sizes = self.sizes[chosen]
        rows = ranges(self.offsets[chosen], sizes)
        return Bags(
            self.instances[rows] if self.sparse else self.instances.take(rows, axis=0), offsets_of(sizes)
        )

    def in_form(self, sparse: bool) -> Bags:
        if sparse == self.sparse:
            return self
        rows: Any = self.instances
        return Bags(csr_array(rows.astype(np.float32)) if sparse else rows.toarray(), self.offsets)

    def as_float32(self) -> Bags:
        return Bags(self.instances.astype(np.float32, copy=False), self.offsets)

    def blocks(self, values_per_instance: int = 0) -> Iterator[Bags]:
        """Consecutive views of about one block of work each. No bag is divided."""
        stored = self.instances.size // max(1, self.instances.shape[0])
        rows = rows_per_block(max(stored, values_per_instance))
        start = 0
        while start < len(self):
            allow_interruption()
            stop = max(start + 1, int(self.offsets.searchsorted(self.offsets[start] + rows, "right")) - 1)
            yield self.between(start, stop)
            start = stop

    def mean_of(self, values: Rows) -> Rows:
        """Each bag's mean of `values`, which has a row per instance."""
        return pooled_mean(values, np.arange(values.shape[0]), self.offsets)

    def min_of(self, values: Floats) -> Floats:
        """Each bag's minimum of `values`, which has a row per instance."""
        return self._extreme(np.minimum, values)

    def max_of(self, values: Floats) -> Floats:
        return self._extreme(np.maximum, values)

    def _extreme(self, keep: np.ufunc, values: Floats) -> Floats:
        longest = int(self.sizes.max())
        extremes: Floats
        if longest * len(self) > 4 * len(values):
            extremes = keep.reduceat(values, self.offsets[:-1], axis=0)
        else:
            # Padded with each bag's last row, the reduction is vectorized and four times as fast.
            padded = np.minimum(self.offsets[:-1] + np.arange(longest)[:, None], self.offsets[1:] - 1)
            extremes = keep.reduce(values.take(padded, axis=0), axis=0)
        return extremes


def pooled_mean(values: Rows, rows: Ints, offsets: Ints) -> Rows:
    """Row `i` is the mean of `values[rows[offsets[i]:offsets[i + 1]]]`, without a copy of them."""
    sizes = offsets[1:] - offsets[:-1]
    shares = np.repeat((1 / sizes).astype(values.dtype), sizes)
    return csr_array((shares, rows, offsets), shape=(len(sizes), values.shape[0])) @ values


def layout_of(instances: Rows) -> str:
    return "sparse" if issparse(instances) else "dense"


def _checked(number: int, bag: ArrayLike) -> Rows:
    try:
        array = csr_array(bag) if issparse(bag) else np.asarray(bag)
    except ValueError as error:
        raise ValueError(f"bag {number} has instances of different lengths") from error
    if array.ndim != 2 or 0 in array.shape:
        raise ValueError(f"bag {number} must be a non-empty (instances, features) array, not {array.shape}")
    if array.dtype.kind not in "biuf":
        raise ValueError(f"bag {number} must hold numbers, not {array.dtype}")
    if array.dtype != np.float16:
        with np.errstate(over="ignore"):
            array = array.astype(np.float32, copy=False)
    if not np.isfinite(array.data if issparse(array) else array).all():
        raise ValueError(f"bag {number} holds NaN, infinity or a number too large for float32")
    return array


class Pool:
    """Segments of bags, numbered in upload order. Small ones are joined; large ones are never copied.

    Other threads may read while one appends. Work may be interrupted before each read.
    """

    def __init__(self, *segments: Bags) -> None:
        self._layout: tuple[list[int], list[Bags]] = [0], []  # each segment's start, and the segments
        self.append(*segments)

    def append(self, *segments: Bags) -> None:
        new = [bags.in_form(sparse=False) if bags.width <= NARROW else bags for bags in segments if len(bags)]
        old = self._layout[1]
        for bags in new:
            first = (old or new)[0]
            if bags.sparse != first.sparse:
                pool = layout_of(first.instances)
                raise ValueError(f"the bags are {layout_of(bags.instances)}, but the pool is {pool}")
            if bags.width != first.width:
                raise ValueError(f"the bags have {bags.width} features, but the pool has {first.width}")
        if new:
            joined = [*old[:-1], *_with_small_ones_joined([*old[-1:], *new])]
            self._layout = offsets_of(list(map(len, joined))).tolist(), joined

    def __len__(self) -> int:
        return self._layout[0][-1]

    def __getitem__(self, index: int) -> Rows:
        allow_interruption()
        starts, segments = self._layout
        segment = bisect_right(starts, index) - 1
        return segments[segment][index - starts[segment]]

    @property
    def width(self) -> int:
        return self._layout[1][0].width

    @property
    def sparse(self) -> bool:
        return any(segment.sparse for segment in self._layout[1][:1])

    def conformed(self, instances: Rows) -> Rows:
        """Instances from outside, in float32 and in the pool's own form."""
        example = Bags.from_arrays([instances])
        if example.width != self.width:
            raise ValueError(f"the example has {example.width} features, but the pool has {self.width}")
        return example.in_form(self.sparse).as_float32().instances

    def views(self, start: int, stop: int) -> Iterator[Bags]:
        """The bags from `start` up to `stop`, as a view of each segment that holds some."""
        for first, segment in zip(*self._layout, strict=False):
            low, high = max(start - first, 0), min(stop - first, len(segment))
            if low < high:
                allow_interruption()
                yield segment if high - low == len(segment) else segment.between(low, high)

    def take(self, indices: Ints) -> Bags:
        """A copy of the chosen bags, in the order given."""
        allow_interruption()
        starts, segments = self._layout
        if len(segments) == 1:
            return segments[0].take(indices)
        owners = np.searchsorted(starts, indices, "right") - 1
        places = zip(owners.tolist(), (indices - np.take(starts, owners)).tolist(), strict=True)
        return Bags.join([segments[owner][place] for owner, place in places])


def _with_small_ones_joined(segments: Sequence[Bags]) -> Iterator[Bags]:
    """A small segment joins the one before until that is large, whether they come together or one by one."""
    runs: list[list[Bags]] = []
    values = LARGE_VALUES
    for bags in segments:
        if bags.instances.size > SMALL_VALUES or values >= LARGE_VALUES:
            runs.append([])
            values = 0
        runs[-1].append(bags)
        values += bags.instances.size
    for first, *others in runs:
        if others:
            sizes = np.concatenate([bags.sizes for bags in (first, *others)])
            first = Bags(stacked([bags.instances for bags in (first, *others)]), offsets_of(sizes))
        yield first
