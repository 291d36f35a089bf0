"""Fits a `TermScorer`: to labels of both sides, or to examples alone."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arrays import Bools, Floats, Ints, Sparse
from ...pool.bags import Bags
from ...pool.snapshot import Snapshot
from ...pool.terms import TermSpace, frequencies, sparse_row
from ...work import lazy
from ..base import Method, Problem, Solution
from ..svm import Svm
from .ridge import CONSTANT, left_out_exactly, own_shares, solve_by_gradients, solve_exactly
from .scorer import TermScorer

NOISE = 1.5
"""The ridge, for a bag of average weight."""

POSITIVE_WEIGHT = 8.0
"""All positives together weigh this many times all negatives: they have more in common."""

THEME_WEIGHT = 0.3
THEME_LABELS = 30
"""At this many labels the themes' weight has halved. They guess at what the labels will tell exactly."""

SHUFFLED_WEIGHT = 0.25
"""A side's shuffled bags together weigh this share of one of its real bags."""

MEAN_BAGS = 256


@dataclass(frozen=True)
class Ridge(Svm):
    left_out: Callable[[Ints], Floats]

    def influence(self, groups: Ints) -> Floats:
        return self.fitted - self.left_out(groups)


@dataclass(frozen=True)
class Regression:
    """Before it is given a boundary. The values leave out the constant, which no order depends on."""

    direction: Floats
    left_out: Callable[[Ints], Floats]


def noise_of(positive: Bools) -> Floats:
    shares = np.where(positive, POSITIVE_WEIGHT / positive.sum(), 1 / (~positive).sum())
    return np.asarray(NOISE * shares.mean() / shares)


def theme_weight(labels: int) -> float:
    return THEME_WEIGHT / (1 + labels / THEME_LABELS)


class TermMethod(Method[TermScorer]):
    @lazy
    def space(self) -> TermSpace:
        return TermSpace(self.snapshot)

    def fit(self, problem: Problem) -> Solution[TermScorer]:
        vectors, positive = self.space.vectors(problem.indices), problem.positive
        regression = (self._fit_large if problem.is_large else self._fit_exactly)(problem, vectors)
        values = vectors @ regression.direction
        high, low = values[positive].mean(dtype=np.float64), values[~positive].mean(dtype=np.float64)
        # The class weights move the regression's zero, so the sides' means are put at +1 and -1.
        scale = 2 / max(float(high - low), 1e-3)
        bias = -scale * float(high + low) / 2
        scorer = TermScorer(self.space.rarity, sparse_row(regression.direction * scale), bias)
        ridge = Ridge(
            np.empty(0),
            bias,
            scale * values + bias,
            lambda groups: scale * regression.left_out(groups) + bias,
        )
        return Solution(scorer, ridge)

    def _fit_exactly(self, problem: Problem, vectors: Sparse) -> Regression:
        count, positive, noise = len(problem.indices), problem.positive, noise_of(problem.positive)
        cosines, places = self.space.among(problem.indices)
        share = theme_weight(count)
        kernel = cosines + share * places @ places.T
        # To a linear model of whole bags, a shuffled bag is a mixture of those that it was drawn from.
        sizes = self.snapshot.sizes[problem.indices]
        shuffled = problem.smile.shuffle(sizes, positive, problem.rng())
        mixtures = shuffled.mixtures(sizes)
        mixed = mixtures @ kernel
        targets = np.where(np.concatenate([positive, shuffled.positive]), 1.0, -1.0)
        weights, factor = solve_exactly(
            np.block([[kernel, mixed.T], [mixed, mixed @ mixtures.T]]),
            targets,
            np.concatenate([noise, mixtures @ noise * problem.smile.bags / SHUFFLED_WEIGHT]),
        )
        weights = weights[:count] + weights[count:] @ mixtures
        themes = share * weights @ places
        offset = CONSTANT * weights.sum() - themes @ self.space.themes.centre
        # The factor's corner is that of the real bags alone: no shuffled bag stands in for one left out.
        return Regression(
            _direction(self.space, vectors, weights, themes),
            lambda groups: left_out_exactly(factor[:count, :count], targets[:count], groups) - offset,
        )

    def _fit_large(self, problem: Problem, vectors: Sparse) -> Regression:
        """Thousands of labels need neither themes nor shuffled bags."""
        targets, noise, basis = (
            np.where(problem.positive, 1.0, -1.0),
            noise_of(problem.positive),
            problem.basis,
        )
        weights = solve_by_gradients(vectors, targets, noise)
        direction = vectors.T @ weights.astype(np.float32)

        def left_out(groups: Ints) -> Floats:
            # Other bags make up for a part of what is left out. The basis shows how large a part is lost.
            cosines, _ = self.space.among(problem.indices[basis])
            some, factor = solve_exactly(cosines, targets[basis], noise[basis])
            errors = targets[basis] - left_out_exactly(factor, targets[basis], np.arange(len(basis)))
            lost = np.median(errors / np.where(some == 0, 1, some) - noise[basis])
            return np.asarray(vectors @ direction - lost * own_shares(vectors, weights, groups))

        return Regression(direction, left_out)

    def score_pool(self, scorer: TermScorer) -> Floats:
        return self.space.project(scorer.direction) + scorer.bias

    def score_some(self, scorer: TermScorer, indices: Ints) -> Floats:
        return np.asarray(self.space.vectors(indices) @ scorer.direction + scorer.bias)

    def embed(self, scorer: TermScorer, indices: Ints) -> Floats:
        return self.space.places(indices)


def _direction(space: TermSpace, vectors: Sparse, weights: Floats, themes: Floats) -> Floats:
    """A weight for each feature, from one for each bag and each theme."""
    direction: Floats = vectors.T @ weights.astype(np.float32)
    direction[space.themes.terms] += space.themes.axes @ themes.astype(np.float32)
    return direction


def similarity_of_terms(examples: Ints, snapshot: Snapshot) -> TermScorer:
    """How much more like the examples a bag is than the mean bag is, by the regression's kernel."""
    space = TermSpace(snapshot)
    vectors, weights = space.vectors(examples), np.full(len(examples), 1 / len(examples))
    direction = _direction(
        space, vectors, weights, theme_weight(len(examples)) * weights @ space.themes(vectors)
    )
    usual = (space.vectors(snapshot.sample_bags(MEAN_BAGS)) @ direction).mean()
    return TermScorer(space.rarity, sparse_row(direction), -float(usual))


def likeness_of_terms(instances: Sparse, snapshot: Snapshot) -> TermScorer:
    """The cosine with the instances, taken together as one document."""
    rarity = TermSpace(snapshot).rarity
    return TermScorer(rarity, rarity.vectors(frequencies(Bags.join([instances]))), 0.0)
