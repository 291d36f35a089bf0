"""The way of `auto` to find witnesses among embeddings: directions along which they stand out.

In an embedding a kind of thing is a direction, and a clear case of it lies far out. Prototypes, which compare
angles, lose that length, and each carries all else that its instance happens to show.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, digest
from ...pool.bags import Bags
from ...pool.snapshot import Snapshot
from ..base import Problem
from .directions import Lesson, Teacher, contrast_of, soft_maxima, some_of_each_side
from .space import SphereSpace
from .sphere import holds_counts
from .witnesses import Finder, Finding

EMBEDDING_FEATURES = 256
GRID_FEATURES = 48
GRID_INSTANCES = 16
"""The detector serves a pool as wide as an embedding, or a narrower one whose median bag is this large."""

TEACHING_BAGS = 128
"""The labeled bags of each side that the directions are fitted to. The SVM weighs them on all."""

FLATTERY = 0.15
"""The SVM sees a bag's left-out response, and this share of what the bag gained by having a say."""

LEAST_GAP = 0.5
FEW_LABELS = 20
"""Whatever so few labels seem to show, the positives are taken to respond more by this many deviations."""

GAP_SHARE = 0.3
"""The share of that gap that counts as the responses' spread, so that a wide one leaves the SVM a margin."""

DETECTOR_WEIGHT = 4.0


@dataclass(frozen=True, eq=False)
class Detector(Finder):
    """A feature for each direction: the soft maximum of a bag's responses, less `usual`, over `spread`."""

    centre: Floats
    directions: Floats
    usual: Floats
    spread: Floats

    def maxima(self, bags: Bags) -> Floats:
        instances, offsets = bags.instances, self.directions @ self.centre
        # Centring first doubles the cost of a pass, and is needed only where float32 would lose digits.
        if np.linalg.norm(self.centre * self.directions) > 256:
            instances, offsets = instances - self.centre, 0 * offsets
        maxima = np.column_stack([soft_maxima(bags, instances @ each) for each in self.directions])
        return np.asarray(maxima - offsets)

    def of_bags(self, bags: Bags, points: Bags, allowances: Floats) -> Floats:
        return (self.maxima(bags) - self.usual) / self.spread

    def of_some(self, space: SphereSpace, indices: Ints) -> Floats:
        chunks = np.array_split(indices, 1 + len(indices) // TEACHING_BAGS)
        maxima = np.concatenate([self.maxima(space.snapshot.take(chunk)) for chunk in chunks])
        return (maxima - self.usual) / self.spread

    def of_pool(self, space: SphereSpace) -> Callable[[slice], Floats]:
        maxima = space.snapshot.table((space.key, "maxima", digest(self.directions)), self.maxima)
        return lambda rows: (maxima[rows] - self.usual) / self.spread


def median_size(snapshot: Snapshot) -> float:
    return float(np.median(snapshot.sizes[snapshot.sample.bags]))


def suits_detector(snapshot: Snapshot) -> bool:
    """Among few features, or counts that are mostly zero, a kind of thing is a place and no direction."""
    narrowest = GRID_FEATURES if median_size(snapshot) >= GRID_INSTANCES else EMBEDDING_FEATURES
    return snapshot.pool.width >= narrowest and not holds_counts(snapshot)


def train_detector(space: SphereSpace, problem: Problem) -> Finding:
    """The SVM sees how the bags respond when left out, so a direction counts as far as it holds for them."""
    teaching, positive = some_of_each_side(problem, TEACHING_BAGS), problem.positive
    teacher = Teacher(space)
    lessons = teacher.teach(problem.of_rows(teaching))
    directions, usual, spread, *taught = Lesson(*map(np.array, zip(*lessons, strict=True)))

    seen, unseen = np.empty((2, len(positive), len(lessons)))
    seen[teaching], unseen[teaching] = ((maxima.T - usual) / spread for maxima in taught)
    if not teaching.all():
        detector = Detector(teacher.centre, directions, usual, spread)
        seen[~teaching] = unseen[~teaching] = detector.of_some(space, problem.indices[~teaching])
    for side in positive, ~positive:
        if side.sum() == 1:  # Without it there is nothing to learn from.
            unseen[side] = seen[side] / 2

    shown = unseen + FLATTERY * (seen - unseen)
    gaps = contrast_of(positive) @ shown
    shown[positive] += np.maximum(0, LEAST_GAP - gaps) * min(1, FEW_LABELS / len(positive))
    scale = np.hypot(GAP_SHARE * gaps, 1) * len(lessons) ** 0.5
    detector = Detector(teacher.centre, directions, usual, (spread * scale).astype(np.float32))
    return Finding(detector, shown / scale, unseen / scale, DETECTOR_WEIGHT)
