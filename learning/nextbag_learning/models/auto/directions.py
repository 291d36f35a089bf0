"""How the directions of a `Detector` are learned from labels and marks."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from ...arrays import Bools, Floats, Ints, digest, smallest
from ...pool.bags import Bags
from ...pool.geometry import squared_norms, unit_rows
from ...pool.reduction import EXACT_SIZE
from ..base import Problem
from .space import SphereSpace
from .sphere import fit_gentle_whitening

BACKGROUND_BAGS = 32
BACKGROUND_WEIGHT = 0.3
"""Unlabeled bags say what is ordinary. Together they count as this much of the negatives."""

STARTING_BAGS = 12
ODDITIES = 16
"""The direction for a rare witness starts from so many instances of so many positive bags."""

NEGATIVE_WEIGHT = 0.5
CHOOSINESS = 2.0
"""An oddity's share in that start falls by `exp(CHOOSINESS)` with each deviation of its merit."""

BROAD_POSITIVES = 3
"""With this many, a second direction starts from the bags' means, for what is spread over a bag."""

MARK_LOG_ODDS = 1.5
"""That a marked instance is what decided its bag's label, before the direction has a say."""

ROUNDS = 2
RIDGE = 0.15
INERTIA = 0.5
"""The weight of one round's direction in the next's."""

INTERCEPT = 10.0
"""A constant in the kernel, large enough to leave the intercept free."""

TINY = 1e-6


class Lesson(NamedTuple):
    direction: Floats
    """An ordinary instance's response along it has a deviation of 1."""
    usual: Floats
    spread: Floats
    """The mean and deviation of ordinary bags' soft maxima."""
    seen: Floats
    unseen: Floats
    """The soft maxima of the bags that taught it: as they are, and had each been left out."""


def soft_maxima(bags: Bags, responses: Floats) -> Floats:
    """The logarithm of the mean exponential: a maximum if one instance stands out, and else a mean."""
    peaks = np.maximum.reduceat(responses, bags.offsets[:-1])
    sums = np.add.reduceat(np.exp(responses - np.repeat(peaks, bags.sizes)), bags.offsets[:-1])
    maxima: Floats = peaks + np.log(sums / bags.sizes, dtype=np.float32)
    return maxima


def _attended(bags: Bags, responses: Floats) -> tuple[Floats, Floats]:
    """Each bag's mean instance, weighted by their shares in its soft maximum, and that maximum."""
    maxima = soft_maxima(bags, responses)
    shares = np.exp(responses - np.repeat(maxima + np.log(bags.sizes, dtype=np.float32), bags.sizes))
    return csr_array((shares, np.arange(len(shares)), bags.offsets)) @ bags.instances, maxima


def _shares(merit: Floats) -> Floats:
    return np.asarray(np.exp(CHOOSINESS * (merit - merit.max()) / (merit.std() + TINY)))


def contrast_of(positive: Bools) -> Floats:
    """Weights that give the positives' mean less the negatives'."""
    return np.asarray(np.where(positive, 1 / positive.sum(), -1 / (~positive).sum()))


def some_of_each_side(problem: Problem, count: int) -> Bools:
    """A sample that a new label changes by one bag at most."""
    chosen, priorities = np.zeros(len(problem.indices), bool), problem.priorities()
    for side in np.flatnonzero(problem.positive), np.flatnonzero(~problem.positive):
        chosen[side[smallest(priorities[side], count)]] = True
    return chosen


