"""Queries for when no label says where to look: bags that stand for parts of the pool not yet seen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..pool.geometry import Transform, unit_rows
from ..pool.snapshot import Snapshot
from ..pool.space import whitened
from ..pool.terms import TermSpace

SAMPLE_BAGS = 1024
FEWEST_SAMPLE_BAGS = 64
SAMPLE_VALUES = 2**27
"""Numbers that the sampled bags may hold in all, which bounds what the first query reads."""


@dataclass(frozen=True)
class Survey:
    """A seeded sample of bags as unit vectors, and the cosine of each pair."""

    indices: Ints
    whiten: Transform | None
    """Of dense bags' statistics. Sparse bags go by their themes as they are."""
    vectors: Floats
    likeness: Floats


def _statistics(snapshot: Snapshot, indices: Ints) -> Floats:
    """The mean, maximum and minimum of each bag's whitened instances."""
    transform, rows = whitened(snapshot).transform, []
    for index in indices.tolist():
        points = transform(snapshot.whole(index))
        rows.append(np.concatenate([points.mean(axis=0), points.max(axis=0), points.min(axis=0)]))
    return np.array(rows)


def _vectors(snapshot: Snapshot, indices: Ints, whiten: Transform | None) -> Floats:
    return unit_rows(
        whiten(_statistics(snapshot, indices)) if whiten else TermSpace(snapshot).places(indices)
    )


def _survey(snapshot: Snapshot) -> Survey:
    if snapshot.pool.sparse:
        vectors = _vectors(snapshot, indices := snapshot.sample_bags(SAMPLE_BAGS), None)
        return Survey(indices, None, vectors, vectors @ vectors.T)
    affordable = SAMPLE_VALUES / (snapshot.sizes[snapshot.sample.bags].mean() * snapshot.pool.width)
    indices = snapshot.sample_bags(int(np.clip(affordable, FEWEST_SAMPLE_BAGS, SAMPLE_BAGS)))
    statistics = _statistics(snapshot, indices)
    whiten = Transform.whitening(statistics, statistics.shape[1], shrinkage=1)
    vectors = unit_rows(whiten(statistics))
    return Survey(indices, whiten, vectors, vectors @ vectors.T)


def explore(snapshot: Snapshot, n: int, free: Bools, seen: Sequence[int]) -> list[int]:
    """Greedy facility location: the bag that brings the sample closest to some seen or chosen bag.

    Fewer than `n` when the sample has no more free bags.
    """
    snapshot = snapshot.at_a_glance()
    survey = snapshot.cache.memo(("survey", snapshot.key), lambda: _survey(snapshot))
    seen_bags = np.array(seen, np.int64)
    covered = survey.likeness[np.isin(survey.indices, seen_bags)].max(axis=0, initial=0)
    if len(outside := np.setdiff1d(seen_bags, survey.indices)):
        vectors = _vectors(snapshot, outside, survey.whiten)
        covered = np.maximum(covered, (vectors @ survey.vectors.T).max(axis=0))
    gains = np.maximum(survey.likeness, covered).sum(axis=1).astype(np.float64)
    gains[~free[survey.indices]] = -np.inf
    chosen = []
    for _ in range(min(n, int(np.isfinite(gains).sum()))):
        pick = int(gains.argmax())
        chosen.append(int(survey.indices[pick]))
        gains[pick] = -np.inf
        closer = np.flatnonzero(survey.likeness[pick] > covered)
        before, covered[closer] = covered[closer, None], survey.likeness[pick, closer]
        gains -= (np.clip(survey.likeness[closer], before, covered[closer, None]) - before).sum(axis=0)
    return chosen
