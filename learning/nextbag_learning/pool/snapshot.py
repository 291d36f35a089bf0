"""The pool as one fit sees it, and the cached results that no label changes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from ..arrays import Floats, Ints, Rows, stacked
from ..work import lazy, map_in_order, slices
from .bags import Bags, Pool
from .cache import Cache
from .reduction import EXACT_SIZE, cover, has_large
from .sample import Sample, draw_sample, instances_of
from .scope import Scope

Reducer: TypeAlias = Callable[[Floats, int], Floats]

WORK_PER_INSTANCE = 128
"""Numbers that a pass computes for each instance, roughly. It sets the size of the blocks."""


class PoolBlock(Bags):
    """Consecutive bags of the pool in float32, of which the first has the index `start`."""

    def __init__(self, bags: Bags, start: int) -> None:
        super().__init__(bags.instances, bags.offsets)
        self.start = start


class Snapshot(Scope):
    """Reads the bags with their wild values tamed. Excluded bags are scored, but are in no sample.

    A cached result needs `limits_key` in its key if it comes from one bag, and `key` if from the sample.
    """

    def __init__(
        self, pool: Pool, size: int, cache: Cache, seed: int, threads: int, excluded: Iterable[int] = ()
    ) -> None:
        super().__init__(pool, size, excluded, cache, threads)
        self.seed = seed
        self._thorough = True

    def at_a_glance(self) -> Snapshot:
        """The same bags, for work that must not wait for a pass over them all."""
        glance = Snapshot(self.pool, self.size, self.cache, self.seed, self.threads, self.excluded)
        glance._thorough = False
        return glance

    @lazy
    def sample(self) -> Sample:
        key = "sample", self._thorough, self.identity
        return self.cache.memo(key, lambda: draw_sample(self, self.seed, self._thorough))

    @lazy
    def key(self) -> bytes:
        if self.pool.sparse:  # terms are counted in every bag before the basis, sampled or not
            return self.sample.key + self.excluded[self.excluded < self.sample.basis].tobytes()
        return self.sample.key

    @lazy
    def limits_key(self) -> bytes:
        return self.sample.limits_key

    @lazy
    def has_large(self) -> bool:
        return self.cache.memo(("has large", self.size), lambda: bool(self.sizes.max() > EXACT_SIZE))

    def sample_instances(self) -> Rows:
        """In float32. A feature that varies anywhere in a dense pool varies among them."""
        sampled = instances_of(self, self.sample.bags, self.seed)
        return sampled if self.pool.sparse else self.sample.limits(np.vstack([sampled, self.sample.strays]))

    def sample_bags(self, count: int) -> Ints:
        """The sorted indices of a seeded sample of the bags, or all of them if they are few."""
        return np.sort(self.sample.bags[:count])

    def whole(self, index: int) -> Rows:
        return self.sample.limits(self.pool[index])

    def instances_at(self, places: Ints) -> Rows:
        """In float32, the one at each (bag, instance). They come from the whole bags, however large."""
        rows = [self.pool[bag][instance : instance + 1] for bag, instance in places.tolist()]
        return self.sample.limits(stacked(rows or [self.pool[0][:0]]).astype(np.float32))

    def bag(self, index: int, reduce: Reducer = cover) -> Rows:
        """A bag's instances, or their cached stand-ins if the bag is large."""
        if self.sizes[index] <= EXACT_SIZE:
            return self.whole(index)
        return self.cache.memo((self.limits_key, reduce, index), lambda: reduce(self.whole(index), self.seed))

    def take(self, indices: Ints, reduce: Reducer = cover) -> Bags:
        """The chosen bags in float32, with large ones reduced."""
        if not self.has_large:
            return self.sample.limits.bags(self.pool.take(indices))
        return Bags.join([self.bag(index, reduce) for index in indices.tolist()]).as_float32()

    def blocks(self, start: int = 0, *, whole: bool = False) -> Iterator[PoolBlock]:
        """The bags from `start` on. Large ones come as their covers unless `whole`.

        Every pass gets the same blocks, so that it finds what an earlier one cached for them.
        """
        for view in self.pool.views(start, self.size):
            for block in view.blocks(WORK_PER_INSTANCE):
                if not whole and self.has_large and has_large(block):
                    yield PoolBlock(self.take(np.arange(start, start + len(block))), start)
                else:
                    yield PoolBlock(self.sample.limits.bags(block), start)
                start += len(block)

    def by_slices(self, compute: Callable[[slice], Floats], work: int) -> Floats:
        """A value for each bag, from cached tables. `work` is how many numbers are computed for one."""
        return np.concatenate(list(map_in_order(compute, slices(self.size, work), self.threads)))

    def table(self, key: Hashable, compute: Callable[[PoolBlock], Rows], *, whole: bool = False) -> Rows:
        """A cached array with a row for each bag; `compute` gives the rows of a block of bags."""
        return self.tables([key], lambda _: lambda block: [compute(block)], whole=whole)[0]

    def tables(
        self,
        keys: Sequence[Hashable],
        prepare: Callable[[list[int]], Callable[[PoolBlock], Iterable[Floats]]],
        *,
        whole: bool = False,
    ) -> list[Floats]:
        """Several tables, of which those not yet cached are computed in one pass over the pool.

        `prepare` gets the positions in `keys` of the tables that are needed, and returns a function from
        a block of bags to each of those tables' rows; that runs on other threads.
        A table that is short, because the pool grew or its pass was interrupted, is continued where it stops.
        """
        tables: list[Floats] = [self.cache.get(key) for key in keys]
        threads = 1 if whole and self.has_large else self.threads  # each would hold several whole slides
        short = defaultdict(list)
        for position, table in enumerate(tables):
            if (length := 0 if table is None else table.shape[0]) < self.size:
                short[length].append(position)
        for start, positions in short.items():
            compute = prepare(positions)
            parts = [[tables[position]] if start else [] for position in positions]
            try:
                blocks = self.blocks(start, whole=whole)
                for computed in map_in_order(compute, blocks, threads):
                    for part, rows in zip(parts, computed, strict=True):
                        part.append(rows)
            finally:
                for position, part in zip(positions, parts, strict=True):
                    if part:
                        tables[position] = stacked(part)
                        self.cache.put(keys[position], tables[position])
        return [table if table.shape[0] == self.size else table[: self.size] for table in tables]
