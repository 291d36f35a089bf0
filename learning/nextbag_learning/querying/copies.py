"""Near-copies of a bag, of which one in a batch is enough.

They are judged on the features themselves. To a model all good finds can look alike, and to put those off
would cost recall.
"""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints, products
from ..pool.geometry import Transform, squared_distances, squared_norms
from ..pool.snapshot import Snapshot
from ..pool.terms import TermSpace

REFERENCE_BAGS = 32
NEAR = 0.02
"""A copy's squared distance, as a share of that between neighbours among the reference bags."""

NEAR_COSINE = 0.98
"""Between the term vectors of sparse bags that are copies."""

LOOK_AHEAD = 32


def copies_last(snapshot: Snapshot, ranked: Ints, n: int, taken: Sequence[int]) -> list[int]:
    """The first `n`, but a near-copy of an earlier or a taken bag comes only when no other is left."""
    if not len(ranked):
        return []
    if snapshot.pool.sparse:
        return _sparse_copies_last(TermSpace(snapshot), ranked, n, taken)
    scale, reach = snapshot.cache.memo(("copies", snapshot.key), lambda: _yardstick(snapshot))
    outlines = np.empty((len(taken) + min(n, len(ranked)) + 1, 3 * snapshot.pool.width), np.float32)
    for row, bag in enumerate(taken):
        outlines[row] = _outline(snapshot, scale, bag)
    chosen: list[int] = []
    copies: list[int] = []
    for bag in ranked.tolist():
        if len(chosen) == n:
            break
        row = len(taken) + len(chosen)
        outlines[row] = _outline(snapshot, scale, bag)
        is_copy = (squared_norms(outlines[:row] - outlines[row]) <= reach).any()
        (copies if is_copy else chosen).append(bag)
    return (chosen + copies)[:n]


def _sparse_copies_last(space: TermSpace, ranked: Ints, n: int, taken: Sequence[int]) -> list[int]:
    chosen: list[int] = []
    copies: list[int] = []
    while len(chosen) < n and len(ranked):
        earlier = np.array([*taken, *chosen], np.int64)
        some, ranked = np.split(ranked, [min(n - len(chosen) + LOOK_AHEAD, 8 * LOOK_AHEAD)])
        vectors = space.vectors(np.concatenate([some, earlier]))
        alike = products(vectors, vectors[: len(some)]).T > NEAR_COSINE
        counted = np.arange(alike.shape[1]) >= len(some)
        for row, bag in enumerate(some.tolist()):
            counted[row] = not alike[row, counted].any()
            (chosen if counted[row] else copies).append(bag)
    return (chosen + copies)[:n]


def _outline(snapshot: Snapshot, scale: Transform, bag: int) -> Floats:
    """The mean, maximum and minimum of each feature."""

    def measure() -> Floats:
        points = scale(snapshot.whole(bag))
        return np.concatenate([points.mean(axis=0), points.max(axis=0), points.min(axis=0)])

    return snapshot.cache.memo(("outline", snapshot.key, bag), measure)


def _yardstick(snapshot: Snapshot) -> tuple[Transform, float]:
    """Features over their ranges, and the squared distance within which two outlines are copies."""
    sample = snapshot.sample_instances()
    scale = Transform.spanning(sample, snapshot.sample.limits.are_tame(sample))
    outlines = np.array(
        [_outline(snapshot, scale, bag) for bag in snapshot.sample_bags(REFERENCE_BAGS).tolist()]
    )
    # A high quantile, since the reference bags may be copies of each other too.
    to_neighbour = np.sort(squared_distances(outlines, outlines), axis=1)[:, min(1, len(outlines) - 1)]
    return scale, NEAR * float(np.quantile(to_neighbour, 0.85))
