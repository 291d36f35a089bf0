"""Cached distances from instances of labeled bags to other bags, under one transform."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from ..arrays import Floats, Ints, Rows, offsets_of, stacked
from .bags import Bags
from .geometry import Transform, nearest_distances, squared_norms
from .snapshot import PoolBlock, Snapshot


def unreduced(places: Ints) -> Ints:
    """Each (bag, instance of the whole bag) as a source. Negative rows tell them from those of a cover."""
    return np.column_stack([places[:, 0], ~places[:, 1]])


class Space:
    """A pool under the transform that `fit` makes from its sample. Large bags count as their covers."""

    def __init__(self, snapshot: Snapshot, name: str, fit: Callable[[Snapshot], Transform]) -> None:
        self.snapshot = snapshot
        self.key = name, snapshot.key
        self.transform = snapshot.cache.memo(self.key, lambda: fit(snapshot))

    def take(self, indices: Ints) -> Bags:
        return self.transform.bags(self.snapshot.take(indices))

    def instances(self, sources: Sequence[tuple[int, int]]) -> Rows:
        """The instance at each (bag, row within its cover), or at a source that `unreduced` gave."""
        snapshot = self.snapshot
        rows = [
            snapshot.bag(bag)[row : row + 1] if row >= 0 else snapshot.instances_at(np.array([[bag, ~row]]))
            for bag, row in sources
        ]
        return self.transform(stacked(rows))

    def to_pool(self, prototypes: Sequence[tuple[int, int]]) -> list[Floats]:
        """For each (bag, row within it), the squared distance to every pool bag's nearest instance."""

        def prepare(positions: list[int]) -> Callable[[PoolBlock], Floats]:
            sources = [prototypes[position] for position in positions]
            nearest = self._nearest_to(self.instances(sources))

            def compute(block: PoolBlock) -> Floats:
                distances = nearest(block).T
                for column, (bag, row) in zip(distances, sources, strict=True):
                    if row < 0 and 0 <= bag - block.start < len(block):
                        column[bag - block.start] = 0  # its own bag's cover may lack it
                return distances

            return compute

        return self.snapshot.tables([(self.key, "to pool", *each) for each in prototypes], prepare)

    def from_some(self, indices: Ints, prototypes: Ints) -> Floats:
        """(bags, prototypes): these bags' rows of `to_pool`."""
        return np.column_stack([column[indices] for column in self.to_pool(prototypes.tolist())])

    def _nearest_to(self, points: Floats) -> Callable[[PoolBlock], Floats]:
        """A function from a block to its (bags, points) distances."""
        transform, scale = self.transform, self.transform.scale
        if not transform.is_near_origin():
            return lambda block: nearest_distances(transform.bags(block), points)
        # With the transform moved onto the few points, a pass is one product on the stored features.
        directions = -2 * (scale @ points.T if scale.ndim == 2 else scale[:, None] * points.T)
        constants = squared_norms(points) - transform.centre @ directions

        def nearest(block: PoolBlock) -> Floats:
            partial = block.instances @ directions
            partial += self.snapshot.cache.memo(
                (self.key, "norms", block.start, len(block)),
                lambda: squared_norms(transform(block.instances)),
            )[:, None]
            distances: Floats = np.maximum(block.min_of(partial) + constants, 0)
            return distances

        return nearest

    def between(self, sources: Ints, targets: Ints) -> list[Floats]:
        """For each source bag, a (targets, its instances) array of nearest squared distances.

        `targets` must be sorted. One more target or source costs only its own row or column.
        """
        cache = self.snapshot.cache
        known = {source: cache.get((self.key, "between", source)) for source in sources.tolist()}
        alike = defaultdict(list)
        for source, entry in known.items():
            alike[b"" if entry is None else entry[0].tobytes()].append(source)
        distances: dict[int, Floats] = {}
        for seen_bytes, group in alike.items():
            seen = np.frombuffer(seen_bytes, np.int64)
            fresh = np.setdiff1d(targets, seen, assume_unique=True)
            # Kept sorted, so that sources which met the same targets in another order are measured together.
            now_seen, order = np.unique(np.concatenate([seen, fresh]), return_index=True)
            if len(fresh):
                for source, rows in zip(group, self._measure(np.array(group), fresh), strict=True):
                    joined = np.concatenate([known[source][1], rows]) if len(seen) else rows
                    known[source] = now_seen, joined.take(order, axis=0)
                    cache.put((self.key, "between", source), known[source])
            wanted = now_seen.searchsorted(targets)
            distances |= {source: known[source][1].take(wanted, axis=0) for source in group}
        return [distances[source] for source in known]

    def _measure(self, sources: Ints, targets: Ints) -> list[Floats]:
        others = self.take(targets)
        measured: list[Floats] = []
        for block in self.take(sources).blocks(512):
            parts = []
            for other in others.blocks(block.instances.shape[0]):
                parts.append(nearest_distances(other, block.instances))
            measured += np.split(np.concatenate(parts), offsets_of(block.sizes)[1:-1], axis=1)
        return measured


def whitened(snapshot: Snapshot) -> Space:
    """The space of the cold start, whatever the model."""
    return Space(
        snapshot, "cold start", lambda pool: Transform.whitening(pool.sample_instances(), 32, shrinkage=0.1)
    )
