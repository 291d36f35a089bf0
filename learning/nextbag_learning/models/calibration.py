"""From scores to probabilities, cheaply enough for every round."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from ..arrays import Bools, Floats, Ints, smallest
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
MAX_FREE_VECTORS = 384
NEWTON_STEPS = 16


def left_out_scores(fit: Solution[Any], groups: Ints) -> Floats:
    """Each labeled bag's score if its group had no weight in the SVM, without solving again.

    This is the span estimate of Chapelle and Vapnik (NIPS 1999): the support vectors on the margin
    make up for the missing bags as far as they can, and all others keep their weights.
    """
    svm, count = fit.svm, len(groups)
    fitted = svm.gram @ svm.weights + svm.bias
    room = np.minimum(np.abs(svm.weights) / svm.costs, 1 - np.abs(svm.weights) / svm.costs)
    off_margin = np.abs(np.where(svm.positive, fitted, -fitted) - 1)
    free = np.sort(smallest(off_margin - room, int(np.clip((room > 1e-5).sum(), 2, MAX_FREE_VECTORS))))
    # A large constant in the kernel stands for the bias.
    constant = 10 * svm.gram.diagonal().mean() + 1e-9
    to_free = svm.gram[free] + constant
    precision = np.linalg.inv(to_free[:, free] + 1e-7 * constant * np.eye(len(free)))
    mixtures = precision @ to_free
    spans = svm.gram.diagonal() + constant - np.einsum("ij,ij->j", to_free, mixtures)
    spans[free] = 1 / precision.diagonal()
    shifts = (spans * svm.weights)[:count]

    free_groups = groups[free[free < count]]
    for group in np.flatnonzero(np.bincount(groups) > 1):
        members = np.flatnonzero(groups == group)
        weights, lost = svm.weights[members], np.flatnonzero(free_groups == group)
        mixed = mixtures[:, members] @ weights
        shifts[members] = (svm.gram[members][:, members] + constant) @ weights - mixed @ to_free[:, members]
        shifts[members] += np.linalg.solve(precision[lost][:, lost], mixed[lost]) @ mixtures[lost][:, members]

    scores = fitted[:count] if fit.unseen_scores is None else fit.unseen_scores
    left_out: Floats = scores - np.clip(shifts, -LARGEST_SHIFT, LARGEST_SHIFT)
    return left_out


def fit_sigmoid(scores: Floats, positive: Bools, weights: Floats, spread: float) -> Floats:
    """Platt's slope and intercept under a prior. `spread` is the deviation of the pool's scores."""
    design = np.column_stack([scores / spread, np.ones(len(scores))])
    line = np.array([PRIOR_SLOPE / 3, 0])
    for _ in range(NEWTON_STEPS):
        chances, (slope, intercept) = expit(design @ line), line
        gradient = weights * (chances - positive) @ design
        gradient += [SLOPE_PRIOR_SHAPE * (1 / PRIOR_SLOPE - 1 / slope), INTERCEPT_PRECISION * intercept]
        hessian = design.T * (weights * chances * (1 - chances)) @ design
        hessian += np.diag([SLOPE_PRIOR_SHAPE / slope**2, INTERCEPT_PRECISION])
        step = np.linalg.solve(hessian, gradient)
        # The order of the scores is the model's to decide, so no step takes the slope to 0.
        line -= step / max(1, 1.5 * step[0] / slope, abs(step[1]) / 2)
        if np.abs(step).max() < 1e-4:
            break
    line[0] /= spread
    return line


def fit_temperature(table: Floats, truth: Bools, weights: Floats, spread: float) -> float:
    """The one slope that, in a softmax over a (bags, classes) table, makes the true classes likeliest."""
    scores, slope, precision = table / spread, PRIOR_SLOPE, PRIOR_PRECISION_PER_CLASS * table.shape[1]
    for _ in range(NEWTON_STEPS):
        chances = softmax(slope * scores, axis=1)
        expected = (chances * scores).sum(axis=1)
        gradient = weights @ (expected - scores[truth]) + precision * (slope - PRIOR_SLOPE)
        curvature = weights @ ((chances * scores**2).sum(axis=1) - expected**2) + precision
        slope = max(MIN_SLOPE, slope - float(np.clip(gradient / curvature, -1, 1)))
    return slope / spread


def calibrate(
    table: Floats, labels: LabelTable, pool_scores: Mapping[int, Floats], exclusive: bool
) -> Floats | None:
    """(classes, 2): each class's slope and intercept, from the labeled bags' left-out class scores.

    `pool_scores` has the classes with a boundary. `exclusive` asks for a softmax. None if labels are too few.
    """
    truth, weights = labels.truth, labels.weights
    counts = truth.sum(axis=0)
    if np.minimum(counts, len(truth) - counts).max() < MIN_LABELS_PER_SIDE:
        return None
    spreads = {i: float(each[:: 1 + len(each) // 4096].std()) + 1e-3 for i, each in pool_scores.items()}
    lines = np.zeros((len(counts), 2))
    if exclusive:
        lines[:, 0] = fit_temperature(table, truth, weights, float(np.mean(list(spreads.values()))))
        return lines
    lines[:, 1] = np.log((counts + 1) / (len(truth) - counts + 1))
    for index, spread in spreads.items():
        lines[index] = fit_sigmoid(table[:, index], truth[:, index], weights, spread)
    return lines
