"""The part of a large pool that is scored to find a bag near the boundary.

Where both sides are common, a sample has bags about as close to it as any. Where one is rare, all are needed.
"""

from collections.abc import Callable

import numpy as np

from ..arrays import Bools, Floats, Ints

LARGE_POOL = 16_384
"""Up to this many bags, all are scored."""

FIRST_DRAW = 768
LARGEST_SHARE = 1 / 8
"""A pass over the pool costs about as much as scoring this share of it bag by bag."""

EACH_SIDE = 32
EACH_SIDE_PER_QUERY = 4


def draw_field(
    score: Callable[[Ints], Floats], n: int, free: Bools, rng: np.random.Generator
) -> tuple[Ints, Floats] | None:
    """Free bags, enough on both sides of every boundary for `n` queries, and their (classes, bags) scores.

    None if that would take too many.
    """
    needed, most = EACH_SIDE + EACH_SIDE_PER_QUERY * n, LARGEST_SHARE * len(free)
    left, wanted = free.copy(), max(FIRST_DRAW, 2 * needed)
    drawn: list[Ints] = []
    scores: list[Floats] = []
    while sum(map(len, drawn)) + wanted <= most:
        bags = np.unique(rng.integers(len(free), size=wanted))
        if not len(bags := bags[left[bags]]):
            break
        left[bags] = False
        drawn.append(bags)
        scores.append(score(bags))
        table = np.hstack(scores)
        above = (table > 0).sum(axis=1)
        rarest = min(above.min(), table.shape[1] - above.max())
        if rarest >= needed:
            return np.concatenate(drawn), table
        wanted = max(FIRST_DRAW // 4, int(table.shape[1] * (1.1 * needed / (rarest + 1) - 1)))
    return None
