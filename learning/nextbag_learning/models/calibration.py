"""From scores to probabilities, cheaply enough for every round."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from ..arrays import Bools, Floats, Ints
from ..training import LabelTable
from .base import Solution

MIN_LABELS_PER_SIDE = 3

PRIOR_SLOPE = 1.5
"""Log odds for each standard deviation of the pool's scores, before any evidence."""

SLOPE_PRIOR_SHAPE = 6.0
"""Of a gamma prior on the slope, about which bags asked for their small margin say little."""

INTERCEPT_PRECISION = 1.0

PRIOR_PRECISION_PER_CLASS = 12.0
"""Of a softmax's slope. Every class's left-out score is an estimate, and their errors add up."""

MIN_SLOPE = 0.05
LARGEST_SHIFT = 4.0
NEWTON_STEPS = 16


def left_out_scores(solution: Solution[Any], groups: Ints) -> Floats:
    """An estimate of each labeled bag's score if its group had no weight in the SVM."""
    scores = solution.svm.fitted[: len(groups)] if solution.unseen_scores is None else solution.unseen_scores
    left_out: Floats = scores - np.clip(solution.svm.influence(groups), -LARGEST_SHIFT, LARGEST_SHIFT)
    return left_out


def fit_sigmoid(scores: Floats, positive: Bools, spread: float) -> Floats:
    """Platt's slope and intercept under a prior. `spread` is the deviation of the pool's scores."""
    design = np.column_stack([scores / spread, np.ones(len(scores))])
    line = np.array([PRIOR_SLOPE / 3, 0])
    for _ in range(NEWTON_STEPS):
        chances, (slope, intercept) = expit(design @ line), line
        gradient = (chances - positive) @ design
        gradient += [SLOPE_PRIOR_SHAPE * (1 / PRIOR_SLOPE - 1 / slope), INTERCEPT_PRECISION * intercept]
        hessian = design.T * (chances * (1 - chances)) @ design
        hessian += np.diag([SLOPE_PRIOR_SHAPE / slope**2, INTERCEPT_PRECISION])
        step = np.linalg.solve(hessian, gradient)
        # The order of the scores is the model's to decide, so no step takes the slope to 0.
        line -= step / max(1, 1.5 * step[0] / slope, abs(step[1]) / 2)
        if np.abs(step).max() < 1e-4:
            break
    line[0] /= spread
    return line


def fit_temperature(table: Floats, truth: Bools, spread: float) -> float:
    """The one slope that, in a softmax over a (bags, classes) table, makes the true classes likeliest."""
    scores, slope, precision = table / spread, PRIOR_SLOPE, PRIOR_PRECISION_PER_CLASS * table.shape[1]
    for _ in range(NEWTON_STEPS):
        chances = softmax(slope * scores, axis=1)
        expected = (chances * scores).sum(axis=1)
        gradient = (expected - scores[truth]).sum() + precision * (slope - PRIOR_SLOPE)
        curvature = ((chances * scores**2).sum(axis=1) - expected**2).sum() + precision
        slope = max(MIN_SLOPE, slope - float(np.clip(gradient / curvature, -1, 1)))
    return slope / spread


def calibrate(
    table: Floats, labels: LabelTable, pool_scores: Mapping[int, Floats], exclusive: bool
) -> Floats | None:
    """(classes, 2): each class's slope and intercept, from the labeled bags' left-out class scores.

    `pool_scores` has a sample of the pool for each class with a boundary. `exclusive` asks for a softmax.
    None if labels are too few.
    """
    truth = labels.truth
    counts = truth.sum(axis=0)
    if np.minimum(counts, len(truth) - counts).max() < MIN_LABELS_PER_SIDE:
        return None
    spreads = {i: float(each.std()) + 1e-3 for i, each in pool_scores.items()}
    lines = np.zeros((len(counts), 2))
    if exclusive:
        lines[:, 0] = fit_temperature(table, truth, float(np.mean(list(spreads.values()))))
        return lines
    lines[:, 1] = np.log((counts + 1) / (len(truth) - counts + 1))
    for index, spread in spreads.items():
        lines[index] = fit_sigmoid(table[:, index], truth[:, index], spread)
    return lines
