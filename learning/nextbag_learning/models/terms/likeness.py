"""Scorers for when there is no boundary: from examples, or from the words of a description."""

import numpy as np

from ...arrays import Floats, Ints, Sparse, smallest
from ...pool.bags import Bags
from ...pool.snapshot import Snapshot
from ...pool.terms import TermSpace, frequencies, sparse_row
from .method import BOUNDARY, theme_weight
from .scorer import TermScorer
from .telling import TELLING_TERMS, bags_with

FEEDBACK_BAGS = 200
FEEDBACK_SHARE = 0.1
FEEDBACK_FLOOR = 0.2
"""A description learns from its best matches: few of the pool, and with this share of the best score."""

FEEDBACK_THEMES = 0.3


def _like(vectors: Sparse, space: TermSpace) -> TermScorer:
    """How much more like the examples a bag is than the mean bag is, by the regression's kernel."""
    direction: Floats = vectors.mean(axis=0, dtype=np.float32)
    places = theme_weight(BOUNDARY, vectors.shape[0]) * space.themes(vectors).mean(axis=0)
    direction += space.themes.direction(places, len(direction))
    return TermScorer(space.rarity, sparse_row(direction), -float((space.reference @ direction).mean()))


def similarity_of_terms(examples: Ints, snapshot: Snapshot) -> TermScorer:
    space = TermSpace(snapshot)
    return _like(space.vectors(examples), space)


def likeness_of_terms(instances: Sparse, snapshot: Snapshot) -> TermScorer:
    """To instances from anywhere, taken together as one document."""
    space = TermSpace(snapshot)
    return _like(space.rarity.vectors(frequencies(Bags.join([instances]))), space)


def description_of_terms(instances: Sparse, snapshot: Snapshot) -> TermScorer:
    """The words, with what their best matches have in common: Rocchio's feedback, without any label.

    A word counts as far as it marks those matches out, which silences "I am looking for papers on".
    """
    space = TermSpace(snapshot)
    direction = words = frequencies(Bags.join([instances])).toarray()[0]
    # Bags that came after the sample was drawn must not change what is cached under its key.
    known = np.flatnonzero(snapshot.included[: snapshot.sample.basis])
    for _ in range(2):
        scores = space.project(direction)[known]
        best = smallest(-scores, int(np.clip(FEEDBACK_SHARE * len(known), 1, FEEDBACK_BAGS)))
        best = best[scores[best] > FEEDBACK_FLOOR * max(0, scores.max())]
        if not len(best):
            return TermScorer(space.rarity, sparse_row(words), 0.0)
        matches = space.vectors(known[best])
        terms, contrast = _contrast(matches, space, len(known))
        direction = np.zeros_like(words)
        direction[terms] = words[terms] * np.sqrt(contrast)

    shared, kept = np.zeros_like(words), smallest(-contrast, TELLING_TERMS)
    shared[terms[kept]] = contrast[kept] ** 2
    themes = space.themes.direction(space.themes(matches).mean(axis=0), len(words))
    parts = (direction, 1.0), (shared, 1.0), (themes, FEEDBACK_THEMES)
    total = sum(weight * part / (float(space.project(part)[known].std()) or 1) for part, weight in parts)
    return TermScorer(space.rarity, sparse_row(np.asarray(total, np.float32)), 0.0)


def _contrast(matches: Sparse, space: TermSpace, pool_size: int) -> tuple[Ints, Floats]:
    """Their terms, and for each a number from 0 to 1: how far it tells them from the rest of the pool."""
    (terms, found), count = bags_with(matches), matches.shape[0]
    within = found / count
    without = np.clip((space.rarity.shares(terms) * pool_size - found) / max(1, pool_size - count), 0, 1)
    spread = np.sqrt((within + without) * (2 - within - without) + 1e-6)
    return terms, np.maximum((within - without) / spread, 1e-3)
