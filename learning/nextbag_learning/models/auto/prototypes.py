"""The kernel of `auto` that finds witnesses: MILIC's prototypes, judged against the pool."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Bools, Floats, Ints, smallest
from ...pool.space import Space
from ...stored import Stored
from ..base import Problem
from .summaries import REFERENCE_BAGS

SOURCE_BAGS = 32
"""Positive bags whose instances are candidates. Every labeled bag has a say in which are kept."""

PROTOTYPES = 32

NEGATIVE_WEIGHT = 0.4
"""Closeness to negatives counts for less than closeness to positives, as the pool already stands for them."""

STEEPNESS = 0.6
CLOSEST = 5.0
"""A feature is `exp(STEEPNESS * closeness)`, with closeness in standard deviations and at most this."""

TINY = 1e-3


@dataclass(frozen=True, eq=False)
class Prototypes(Stored):
    """Turns each bag's squared distances from `points` into features whose variances add up to 1."""

    sources: Ints
    """The (bag, row) in the pool of each point."""
    points: Floats
    usual: Floats
    spread: Floats
    """The mean and deviation of each point's distances to the reference bags."""
    centre: Floats
    scale: Floats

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


def _left_out_closeness(closeness: Floats, own: Bools, votes: Floats) -> Floats:
    """Each labeled bag's closeness to the candidates that are best without its vote or its instances."""
    weights = np.maximum(votes @ closeness - votes[:, None] * closeness, 0) * ~own
    weights /= weights.max(axis=1, keepdims=True) + TINY
    # The eighth power leaves only the best few.
    for _ in range(3):
        weights *= weights
    left_out: Floats = np.einsum("ij,ij->i", weights, closeness) / (weights.sum(axis=1) + TINY)
    return left_out


def choose_prototypes(space: Space, problem: Problem) -> Choice:
    """The instances of positive bags that other positives come unusually close to, and negatives do not."""
    positive, sources = problem.positive, _source_bags(problem)
    reference = space.snapshot.sample_bags(REFERENCE_BAGS)
    targets = np.union1d(problem.indices, reference)
    tables = space.between(sources, targets)
    owners = np.repeat(sources, [table.shape[1] for table in tables])
    distances = np.hstack(tables)
    to_reference, counted = distances[targets.searchsorted(reference)], reference[:, None] != owners
    usual, spread = _moments(to_reference, counted)

    own = problem.indices[:, None] == owners
    closeness = np.where(own, 0, (usual - distances[targets.searchsorted(problem.indices)]) / spread)
    np.clip(closeness, -CLOSEST, CLOSEST, out=closeness)
    others = int(positive.sum()) - 1
    votes = np.where(positive, 1 / max(others, 1), -NEGATIVE_WEIGHT / (~positive).sum()).astype(np.float32)
    relevance = votes @ closeness
    if not others:
        relevance -= relevance.min()
    kept = np.sort(smallest(-relevance, PROTOTYPES))
    weights = np.square(np.maximum(relevance[kept], 0) + TINY)
    weights /= weights.sum()

    reference_closeness = ((usual - to_reference) / spread * counted)[:, kept]
    typical = closeness[positive][:, kept].sum(axis=0) / others if others else reference_closeness.max(axis=0)
    kept_closeness = np.where(own[:, kept], typical, closeness[:, kept])
    contrast = np.where(positive, 1 / positive.sum(), -1 / (~positive).sum())
    gap = float(contrast @ _left_out_closeness(closeness, own, votes)) if others else 0.0

    origins = np.column_stack([owners[kept], kept - owners.searchsorted(owners[kept])])
    centre, deviation = _moments(_steepened(reference_closeness), counted[:, kept])
    prototypes = Prototypes(
        origins,
        space.instances(origins.tolist()),
        usual[kept],
        spread[kept],
        centre,
        np.sqrt(weights) / np.maximum(deviation, STEEPNESS / 2),
    )
    return Choice(prototypes, kept_closeness, gap, max(0, float(contrast @ kept_closeness @ weights) - gap))
