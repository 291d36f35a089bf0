"""The way of `auto` to find witnesses among few features: MILIC's prototypes, judged against the pool."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arrays import Bools, Floats, Ints, ranges, smallest
from ...pool.bags import Bags
from ...pool.reduction import EXACT_SIZE
from ...pool.space import unreduced
from ..base import Problem
from .landmarks import LANDMARKS
from .space import SphereSpace, nearest_on_sphere
from .summaries import REFERENCE_BAGS
from .witnesses import Finder, Finding

SOURCE_BAGS = 32
"""Positive bags whose instances are candidates. Every labeled bag has a say in which are kept."""

PROTOTYPES = 32

NEGATIVE_WEIGHT = 0.4
"""Closeness to negatives counts for less than closeness to positives, as the pool already stands for them."""

MARK_VOTE = 3.0
"""A mark speaks for or against its instance as one more positive bag would, by so many deviations."""

STEEPNESS = 0.6
CLOSEST = 5.0
"""A feature is `exp(STEEPNESS * closeness)`, with closeness in standard deviations and at most this."""

PROTOTYPE_WEIGHT = 0.4
GAP_WEIGHT = 1.5
"""What the kernel's weight gains for each deviation by which the prototypes separate left-out bags."""

PROTOTYPE_WEIGHT_RANGE = 0.05, 4.0
TINY = 1e-3


@dataclass(frozen=True, eq=False)
class Prototypes(Finder):
    """Turns each bag's squared distances from `points` into features whose variances add up to 1."""

    sources: Ints
    """The (bag, row) in the pool of each point. A mark in a large bag has a row below 0."""
    points: Floats
    usual: Floats
    spread: Floats
    """The mean and deviation of each point's distances to the reference bags."""
    centre: Floats
    scale: Floats

    def of_bags(self, bags: Bags, points: Bags, allowances: Floats) -> Floats:
        return self.features(nearest_on_sphere(points, allowances, self.points))

    def of_some(self, space: SphereSpace, indices: Ints) -> Floats:
        if space.snapshot.has_large:
            return self.features(space.to_some(indices, self.points))
        # Few of these bags will come again, so nothing is cached for them.
        blocks = space.take(indices).blocks(LANDMARKS)
        return np.vstack(
            [self.of_bags(each, each, space.landmarks.locate(each.instances)[1]) for each in blocks]
        )

    def of_pool(self, space: SphereSpace) -> Callable[[slice], Floats]:
        columns = space.to_pool(self.sources.tolist())
        return lambda rows: self.features(np.array([column[rows] for column in columns]).T)

    def features(self, distances: Floats) -> Floats:
        return self.of_closeness(self.closeness(distances))

    def closeness(self, distances: Floats) -> Floats:
        return (self.usual - distances) / self.spread

    def of_closeness(self, closeness: Floats) -> Floats:
        features: Floats = (_steepened(closeness) - self.centre) * self.scale
        return features


@dataclass(frozen=True)
class Choice:
    prototypes: Prototypes
    closeness: Floats
    """(labeled bags, prototypes). To its own instance a bag is as close as the other positives on average."""
    gap: float
    """How much closer a positive is than a negative, to prototypes that were chosen without it."""
    optimism: float
    """How much wider that gap looks on the bags that chose the prototypes."""


def _steepened(closeness: Floats) -> Floats:
    return np.exp(STEEPNESS * np.minimum(closeness, CLOSEST))


def _moments(values: Floats, counted: Bools) -> tuple[Floats, Floats]:
    """Each column's mean and deviation over the counted rows."""
    counts = np.maximum(counted.sum(axis=0, dtype=np.float32), 1)
    mean = (values * counted).sum(axis=0) / counts
    return mean, np.sqrt((np.square(values - mean) * counted).sum(axis=0) / counts + TINY**2)


def _source_bags(problem: Problem) -> Ints:
    """A sample of the positives that a new label changes by one bag at most, so that caches last."""
    positives, priorities = problem.indices[problem.positive], problem.priorities()[problem.positive]
    return np.sort(positives[smallest(priorities, SOURCE_BAGS)])


