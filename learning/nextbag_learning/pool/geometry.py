"""Feature scaling, and distances between instances and bags."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import issparse

from ..arrays import Bools, Floats, Rows, products
from ..solvers import principal_axes
from ..stored import Stored
from .bags import Bags

CONSTANT_RELATIVE = 2.0**-22
CONSTANT_ABSOLUTE = 1e-12


def reciprocal(spread: Floats, centre: Floats) -> Floats:
    """`1 / spread`, but 0 for a feature that only rounding keeps from being constant."""
    floor = CONSTANT_RELATIVE * np.abs(centre) + CONSTANT_ABSOLUTE * min(1.0, float(spread.max()))
    inverse: Floats = np.divide(1, spread, out=np.zeros_like(spread), where=spread > floor)
    return inverse


@dataclass(frozen=True, eq=False)
class Transform(Stored):
    """Subtracts `centre`, then multiplies by `scale`: a factor for each feature, or a matrix."""

    centre: Floats
    scale: Floats

    @classmethod
    def of(cls, centre: Floats, scale: Floats) -> Transform:
        return cls(centre.astype(np.float32), scale.astype(np.float32))

    @classmethod
    def standardizing(cls, rows: Floats) -> Transform:
        centre = rows.mean(axis=0, dtype=np.float64)
        return cls.of(centre, reciprocal(rows.std(axis=0, dtype=np.float64), centre))

    @classmethod
    def spanning(cls, rows: Floats, counted: Bools) -> Transform:
        """Each feature over the range of its counted values."""
        centre = rows.mean(axis=0, dtype=np.float64)
        high, low = (
            rows.max(axis=0, where=counted, initial=-np.inf),
            rows.min(axis=0, where=counted, initial=np.inf),
        )
        return cls.of(centre, reciprocal(np.maximum(high.astype(np.float64) - low, 0), centre))

    @classmethod
    def whitening(cls, rows: Floats, components: int, shrinkage: float) -> Transform:
        """Onto the leading principal axes of the standardized rows, over `sqrt(variance + shrinkage)`."""
        standard = cls.standardizing(rows)
        singular, axes = principal_axes(standard(rows), min(components, *rows.shape))
        scale = standard.scale[:, None] * axes.T / np.sqrt(singular**2 / len(rows) + shrinkage)
        return cls.of(standard.centre, scale)

    def __call__(self, instances: Floats) -> Floats:
        points: Floats = instances - self.centre
        if self.scale.ndim == 2:
            return points @ self.scale
        points *= self.scale
        return points

    def is_near_origin(self) -> bool:
        """Whether products with uncentred features keep enough of float32's digits."""
        return bool(np.linalg.norm(self.centre[:, None] * self.scale.reshape(len(self.centre), -1)) <= 16)

    def bags(self, bags: Bags) -> Bags:
        return Bags(self(bags.instances), bags.offsets)


def squared_norms(points: Rows) -> Floats:
    norms: Floats = (points**2).sum(axis=1) if issparse(points) else np.einsum("ij,ij->i", points, points)
    return norms


def unit_rows(vectors: Floats) -> Floats:
    unit: Floats = vectors / (np.sqrt(squared_norms(vectors))[:, None] + 1e-12)
    return unit


def squared_distances(rows: Rows, columns: Rows) -> Floats:
    distances = products(rows, -2 * columns)
    distances += squared_norms(rows)[:, None]
    distances += squared_norms(columns)
    return np.maximum(distances, 0, out=distances)


def rbf(rows: Rows, columns: Rows, gamma: float) -> Floats:
    kernel = squared_distances(rows, columns)
    kernel *= -gamma
    return np.exp(kernel, out=kernel)


def nearest_distances(bags: Bags, points: Rows) -> Floats:
    """(bags, points): the squared distance from each point to each bag's nearest instance."""
    partial = products(bags.instances, -2 * points)
    partial += squared_norms(bags.instances)[:, None]
    distances: Floats = np.maximum(bags.min_of(partial) + squared_norms(points), 0)
    return distances
