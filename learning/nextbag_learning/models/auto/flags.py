"""Features that mark very few bags. Among many that always vary, the other kernels overlook them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...pool.snapshot import Snapshot
from ...stored import Stored
from ...work import slices
from .sphere import feature_scale

RARE_SHARE = 0.01
"""A flag has one value in all but this share of the bags."""

MEAN_KERNEL = 0.02
"""The most that flags add to an average bag's kernel with itself. Where they abound, each counts for less."""


@dataclass(frozen=True, eq=False)
class Flags(Stored):
    features: Ints
    usual: Floats
    weights: Floats

    @classmethod
    def none(cls) -> Flags:
        return cls(np.empty(0, np.int64), np.empty(0, np.float32), np.empty(0, np.float32))

    @classmethod
    def fit(cls, snapshot: Snapshot, extents: Floats) -> Flags:
        """From the raw extents of every pool bag."""
        bags, varying = snapshot.sample.bags, np.flatnonzero(feature_scale(snapshot).scale)
        usual = np.median(extents[bags[:31, None], snapshot.pool.width + varying], axis=0)
        raised = cls(varying, usual, np.ones(len(varying), np.float32))
        parts = (raised(extents[bags[rows]]) for rows in slices(len(bags), extents.shape[1]))
        shares = np.sum([part.sum(axis=0) for part in parts], axis=0) / len(bags)
        rare = shares <= RARE_SHARE
        weight = np.sqrt(MEAN_KERNEL / max(MEAN_KERNEL, shares[rare].sum()))
        return cls(varying[rare], usual[rare], np.full(rare.sum(), weight, np.float32))

    def __call__(self, extents: Floats) -> Floats:
        """(bags, flags): the flag's weight if some instance of the bag has an unusual value, or else 0."""
        _, highest, lowest = np.split(extents, 3, axis=1)
        raised = (highest[:, self.features] != self.usual) | (lowest[:, self.features] != self.usual)
        values: Floats = raised * self.weights
        return values

    def weighted(self, factors: Floats) -> Flags:
        used = factors != 0
        return Flags(self.features[used], self.usual[used], (self.weights * factors)[used].astype(np.float32))
