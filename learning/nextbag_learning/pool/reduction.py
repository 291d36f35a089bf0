"""Seeded stand-ins for bags too large to compare instance by instance."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import issparse

from ..arrays import Floats, Ints, Rows, Sparse, products, smallest
from .bags import Bags
from .geometry import squared_norms

EXACT_SIZE = 256
"""Bags of up to this many instances are always used whole."""

REDUCED_SIZE = 128
"""Instances that stand in for a larger bag."""

COVER_STEP = 8


def _uniform_rows(bag: Rows, count: int, seed: int) -> Ints:
    return np.sort(np.random.default_rng([seed, bag.shape[0]]).choice(bag.shape[0], count, replace=False))


def thin(bag: Rows, seed: int) -> Rows:
    """A uniform sample, moved so that it has the whole bag's mean: for methods that average."""
    sample = bag[_uniform_rows(bag, REDUCED_SIZE, seed)].astype(np.float32)
    if issparse(bag):
        return sample  # to move it would fill in its zeros
    shift = bag.mean(axis=0, dtype=np.float64) - sample.mean(axis=0, dtype=np.float64)
    moved: Floats = (sample + shift).astype(np.float32)
    return moved


def cover(bag: Rows, seed: int) -> Rows:
    """Instances that leave none of the bag far away: for methods that look for the nearest instance.

    Half are a uniform sample. The rest are added a few at a time, farthest first, because the
    instances that make a slide positive are often too rare for a sample to catch.
    """
    fresh = _uniform_rows(bag, REDUCED_SIZE // 2, seed)
    points = _sparse_in_unit_box(bag) if issparse(bag) else _in_unit_box(bag, bag[fresh])
    norms = squared_norms(points)
    gaps = np.full(bag.shape[0], np.inf, np.float32)
    kept = np.zeros(bag.shape[0], bool)
    while True:
        kept[fresh] = True
        if kept.sum() >= REDUCED_SIZE:
            return bag[kept]
        gaps = np.minimum(
            gaps, norms + (norms[fresh, None] - products(2 * points[fresh], points)).min(axis=0)
        )
        fresh = smallest(np.where(kept, np.inf, -gaps), COVER_STEP)


def _in_unit_box(bag: Floats, sample: Floats) -> Floats:
    points = bag.astype(np.float32)
    points -= sample.mean(axis=0, dtype=np.float32)
    spread = np.maximum(points.max(axis=0), -points.min(axis=0))
    points /= np.where(spread > 0, spread, 1)
    return points


def _sparse_in_unit_box(bag: Sparse) -> Sparse:
    points = bag[:, np.union1d(bag.indices, [0])].astype(np.float32)
    spread = abs(points).max(axis=0).toarray()
    points.data /= np.where(spread > 0, spread, 1)[points.indices]
    return points


def has_large(bags: Bags) -> bool:
    return bool(bags.sizes.max() > EXACT_SIZE)


def covered(bags: Bags, seed: int, reduce: Callable[[Floats, int], Floats] = cover) -> Bags:
    """The bags in float32, with each large one replaced by its cover."""
    if has_large(bags):
        bags = Bags.join([reduce(bag, seed) if bag.shape[0] > EXACT_SIZE else bag for bag in bags])
    return bags.as_float32()
