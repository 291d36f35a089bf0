"""Out-of-sample scores for the labeled bags, from models that were refitted without them."""

from typing import Any

import numpy as np
from scipy.stats import rankdata

from ..arrays import Bools, Floats, Ints
from ..models.base import Method, Problem

FOLDS = 5


def stratified_folds(positive: Bools, groups: Ints, rng: np.random.Generator) -> Ints:
    """Each bag's fold. Whole groups are dealt out in turn, those with a positive first."""
    has_positive = np.bincount(groups, positive) > 0
    order = np.lexsort([rng.random(len(has_positive)), ~has_positive])
    folds: Ints = np.argsort(order)[groups] % FOLDS
    return folds


def held_out_scores(method: Method[Any], problem: Problem, groups: Ints) -> Floats:
    """Prototypes and shuffled bags are made anew in each fold. NaN where a fold has no boundary."""
    scores = np.full(len(groups), np.nan)
    folds = stratified_folds(problem.positive, groups, problem.rng())
    for fold in np.unique(folds):
        held = folds == fold
        rest = problem.of_rows(~held)
        if rest.positive.any() and not rest.positive.all():
            scores[held] = method.score_some(method.fit(rest).scorer, problem.indices[held])
    return scores


def doubts_about(truth: Bools, scores: Floats, exclusive: bool) -> Floats:
    """How far each bag's (bags, classes) scores go against its label. NaN where they cannot say."""
    if not exclusive:
        return np.asarray(np.fmax.reduce(np.where(truth, -scores, scores), axis=1))
    own, best_other = (np.fmax.reduce(np.where(side, scores, np.nan), axis=1) for side in (truth, ~truth))
    return np.asarray(best_other - own)


def auc(scores: Floats, positive: Bools) -> float | None:
    judged = ~np.isnan(scores)
    scores, positive = scores[judged], positive[judged]
    positives, negatives = int(positive.sum()), int((~positive).sum())
    if not positives or not negatives:
        return None
    return float((rankdata(scores)[positive].mean() - (positives + 1) / 2) / negatives)
