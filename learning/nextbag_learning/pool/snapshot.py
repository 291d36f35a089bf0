"""The pool as one fit sees it, and the cached results that no label changes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from ..arrays import Floats, Ints, offsets_of
from ..work import lazy, map_in_order, slices
from .bags import Bags, Pool
from .cache import Cache
from .reduction import EXACT_SIZE, cover, has_large

Reducer: TypeAlias = Callable[[Floats, int], Floats]

WHOLE_BASIS_BAGS = 4096
SAMPLE_INSTANCES = 2**16
SAMPLE_VALUES = 2**22


class PoolBlock(Bags):
    """Consecutive bags of the pool in float32, of which the first has the index `start`."""

    def __init__(self, bags: Bags, start: int) -> None:
        super().__init__(bags.instances.astype(np.float32, copy=False), bags.offsets)
        self.start = start


class Snapshot:
    """The first `size` bags of a pool. It stays valid when the pool grows or the cache is emptied."""

    def __init__(self, pool: Pool, size: int, cache: Cache, seed: int, threads: int) -> None:
        self.pool, self.size, self.cache, self.seed, self.threads = pool, size, cache, seed, threads
        # Transforms are fitted on the first `basis` bags. In a large pool that number moves in steps of
        # up to a quarter, so most uploads leave the transforms, and all that is cached under them, alone.
        ignored_bits = self.size.bit_length() - 3 if self.size > WHOLE_BASIS_BAGS else 0
        self.basis = self.size >> ignored_bits << ignored_bits

    @property
    def sizes(self) -> Ints:
        """The number of instances in each bag."""
        return self.cache.memo(
            ("sizes", self.size),
            lambda: np.concatenate([view.sizes for view in self.pool.views(0, self.size)], dtype=np.int32),
        )

    @lazy
    def has_large(self) -> bool:
        return self.cache.memo(("has large", self.size), lambda: bool(self.sizes.max() > EXACT_SIZE))

    def sample_instances(self) -> Floats:
        """A seeded sample of the basis's instances in float32, or all of them if they are few."""
        offsets = offsets_of(self.sizes[: self.basis])
        count = min(offsets[-1], SAMPLE_INSTANCES, max(2, SAMPLE_VALUES // self.pool.width))
        rows = np.sort(np.random.default_rng(self.seed).choice(offsets[-1], count, replace=False))
        parts, first = [], 0
        for view in self.pool.views(0, self.basis):
            low, high = rows.searchsorted([first, first + len(view.instances)])
            parts.append(view.instances[rows[low:high] - first])
            first += len(view.instances)
        return np.concatenate(parts, dtype=np.float32)

    def sample_bags(self, count: int) -> Ints:
        """The sorted indices of a seeded sample of the basis's bags, or all of them if they are few."""
        rng = np.random.default_rng(self.seed)
        return np.sort(rng.choice(self.basis, min(count, self.basis), replace=False))

    def bag(self, index: int, reduce: Reducer = cover) -> Floats:
        """A bag's instances as stored, or their cached stand-ins if the bag is large."""
        bag = self.pool[index]
        if len(bag) <= EXACT_SIZE:
            return bag
        return self.cache.memo((reduce, index), lambda: reduce(bag, self.seed))

    def take(self, indices: Ints, reduce: Reducer = cover) -> Bags:
        """The chosen bags in float32, with large ones reduced."""
        if not self.has_large:
            return self.pool.take(indices).as_float32()
        return Bags.join([self.bag(index, reduce) for index in indices.tolist()]).as_float32()

    def blocks(self, start: int = 0, *, whole: bool = False, work: int = 0) -> Iterator[PoolBlock]:
        """The bags from `start` on, in float32 blocks.

        Large bags come as their covers unless `whole`. `work` is how many numbers the caller computes
        for each instance; more work makes the blocks smaller.
        """
        for view in self.pool.views(start, self.size):
            for block in view.blocks(work):
                if not whole and self.has_large and has_large(block):
                    block = Bags.join([self.bag(start + number) for number in range(len(block))])
                yield PoolBlock(block, start)
                start += len(block)

    def by_slices(self, compute: Callable[[slice], Floats], work: int) -> Floats:
        """A value for each bag, from cached tables. `work` is how many numbers are computed for one."""
        return np.concatenate(list(map_in_order(compute, slices(self.size, work), self.threads)))

    def table(
        self, key: Hashable, compute: Callable[[Bags], Floats], *, whole: bool = False, work: int = 0
    ) -> Floats:
        """A cached array with a row for each bag; `compute` gives the rows of a block of bags."""
        return self.tables([key], lambda _: lambda block: [compute(block)], whole=whole, work=work)[0]

    def tables(
        self,
        keys: Sequence[Hashable],
        prepare: Callable[[list[int]], Callable[[PoolBlock], Iterable[Floats]]],
        *,
        whole: bool = False,
        work: int = 0,
    ) -> list[Floats]:
        """Several tables, of which those not yet cached are computed in one pass over the pool.

        `prepare` gets the positions in `keys` of the tables that are needed, and returns a function from
        a block of bags to each of those tables' rows; that runs on other threads.
        `work` counts for each table. A table that is short, because the pool grew or its pass was
        interrupted, is continued where it stops.
        """
        tables: list[Floats] = [self.cache.get(key) for key in keys]
        threads = 1 if whole and self.has_large else self.threads  # each would hold several whole slides
        short = defaultdict(list)
        for position, table in enumerate(tables):
            if (length := 0 if table is None else len(table)) < self.size:
                short[length].append(position)
        for start, positions in short.items():
            compute = prepare(positions)
            parts = [[tables[position]] if start else [] for position in positions]
            try:
                blocks = self.blocks(start, whole=whole, work=work * len(positions))
                for computed in map_in_order(compute, blocks, threads):
                    for part, rows in zip(parts, computed, strict=True):
                        part.append(rows)
            finally:
                for position, part in zip(positions, parts, strict=True):
                    if part:
                        tables[position] = np.concatenate(part)
                        self.cache.put(keys[position], tables[position])
        return [table[: self.size] for table in tables]
