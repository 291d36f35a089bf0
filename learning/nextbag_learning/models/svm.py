"""The SVM solves that every model uses."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import lu_solve, qr

from ..arrays import Bools, Floats, Ints, smallest
from ..solvers import factorize, libsvm
from ..work import slices
from .large_svm import Plane, solve_on_basis, solve_plane

MAX_ITERATIONS = 2_000_000
LINEAR_ITERATIONS_PER_BAG = 50
GAP_TOLERANCE = 1e-11
MAX_NEWTON_STEPS = 60
MAX_FREE_VECTORS = 384


@dataclass(frozen=True)
class Svm(ABC):
    """A bag's score is `kernel row @ weights + bias`."""

    weights: Floats
    bias: float
    fitted: Floats
    """The scores of the bags that it was trained on."""

    @abstractmethod
    def influence(self, groups: Ints) -> Floats:
        """How far each labeled bag's score would fall if its group had no weight, without solving again."""


@dataclass(frozen=True)
class ExactSvm(Svm):
    gram: Floats
    positive: Bools
    costs: Floats

    @classmethod
    def of(cls, gram: Floats, positive: Bools, costs: Floats, weights: Floats, bias: float) -> Self:
        return cls(weights, bias, gram @ weights + bias, gram, positive, costs)

    def influence(self, groups: Ints) -> Floats:
        """The span estimate of Chapelle and Vapnik (NIPS 1999).

        The support vectors on the margin make up for the missing bags as far as they can, and all others keep
        their weights.
        """
        count, fitted = len(groups), self.fitted
        room = np.minimum(np.abs(self.weights) / self.costs, 1 - np.abs(self.weights) / self.costs)
        off_margin = np.abs(np.where(self.positive, fitted, -fitted) - 1)
        free = np.sort(smallest(off_margin - room, int(np.clip((room > 1e-5).sum(), 2, MAX_FREE_VECTORS))))
        # A large constant in the kernel stands for the bias.
        constant = 10 * self.gram.diagonal().mean() + 1e-9
        to_free = self.gram[free] + constant
        precision = np.linalg.inv(to_free[:, free] + 1e-7 * constant * np.eye(len(free)))
        mixtures = precision @ to_free
        spans = self.gram.diagonal() + constant - np.einsum("ij,ij->j", to_free, mixtures)
        spans[free] = 1 / precision.diagonal()
        shifts: Floats = (spans * self.weights)[:count]

        free_groups = groups[free[free < count]]
        for group in np.flatnonzero(np.bincount(groups) > 1):
            members = np.flatnonzero(groups == group)
            weights, lost = self.weights[members], np.flatnonzero(free_groups == group)
            mixed = mixtures[:, members] @ weights
            shifts[members] = (self.gram[members][:, members] + constant) @ weights - mixed @ to_free[
                :, members
            ]
            shifts[members] += (
                np.linalg.solve(precision[lost][:, lost], mixed[lost]) @ mixtures[lost][:, members]
            )

        return shifts


@dataclass(frozen=True)
class LargeSvm(Svm):
    plane: Plane

    def influence(self, groups: Ints) -> Floats:
        shuffled = groups.max() + 1 + np.arange(len(self.fitted) - len(groups))
        return self.plane.influence(np.concatenate([groups, shuffled]))[: len(groups)]


def solve_svm(gram: Floats, positive: Bools, costs: float | Floats) -> Svm:
    """Solve from a cold start. `costs` is C, for all bags or for each, and is above zero."""
    return _by_libsvm(gram, positive, costs, MAX_ITERATIONS)[0]


def solve_large_svm(kernel: Callable[[slice], Floats], basis: Ints, positive: Bools, cost: float) -> Svm:
    """`kernel` gives some labeled bags' kernels with the `basis` bags, which alone get a weight."""
    columns = np.empty((len(positive), len(basis)), np.float32)
    for rows in slices(*columns.shape):
        columns[rows] = kernel(rows)
    plane, basis_weights = solve_on_basis(columns, basis, positive, cost)
    weights = np.zeros(len(positive))
    weights[basis] = basis_weights
    return LargeSvm(weights, float(plane.weights[-1]), plane.fitted, plane)


def solve_large_linear_svm(features: Floats, basis: Ints, positive: Bools, cost: float) -> tuple[Svm, Floats]:
    """With each feature's weight. The basis is needed only if the features outnumber it."""
    if features.shape[1] > len(basis):
        svm = solve_large_svm(lambda rows: features[rows] @ features[basis].T, basis, positive, cost)
        return svm, svm.weights[basis] @ features[basis]
    return solve_rounded_svm(features, positive, cost)


def solve_rounded_svm(features: Floats, positive: Bools, cost: float) -> tuple[Svm, Floats]:
    """A linear SVM with a rounded hinge, and each feature's weight."""
    plane = solve_plane(features, positive, cost)
    return LargeSvm(plane.pulls, float(plane.weights[-1]), plane.fitted, plane), plane.weights[:-1]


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
    return ExactSvm.of(gram, positive, np.full(len(signs), cost), alphas * signs, bias)


def _by_libsvm(gram: Floats, positive: Bools, costs: float | Floats, iterations: int) -> tuple[Svm, bool]:
    costs = np.full(len(positive), costs, np.float64)
    weights, bias, converged = libsvm(gram, positive, costs, iterations)
    return ExactSvm.of(gram, positive, costs, weights, bias), converged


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
