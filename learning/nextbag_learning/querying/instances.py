"""Queries about single instances. A strategy chooses the bags, and each is asked about by its best one."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from ..arrays import Bools, Floats, Sparse
from ..pool.geometry import squared_norms
from ..pool.snapshot import Snapshot
from ..pool.space import whitened
from ..training import Marks
from .strategies import Selection


def select_instances(
    select: Callable[[int, Bools, Sequence[int]], Selection],
    instance_scores: Callable[[int], Floats | None],
    snapshot: Snapshot,
    marks: Marks,
    n: int,
    free: Bools,
    taken: Sequence[int],
) -> Selection:
    """Bags with the fewest marks come first, so that no long recording can hold up the others."""
    asked = np.zeros(snapshot.size, np.int64)
    asked[list(marks)] = list(map(len, marks.values()))
    if marks:
        free = free & (asked < snapshot.sizes)
    selections: list[Selection] = []
    bags: list[int] = []
    while not selections or (len(bags) < n and free.any()):
        turn = free & (asked == asked.min(where=free, initial=asked.max(initial=0)))
        free = free & ~turn
        selections.append(select(n - len(bags), turn, [*taken, *bags]))
        bags += selections[-1].indices

    def best_of(bag: int) -> int:
        scores = instance_scores(bag)
        scores = np.array(_oddness(snapshot, bag) if scores is None else scores)
        scores[list(marks.get(bag, ()))] = -np.inf
        return int(scores.argmax())

    return Selection(bags, selections[0].reason, list(map(best_of, bags)))


def _oddness(snapshot: Snapshot, bag: int) -> Floats:
    """With no model, the passage with the most terms is best, or the instance farthest from the mean."""
    if snapshot.pool.sparse:
        passages: Sparse = snapshot.pool[bag]
        return np.asarray(np.diff(passages.indptr), np.float64)
    snapshot = snapshot.at_a_glance()
    return squared_norms(whitened(snapshot).transform(snapshot.whole(bag)))
