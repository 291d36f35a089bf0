"""The pool on the sphere, with its cached distances."""

from __future__ import annotations

from collections.abc import Callable, Hashable

import numpy as np

from ...arrays import Floats, Ints
from ...pool.bags import Bags
from ...pool.reduction import EXACT_SIZE, cover
from ...pool.snapshot import PoolBlock, Reducer, Snapshot
from ...pool.space import Space
from .landmarks import Landmarks
from .sphere import Sphere, fit_sphere


class _CoveredOnSphere(Snapshot):
    """The same pool, in which large bags come as the sphere's covers."""

    def __init__(self, snapshot: Snapshot, sphere: Sphere) -> None:
        vars(self).update(vars(snapshot))
        self._sphere = sphere

    def bag(self, index: int, reduce: Reducer = cover) -> Floats:
        return self.whole(index) if self.sizes[index] <= EXACT_SIZE else self.divided(index)[0]

    def divided(self, index: int) -> tuple[Floats, Ints]:
        key = self.key, "divided", index
        return self.cache.memo(key, lambda: self._sphere.divide(self.whole(index), self.seed))


class SphereSpace(Space):
    transform: Sphere
    snapshot: _CoveredOnSphere

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot, "sphere", fit_sphere)
        self.snapshot = _CoveredOnSphere(snapshot, self.transform)
        self.landmarks = snapshot.cache.memo(
            (self.key, "landmarks"), lambda: Landmarks.fit(snapshot, self.transform)
        )

    def take(self, indices: Ints) -> Bags:
        if not self.snapshot.has_large:
            return super().take(indices)
        return Bags.join([self._points_of(index) for index in indices.tolist()])

    def _points_of(self, index: int) -> Floats:
        """Large bags are wide too, as a rule, and whitening them is most of a round's work."""
        key = self.key, "points", index
        return self.snapshot.cache.memo(key, lambda: self.transform(self.snapshot.bag(index)))

    def _located(self, index: int) -> tuple[Floats, Floats]:
        """The kinds and allowances of a bag's instances."""
        key = self.key, "located", index
        return self.snapshot.cache.memo(
            key, lambda: self.landmarks.locate(self.transform(self.snapshot.bag(index)))
        )

    def kinds_of(self, indices: Ints) -> Bags:
        return Bags.join([self._located(index)[0] for index in indices.tolist()])

    def mean_kinds(self, block: PoolBlock) -> Floats:
        """Of each bag. What `_nearest_to` needs comes of the same work, so it is cached on the way."""
        kinds, terms = self._survey(block)
        self.snapshot.cache.put(self._terms_key(block), terms)
        return block.mean_of(kinds)

    def _survey(self, block: PoolBlock) -> tuple[Floats, Floats]:
        """The instances' kinds, and two terms for each: 1 over its whitened length, and its allowance."""
        points = self.transform(block.instances)
        kinds, allowances = self.landmarks.locate(points)
        return kinds, np.array([points[:, -1] / self.transform.lift, allowances])

    def _terms_key(self, block: PoolBlock) -> Hashable:
        return self.key, "terms", block.start, len(block)

    def _nearest_to(self, points: Floats) -> Callable[[PoolBlock], Floats]:
        """With the whitening moved onto the few points, a pass is one product and not two."""
        sphere, near_origin = self.transform, self.transform.is_near_origin()
        directions = sphere.scale @ points[:, :-1].T
        constants = sphere.lift * points[:, -1] - (sphere.centre @ directions if near_origin else 0)

        def nearest(block: PoolBlock) -> Floats:
            inverse_lengths, allowances = self.snapshot.cache.memo(
                self._terms_key(block), lambda: self._survey(block)[1]
            )
            cosines = (block.instances if near_origin else block.instances - sphere.centre) @ directions
            cosines += constants
            cosines *= inverse_lengths[:, None]
            return _distances(block, allowances, cosines)

        return nearest

    def to_some(self, indices: Ints, points: Floats) -> Floats:
        """(bags, points): the distances of a few pool bags."""
        parts, start = [], 0
        for bags in self.take(indices).blocks(len(points)):
            allowances = [self._located(index)[1] for index in indices[start : start + len(bags)].tolist()]
            parts.append(nearest_on_sphere(bags, np.concatenate(allowances), points))
            start += len(bags)
        return np.concatenate(parts)

    def _measure(self, sources: Ints, targets: Ints) -> list[Floats]:
        candidates = self.take(sources)
        return np.split(self.to_some(targets, candidates.instances), candidates.offsets[1:-1], axis=1)


def nearest_on_sphere(bags: Bags, allowances: Floats, points: Floats) -> Floats:
    """`nearest_distances` for points of length 1, less what each instance is forgiven."""
    return _distances(bags, allowances, bags.instances @ points.T)


def _distances(bags: Bags, allowances: Floats, cosines: Floats) -> Floats:
    cosines += allowances[:, None]
    distances: Floats = 2 - 2 * bags.max_of(cosines)
    return distances
