"""Seeded stand-ins for bags too large to compare instance by instance."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats, Ints, smallest
from .bags import Bags

EXACT_SIZE = 256
"""Bags of up to this many instances are always used whole."""

REDUCED_SIZE = 128
"""Instances that stand in for a larger bag."""

COVER_STEP = 8


def _uniform_rows(bag: Floats, count: int, seed: int) -> Ints:
    return np.sort(np.random.default_rng([seed, len(bag)]).choice(len(bag), count, replace=False))


def thin(bag: Floats, seed: int) -> Floats:
    """A uniform sample, moved so that it has the whole bag's mean: for methods that average."""
    sample = bag[_uniform_rows(bag, REDUCED_SIZE, seed)].astype(np.float32)
    shift = bag.mean(axis=0, dtype=np.float64) - sample.mean(axis=0, dtype=np.float64)
    moved: Floats = (sample + shift).astype(np.float32)
    return moved


def cover(bag: Floats, seed: int) -> Floats:
    """Instances that leave none of the bag far away: for methods that look for the nearest instance.

    Half are a uniform sample. The rest are added a few at a time, farthest first, because the
    instances that make a slide positive are often too rare for a sample to catch.
    """
    fresh = _uniform_rows(bag, REDUCED_SIZE // 2, seed)
    points = bag.astype(np.float32)
    points -= points[fresh].mean(axis=0)
    spread = np.maximum(points.max(axis=0), -points.min(axis=0))
    points /= np.where(spread > 0, spread, 1)
    norms = np.einsum("ij,ij->i", points, points)
    gaps = np.full(len(bag), np.inf, np.float32)
    kept = np.zeros(len(bag), bool)
    while True:
        kept[fresh] = True
        if kept.sum() >= REDUCED_SIZE:
            return bag[kept]
        gaps = np.minimum(gaps, norms + (norms[fresh, None] - 2 * points[fresh] @ points.T).min(axis=0))
        fresh = smallest(np.where(kept, np.inf, -gaps), COVER_STEP)


def has_large(bags: Bags) -> bool:
    return bool(bags.sizes.max() > EXACT_SIZE)


def covered(bags: Bags, seed: int, reduce: Callable[[Floats, int], Floats] = cover) -> Bags:
    """The bags in float32, with each large one replaced by its cover."""
    if has_large(bags):
        bags = Bags.join([reduce(bag, seed) if len(bag) > EXACT_SIZE else bag for bag in bags])
    return bags.as_float32()