class Teacher:
    """Its directions have length 1 in the whitened space. Its instances are centred, and not whitened."""

    def __init__(self, space: SphereSpace) -> None:
        self._snapshot, self._key = space.snapshot, space.key
        memo = space.snapshot.cache.memo
        whitening = memo((space.key, "gentle"), lambda: fit_gentle_whitening(space.snapshot))
        self.centre, self._scale = whitening.centre, whitening.scale
        self._sampled = space.snapshot.sample_bags(BACKGROUND_BAGS)
        self._background: Bags = memo((space.key, "background"), lambda: self._take(self._sampled))

    def teach(self, problem: Problem) -> list[Lesson]:
        """A direction for a rare witness and, once the labels allow, one for a widespread one.

        Marks guide only the first, so where the whole bag tells they can spoil no more than that one.
        """
        # Among many labels, most new ones leave a class's teaching bags as they were.
        taught = problem.indices, problem.positive, problem.presumed, problem.witnesses, problem.non_witnesses
        key = self._key, "lessons", *map(digest, taught)
        return self._snapshot.cache.memo(key, lambda: self._teach(problem))

    def _teach(self, problem: Problem) -> list[Lesson]:
        bags = self._take(problem.indices)
        has_denials = problem.positive & np.isin(problem.indices, problem.non_witnesses[:, 0])
        for row in np.flatnonzero(has_denials).tolist():
            bags[row][self._denied(problem, problem.indices[row])] = 0
        start = self._towards_oddities(problem.of_rows(some_of_each_side(problem, STARTING_BAGS)))
        lessons = [self._refine(start, problem, bags, self._marked(problem))]
        if problem.positive.sum() >= BROAD_POSITIVES:
            start = contrast_of(problem.positive) @ bags.mean_of(bags.instances) @ self._scale
            lessons.append(self._refine(start, problem, bags, {}))
        return lessons

    def towards(self, example: Floats) -> Floats:
        """With no label: the direction of those instances of an example that most outreach the background."""
        points = (example - self.centre) @ self._scale
        directions = unit_rows(points)
        oddness = np.sqrt(squared_norms(points)) - self._reaches(directions).mean(axis=0)
        direction: Floats = self._as_stored((_shares(oddness) @ directions)[None])[0][0]
        return direction

    def _take(self, indices: Ints) -> Bags:
        bags = self._snapshot.take(indices)
        return Bags(bags.instances - self.centre, bags.offsets)

    def _denied(self, problem: Problem, index: int) -> Ints:
        """The rows of a bag that are marked as no witnesses. A cover's rows are no instances."""
        bags, rows = problem.non_witnesses.T
        return np.asarray(rows[(bags == index) & (self._snapshot.sizes[index] <= EXACT_SIZE)])

    def _marked(self, problem: Problem) -> dict[tuple[int, bool], Floats]:
        """The marked instances, by their bag's row in the problem and by whether they are witnesses."""
        marked = {}
        for places, shows in (problem.witnesses, True), (problem.non_witnesses, False):
            for row in np.flatnonzero(np.isin(problem.indices, places[:, 0])).tolist():
                own = places[places[:, 0] == problem.indices[row]]
                marked[row, shows] = self._snapshot.instances_at(own) - self.centre
        return marked

    def _towards_oddities(self, problem: Problem) -> Floats:
        """What is odd or marked in a positive bag, and shows in the other positives but not the negatives."""
        positive, witnesses = problem.positive, problem.witnesses[: STARTING_BAGS * ODDITIES]
        unmarked = np.setdiff1d(problem.indices[positive], witnesses[:, 0])
        found = [self._oddities(source, self._denied(problem, source)) for source in unmarked.tolist()]
        if len(witnesses):
            marked = unit_rows((self._snapshot.instances_at(witnesses) - self.centre) @ self._scale)
            found.append((marked, self._reaches(marked).mean(axis=0)))
        directions, usual = (np.concatenate(part) for part in zip(*found, strict=True))
        bags = self._take(problem.indices)
        excess = bags.max_of(bags.instances @ (self._scale @ directions.T)) - usual
        merit = excess[positive].mean(axis=0) - NEGATIVE_WEIGHT * excess[~positive].mean(axis=0)
        towards: Floats = _shares(merit) @ directions
        return towards

    def _reaches(self, directions: Floats) -> Floats:
        """(background bags, directions): each bag's highest response."""
        stored = self._scale @ directions.T
        blocks = self._background.blocks(len(directions))
        return np.concatenate([bags.max_of(bags.instances @ stored) for bags in blocks])

    def _oddities(self, index: int, denied: Ints) -> tuple[Floats, Floats]:
        """The directions in which a bag most outreaches the background, and how far that usually reaches."""

        def find() -> tuple[Floats, Floats]:
            points = self._take(np.array([index])).instances @ self._scale
            points[denied] = 0
            directions = unit_rows(points)
            usual = self._reaches(directions)[self._sampled != index].mean(axis=0)
            oddest = smallest(usual - np.sqrt(squared_norms(points)), ODDITIES)
            return directions[oddest], usual[oddest]

        return self._snapshot.cache.memo((self._key, "oddities", index, denied.tobytes()), find)

    def _refine(
        self, direction: Floats, problem: Problem, bags: Bags, marked: Mapping[tuple[int, bool], Floats]
    ) -> Lesson:
        """Each round stands every bag in by its instances that respond most, and fits ridge regression."""
        unlabeled, count = ~np.isin(self._sampled, problem.indices), len(problem.indices)
        # The first row is the direction, and each other one is what it would be without one labeled bag.
        directions = unit_rows(direction[None])
        for inertia in [0] + [INERTIA] * (ROUNDS - 1):
            [stored], ordinary = self._as_stored(directions[:1])
            rows, positive = _stand_ins(problem, bags, marked, stored)
            background = _attended(self._background, ordinary)[0][unlabeled]
            points = (np.vstack([rows, background]) @ self._scale).astype(np.float64)
            directions = unit_rows(inertia * directions + unit_rows(_ridge(points, positive)[: 1 + count]))

        (stored, *without), responses = self._as_stored(directions)
        usual = soft_maxima(self._background, responses)
        seen = soft_maxima(bags, bags.instances @ stored)
        unseen = soft_maxima(bags, np.concatenate(list(map(np.matmul, bags, without))))
        return Lesson(stored, usual.mean(), usual.std() + np.float32(1e-3), seen, unseen)

    def _as_stored(self, directions: Floats) -> tuple[Floats, Floats]:
        """The directions for instances as they are stored, and the background's responses along the first.

        All are scaled so that those responses deviate by 1.
        """
        stored = directions.astype(np.float32) @ self._scale.T
        responses = self._background.instances @ stored[0]
        deviation = responses.std() + TINY
        return stored / deviation, responses / deviation


