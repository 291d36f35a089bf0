"""The bags that one fit may learn from, and exact summaries of them."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import pairwise
from typing import TypeVar

import numpy as np

from ..arrays import Bools, Floats, Ints, offsets_of
from ..work import lazy, map_in_order, rows_per_block
from .bags import Pool
from .cache import Cache

Summary = TypeVar("Summary")

BLOCKS_PER_STRETCH = 4


class Scope:
    """The first `size` bags of a pool, less the excluded. It stays valid when the pool grows."""

    def __init__(self, pool: Pool, size: int, excluded: Iterable[int], cache: Cache, threads: int) -> None:
        self.pool, self.size, self.cache, self.threads = pool, size, cache, threads
        self.excluded = np.sort(np.fromiter(excluded, np.int64))
        self.identity = size, self.excluded.tobytes()

    @property
    def sizes(self) -> Ints:
        """The number of instances in each bag, excluded or not."""
        return self.cache.memo(
            ("sizes", self.size),
            lambda: np.concatenate([view.sizes for view in self.pool.views(0, self.size)], dtype=np.int32),
        )

    @lazy
    def included(self) -> Bools:
        included = np.ones(self.size, bool)
        included[self.excluded] = False
        return included

    def summaries(self, key: Hashable, summarize: Callable[[Floats], Summary], stop: int) -> list[Summary]:
        """One for the float32 instances of each stretch of included bags before `stop`.

        Each is cached, so an upload or an exclusion has only its own stretch read again.
        """
        rows = BLOCKS_PER_STRETCH * rows_per_block(self.pool.width)
        firsts = np.flatnonzero(np.diff(offsets_of(self.sizes[:stop])[:-1] // rows, prepend=-1))
        keys = {
            (start, end): (key, start, end, np.flatnonzero(~self.included[start:end]).tobytes())
            for start, end in pairwise([*firsts.tolist(), stop])
            if self.included[start:end].any()
        }
        known = {stretch: self.cache.get(each) for stretch, each in keys.items()}
        missing = [stretch for stretch, summary in known.items() if summary is None]

        def compute(parts: list[Floats]) -> Summary:
            return summarize(np.concatenate(parts, dtype=np.float32))

        # A stretch is at least one bag, and each thread would hold several whole slides.
        threads = self.threads if self.sizes.max() <= rows else 1
        computed = map_in_order(compute, (list(self._instances(*stretch)) for stretch in missing), threads)
        for stretch, summary in zip(missing, computed, strict=True):
            known[stretch] = summary
            self.cache.put(keys[stretch], summary)
        return list(known.values())

    def _instances(self, start: int, stop: int) -> Iterator[Floats]:
        for view in self.pool.views(start, stop):
            kept = self.included[start : (start := start + len(view))]
            yield view.instances if kept.all() else view.instances[np.repeat(kept, view.sizes)]

    def extremes(self, stop: int) -> Floats:
        """(2, features): the least and the greatest value in the included bags before `stop`."""
        return _extremes(np.concatenate(self.summaries("extremes", _extremes, stop))).astype(np.float64)


def _extremes(rows: Floats) -> Floats:
    # NumPy reduces long rows several times faster than short ones, so many are laid side by side.
    count, width = rows.shape
    if (abreast := min(count, 2048 // width)) > 1:
        wide = rows[: count - count % abreast].reshape(-1, abreast * width)
        rows = np.vstack(
            [wide.min(axis=0).reshape(-1, width), wide.max(axis=0).reshape(-1, width), rows[-abreast:]]
        )
    return np.array([rows.min(axis=0), rows.max(axis=0)])