def _candidates(space: SphereSpace, problem: Problem, targets: Ints) -> tuple[Ints, Floats, Floats]:
    """Their (bag, row), the targets' distances from them, and what the marks say of them: 1, 0 or -1."""
    sources, whole_sizes = _source_bags(problem), space.snapshot.sizes
    tables = space.between(sources, targets)
    sizes = np.array([table.shape[1] for table in tables])
    origins = np.column_stack([np.repeat(sources, sizes), ranges(np.zeros_like(sizes), sizes)])
    marks = np.zeros(len(origins), np.float32)
    for places, vote in (problem.witnesses, 1), (problem.non_witnesses, -1):
        places = places[whole_sizes[places[:, 0]] <= EXACT_SIZE]
        marks[np.isin(origins @ [EXACT_SIZE, 1], places @ [EXACT_SIZE, 1])] = vote
    # A cover's rows are no instances, so a large bag's witnesses are candidates of their own.
    large = sources[whole_sizes[sources] > EXACT_SIZE]
    extra = unreduced(problem.witnesses[np.isin(problem.witnesses[:, 0], large)])
    if len(extra):
        extra = extra[:: -(-len(extra) // PROTOTYPES)]
        tables.append(space.to_some(targets, space.instances(extra.tolist())))
        origins, marks = np.vstack([origins, extra]), np.append(marks, np.ones(len(extra), np.float32))
    return origins, np.hstack(tables), marks


def _left_out_closeness(closeness: Floats, own: Bools, votes: Floats, relevance: Floats) -> Floats:
    """Each labeled bag's closeness to the candidates that are best without its vote or its instances."""
    weights = np.maximum(relevance - votes[:, None] * closeness, 0) * ~own
    weights /= weights.max(axis=1, keepdims=True) + TINY
    # The eighth power leaves only the best few.
    for _ in range(3):
        weights *= weights
    left_out: Floats = np.einsum("ij,ij->i", weights, closeness) / (weights.sum(axis=1) + TINY)
    return left_out


def choose_prototypes(space: SphereSpace, problem: Problem) -> Choice:
    """The instances of positive bags that other positives come unusually close to, and negatives do not."""
    positive, reference = problem.positive, space.snapshot.sample_bags(REFERENCE_BAGS)
    targets = np.union1d(problem.indices, reference)
    candidates, distances, marks = _candidates(space, problem, targets)
    owners = candidates[:, 0]
    to_reference, counted = distances[targets.searchsorted(reference)], reference[:, None] != owners
    usual, spread = _moments(to_reference, counted)

    own = problem.indices[:, None] == owners
    closeness = np.where(own, 0, (usual - distances[targets.searchsorted(problem.indices)]) / spread)
    np.clip(closeness, -CLOSEST, CLOSEST, out=closeness)
    others = int(positive.sum()) - 1
    votes = np.where(positive, 1 / max(others, 1), -NEGATIVE_WEIGHT / (~positive).sum()).astype(np.float32)
    relevance = votes @ closeness + MARK_VOTE * marks / max(others, 1)
    if not others:
        relevance -= relevance.min()
    kept = np.sort(smallest(-relevance, PROTOTYPES))
    weights = np.square(np.maximum(relevance[kept], 0) + TINY)
    weights /= weights.sum()

    reference_closeness = ((usual - to_reference) / spread * counted)[:, kept]
    typical = closeness[positive][:, kept].sum(axis=0) / others if others else reference_closeness.max(axis=0)
    kept_closeness = np.where(own[:, kept], typical, closeness[:, kept])
    contrast = np.where(positive, 1 / positive.sum(), -1 / (~positive).sum())
    gap = float(contrast @ _left_out_closeness(closeness, own, votes, relevance)) if others else 0.0

    centre, deviation = _moments(_steepened(reference_closeness), counted[:, kept])
    prototypes = Prototypes(
        candidates[kept],
        space.instances(candidates[kept].tolist()),
        usual[kept],
        spread[kept],
        centre,
        np.sqrt(weights) / np.maximum(deviation, STEEPNESS / 2),
    )
    return Choice(prototypes, kept_closeness, gap, max(0, float(contrast @ kept_closeness @ weights) - gap))


def train_prototypes(space: SphereSpace, problem: Problem) -> Finding:
    """They count as far as they hold for left-out bags."""
    choice = choose_prototypes(space, problem.of_rows(problem.basis))
    prototypes, closeness = choice.prototypes, choice.closeness
    flattered = np.zeros(len(problem.indices), bool)
    if problem.is_large:
        closeness = prototypes.closeness(space.from_some(problem.indices, prototypes.sources))
        closeness[problem.basis] = choice.closeness
    flattered[problem.basis] = problem.positive[problem.basis]
    return Finding(
        prototypes,
        prototypes.of_closeness(closeness).astype(np.float64),
        prototypes.of_closeness(closeness - choice.optimism * flattered[:, None]),
        float(np.clip(PROTOTYPE_WEIGHT + GAP_WEIGHT * choice.gap, *PROTOTYPE_WEIGHT_RANGE)),
    )
