"""Fits a `TermScorer` to labels of both sides."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, Sparse
from ...pool.bags import Bags
from ...pool.terms import TermSpace, frequencies, sparse_row
from ...work import lazy
from ..base import Method, Problem, Solution
from ..svm import Svm
from .ridge import CONSTANT, left_out_exactly, own_shares, solve_by_gradients, solve_exactly
from .scorer import TermScorer
from .telling import Telling


@dataclass(frozen=True)
class Recipe:
    noise: float
    """The ridge, for a bag of average weight."""
    positive_weight: float
    """All positives together weigh this many times all negatives: they have more in common."""
    themes: float
    telling: float
    """The weights, beside the cosine, of the pool's themes and of the telling terms."""


BOUNDARY = Recipe(noise=1.5, positive_weight=8, themes=0.3, telling=0.1)
SEARCH = Recipe(noise=2, positive_weight=30, themes=0, telling=0)
"""Themes and telling terms find the typical positives sooner, and the last, unusual ones later."""

THEME_LABELS = 30
"""At this many labels the themes' weight has halved. They guess at what the labels will tell exactly."""

MARK_WEIGHT = 0.4
"""Of the witnesses' telling terms, against all else, once every positive has a mark."""

SHUFFLED_WEIGHT = 0.25
"""A side's shuffled bags together weigh this share of one of its real bags."""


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


def recipe_for(problem: Problem) -> Recipe:
    return SEARCH if problem.seeks_all else BOUNDARY


def noise_of(problem: Problem) -> Floats:
    recipe, positive = recipe_for(problem), problem.positive
    shares = np.where(positive, recipe.positive_weight / positive.sum(), 1 / (~positive).sum())
    return np.asarray(recipe.noise * shares.mean() / shares)


def theme_weight(recipe: Recipe, labels: int) -> float:
    return recipe.themes / (1 + labels / THEME_LABELS)


class TermMethod(Method[TermScorer]):
    @lazy
    def space(self) -> TermSpace:
        return TermSpace(self.snapshot)

    def fit(self, problem: Problem) -> Solution[TermScorer]:
        vectors, positive = self.space.vectors(problem.indices), problem.positive
        regression = (self._fit_large if problem.is_large else self._fit_exactly)(problem, vectors)
        if len(problem.witnesses):
            regression = self._with_marks(regression, problem, vectors)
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
        count, positive, noise = len(problem.indices), problem.positive, noise_of(problem)
        share = theme_weight(recipe_for(problem), count)
        cosines, places = self.space.among(problem.indices, themed=share > 0)
        terms, boosts = self._boosts(problem, vectors)
        boosted = vectors[:, terms].toarray() * boosts
        kernel = cosines + share * places @ places.T + boosted @ boosted.T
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
        offset, direction = CONSTANT * weights.sum(), vectors.T @ weights.astype(np.float32)
        if share:
            themes = share * weights @ places
            offset -= themes @ self.space.themes.centre
            direction += self.space.themes.direction(themes, len(direction))
        direction[terms] += weights @ boosted * boosts
        # The factor's corner is that of the real bags alone: no shuffled bag stands in for one left out.
        return Regression(
            direction,
            lambda groups: left_out_exactly(factor[:count, :count], targets[:count], groups) - offset,
        )

    def _boosts(self, problem: Problem, vectors: Sparse) -> tuple[Ints, Floats]:
        """The telling terms, and the factor with which each enters the kernel a second time."""
        if not (share := recipe_for(problem).telling):
            return np.empty(0, np.int64), np.empty(0)
        telling = Telling.of(vectors, problem.positive, self.space.rarity).best()
        squares = np.square(vectors[problem.positive][:, telling.terms].toarray() * telling.excess)
        return telling.terms, telling.excess * np.sqrt(share / (squares.sum(axis=1).mean() or 1))

    def _with_marks(self, regression: Regression, problem: Problem, vectors: Sparse) -> Regression:
        """Adds the witnesses' terms, each as far as the labels bear it out."""
        space, reference = self.space, self.space.reference
        witnesses = Bags.each_alone(self.snapshot.instances_at(problem.witnesses))
        telling, marked = (
            Telling.of(vectors, problem.positive, space.rarity),
            np.zeros_like(regression.direction),
        )
        totals = space.rarity.vectors(frequencies(witnesses)).sum(axis=0)
        marked[telling.terms] = totals[telling.terms] * telling.excess
        share = MARK_WEIGHT * min(1, len(witnesses) / problem.positive.sum())
        marked *= share * (reference @ regression.direction).std() / ((reference @ marked).std() or np.inf)
        added = vectors @ marked
        return Regression(regression.direction + marked, lambda groups: regression.left_out(groups) + added)

    def _fit_large(self, problem: Problem, vectors: Sparse) -> Regression:
        """Thousands of labels need no themes, telling terms or shuffled bags."""
        targets, noise, basis = np.where(problem.positive, 1.0, -1.0), noise_of(problem), problem.basis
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