def _stand_ins(
    problem: Problem, bags: Bags, marked: Mapping[tuple[int, bool], Floats], direction: Floats
) -> tuple[Floats, Bools]:
    """An instance for each bag, then one for each bag's marks that are not of its side, and their sides.

    A mark draws its bag's stand-in to itself unless other instances respond far more, so a stray one fades.
    Of a bag with no label, only the marks are known.
    """
    rows, maxima = _attended(bags, bags.instances @ direction)
    others, sides = [], problem.positive.tolist()
    for (row, shows), instances in marked.items():
        [own], [response] = _attended(Bags.join([instances]), instances @ direction)
        if shows != problem.positive[row]:
            others.append(own)
            sides.append(shows)
        elif problem.indices[row] in problem.presumed:
            rows[row] = own
        else:
            rows[row] += expit(MARK_LOG_ODDS + response - maxima[row]) * (own - rows[row])
    return np.vstack([rows, *others]), np.array(sides)


def _ridge(points: Floats, positive: Bools) -> Floats:
    """The direction, then what it is without each point. The points past the labeled ones are background."""
    extra = len(points) - len(positive)
    targets = np.concatenate([np.where(positive, 1.0, -1.0), -np.ones(extra)])
    ridges = np.concatenate([1 / np.abs(contrast_of(positive)), np.full(extra, extra / BACKGROUND_WEIGHT)])
    precision = np.linalg.inv(points @ points.T + INTERCEPT + np.diag(RIDGE * ridges))
    weights = precision @ targets
    left_out = weights - (weights / precision.diagonal())[:, None] * precision
    directions: Floats = np.vstack([weights, left_out]) @ points
    return directions
