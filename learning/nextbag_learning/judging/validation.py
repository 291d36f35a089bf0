"""Out-of-sample scores for the labeled bags, from models that were refitted without them."""

from dataclasses import replace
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
        rest = replace(problem, indices=problem.indices[~held], positive=problem.positive[~held])
        if rest.positive.any() and not rest.positive.all():
            scores[held] = method.score_some(method.fit(rest).scorer, problem.indices[held])
    return scores


def auc(scores: Floats, positive: Bools) -> float | None:
    judged = ~np.isnan(scores)
    scores, positive = scores[judged], positive[judged]
    positives, negatives = int(positive.sum()), int((~positive).sum())
    if not positives or not negatives:
        return None
    return float((rankdata(scores)[positive].mean() - (positives + 1) / 2) / negatives)
