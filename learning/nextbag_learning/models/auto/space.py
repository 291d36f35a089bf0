"""The pool on the sphere, with its cached distances."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ...arrays import Floats, Ints
from ...bags import Bags
from ...geometry import squared_norms
from ...reduction import cover
from ...snapshot import Block, Reducer, Snapshot
from ...space import Space
from .sphere import Sphere, fit_sphere


class _CoveredOnSphere(Snapshot):
    """The same pool, in which large bags come as the sphere's covers."""

    def __init__(self, snapshot: Snapshot, sphere: Sphere) -> None:
        vars(self).update(vars(snapshot))
        self._sphere = sphere

    def bag(self, index: int, reduce: Reducer = cover) -> Floats:
        return super().bag(index, self._sphere.cover)


class SphereSpace(Space):
    transform: Sphere

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot, "sphere", fit_sphere)
        self.snapshot = _CoveredOnSphere(snapshot, self.transform)

    def take(self, indices: Ints) -> Bags:
        if not self.snapshot.has_large:
            return super().take(indices)
        return Bags.join([self._points_of(index) for index in indices.tolist()])

    def _points_of(self, index: int) -> Floats:
        """Large bags are wide too, as a rule, and whitening them is most of a round's work."""
        key = self.key, "points", index
        return self.snapshot.cache.memo(key, lambda: self.transform(self.snapshot.bag(index)))

    def _nearest(self, block: Block, points: Floats) -> Floats:
        """With the whitening moved onto the few points, a pass is one product and not two."""
        sphere = self.transform
        stored, offset = block.instances, -sphere.centre
        if not self._near_origin:
            stored, offset = stored + offset, np.zeros_like(offset)
        inverse_lengths = self.snapshot.cache.memo(
            (self.key, "inverse lengths", block.start, len(block)),
            lambda: 1 / np.sqrt(squared_norms((stored + offset) @ sphere.scale) + sphere.lift**2),
        )
        directions = sphere.scale @ points[:, :-1].T
        cosines = stored @ directions
        cosines += offset @ directions + sphere.lift * points[:, -1]
        cosines *= inverse_lengths[:, None]
        return _distances(block, cosines)

    @cached_property
    def _near_origin(self) -> bool:
        return self.transform.is_near_origin()


def nearest_on_sphere(bags: Bags, points: Floats) -> Floats:
    """`nearest_distances` for points of length 1."""
    return _distances(bags, bags.instances @ points.T)


def _distances(bags: Bags, cosines: Floats) -> Floats:
    distances: Floats = np.maximum(2 - 2 * bags.max_of(cosines), 0)
    return distances
