"""The SVM solves that every model uses."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lu_solve, qr

from ..arrays import Bools, Floats
from ..solvers import factorize, libsvm

MAX_ITERATIONS = 2_000_000
LINEAR_ITERATIONS_PER_BAG = 50
GAP_TOLERANCE = 1e-11
MAX_NEWTON_STEPS = 60


@dataclass(frozen=True)
class Svm:
    """A bag's score is `kernel row @ weights + bias`."""

    gram: Floats
    positive: Bools
    costs: Floats
    weights: Floats
    bias: float


def solve_svm(gram: Floats, positive: Bools, costs: float | Floats) -> Svm:
    """Solve from a cold start. `costs` is C, for all bags or for each, and is above zero."""
    return _by_libsvm(gram, positive, costs, MAX_ITERATIONS)[0]


def solve_linear_svm(features: Floats, positive: Bools, cost: float) -> Svm:
    """The solution for the kernel of dot products, by whichever method suits.

    libsvm is fastest on few bags, but can take thousands of times longer on classes that overlap.
    """
    features = features.astype(np.float64, copy=False)
    gram = features @ features.T
    if len(features) <= max(256, 6 * features.shape[1]):
        svm, converged = _by_libsvm(gram, positive, cost, LINEAR_ITERATIONS_PER_BAG * len(features))
        if converged:
            return svm
    signs = np.where(positive, 1.0, -1.0)
    if features.shape[1] > len(features):
        features = qr(features.T, mode="economic")[1].T
    alphas, bias = _interior_point(np.column_stack([features, np.ones(len(signs))]) * signs[:, None], cost)
    return Svm(gram, positive, np.full(len(signs), cost), alphas * signs, bias)


def _by_libsvm(gram: Floats, positive: Bools, costs: float | Floats, iterations: int) -> tuple[Svm, bool]:
    costs = np.full(len(positive), costs, np.float64)
    weights, bias, converged = libsvm(gram, positive, costs, iterations)
    return Svm(gram, positive, costs, weights, bias), converged


def _interior_point(signed: Floats, cost: float) -> tuple[Floats, float]:
    """The dual variables and the bias, by Mehrotra's predictor-corrector method.

    A row of `signed` is a bag's features and a 1, times the sign of its label.
    """
    count, width = signed.shape
    penalty = np.diag([1.0] * (width - 1) + [0.0])
    plane = np.zeros(width)
    # At the solution each product of a dual (alpha, C - alpha) with its slack (surplus, loss) is zero.
    duals, slacks = np.full((2, count), cost / 2), np.ones((2, count))

    def newton(aims: Floats) -> tuple[Floats, Floats, Floats, float]:
        """The steps towards products of `aims`, and the share of them that keeps everything positive."""
        excess = aims / duals - slacks
        pull = excess[0] - excess[1] + slacks[0] - slacks[1] + 1 - signed @ plane
        plane_step = lu_solve(system, (duals[0] + weights * pull) @ signed - penalty @ plane)
        dual_steps = np.outer([1, -1], weights * (pull - signed @ plane_step))
        slack_steps = excess - slacks / duals * dual_steps
        share = -1 / min(-1, (dual_steps / duals).min(), (slack_steps / slacks).min())
        return plane_step, dual_steps, slack_steps, share

    for _ in range(MAX_NEWTON_STEPS):
        if (gap := (duals * slacks).mean()) < GAP_TOLERANCE * cost:
            break
        weights = 1 / (slacks / duals).sum(axis=0)
        system = factorize(penalty + signed.T * weights @ signed)
        _, dual_steps, slack_steps, share = newton(np.zeros_like(duals))
        reached = ((duals + share * dual_steps) * (slacks + share * slack_steps)).mean()
        plane_step, dual_steps, slack_steps, share = newton(
            (reached / gap) ** 3 * gap - dual_steps * slack_steps
        )
        plane += 0.995 * share * plane_step
        duals += 0.995 * share * dual_steps
        slacks += 0.995 * share * slack_steps
    return duals[0], float(plane[-1])
