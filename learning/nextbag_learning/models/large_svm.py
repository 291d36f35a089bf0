"""An SVM for so many labels that their kernel matrix would not fit in memory.

Every label counts in the loss, while the boundary is made of the kernels with a few of the bags. The hinge's
corner is rounded, so Newton's method solves it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import brentq

from ..arrays import Bools, Floats, Ints
from ..pool.geometry import squared_norms
from ..solvers import eigen
from ..work import slices

ROUNDING = 0.5
"""The loss is a parabola for margins within this of 1."""

MAX_NEWTON_STEPS = 50
SCORE_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Plane:
    """A linear SVM. The last of `features` is a constant, so the last of `weights` is the bias."""

    features: Floats
    weights: Floats
    fitted: Floats
    pulls: Floats
    """How hard each bag pulls its score up: the negative slope of its loss."""
    curvatures: Floats
    hessian: Floats

    def influence(self, groups: Ints) -> Floats:
        """How far each score would fall without the bag's group, by one Newton step from the solution."""
        root = solve_triangular(np.linalg.cholesky(self.hessian), np.eye(len(self.hessian)), lower=True)
        root = root.T.astype(self.features.dtype)
        sizes, pulling = np.bincount(groups), np.bincount(groups, self.pulls != 0) > 0
        shifts = np.zeros(len(groups))

        alone = np.flatnonzero((pulling & (sizes == 1))[groups])
        for rows in (alone[part] for part in slices(len(alone), len(root))):
            leverage = squared_norms(self.features[rows] @ root)
            shifts[rows] = (
                self.pulls[rows] * leverage / np.maximum(1 - self.curvatures[rows] * leverage, 1e-3)
            )

        members = np.split(np.argsort(groups, kind="stable"), np.cumsum(sizes)[:-1])
        for group in (members[number] for number in np.flatnonzero(pulling & (sizes > 1))):
            # A group of more than a block is left out a block at a time.
            for rows in (group[part] for part in slices(len(group), max(len(root), 1024))):
                spread = self.features[rows] @ root
                leverage = (spread @ spread.T).astype(np.float64)
                system = 1.001 * np.eye(len(rows)) - self.curvatures[rows, None] * leverage
                shifts[rows] = leverage @ np.linalg.solve(system, self.pulls[rows])
        return shifts


def solve_plane(features: Floats, positive: Bools, cost: float) -> Plane:
    features = np.column_stack([features, np.ones(len(features), features.dtype)])
    signs, width = np.where(positive, 1.0, -1.0), features.shape[1]
    penalty = np.array([1.0] * (width - 1) + [1e-6])
    weights, fitted = np.zeros(width), np.zeros(len(signs))
    hessian, curved = np.diag(penalty), np.zeros(len(signs), bool)

    def pulls_at(scores: Floats) -> Floats:
        return np.asarray(cost * signs * np.clip((1 + ROUNDING - signs * scores) / (2 * ROUNDING), 0, 1))

    def slope_along(length: float) -> float:
        return float(penalty * (weights + length * step) @ step - pulls_at(fitted + length * moves) @ moves)

    for number in range(MAX_NEWTON_STEPS):
        # At the start no bag is on the parabola. Counting them all makes the first step least squares.
        now = np.abs(1 - signs * fitted) < ROUNDING if number else ~curved
        hessian += (
            cost / (2 * ROUNDING) * (_scatter(features, now & ~curved) - _scatter(features, curved & ~now))
        )
        curved, pulls = now, pulls_at(fitted)
        step = np.linalg.solve(
            hessian, sum(pulls[rows] @ features[rows] for rows in slices(*features.shape)) - penalty * weights
        )
        moves = np.concatenate([features[rows] @ step for rows in slices(*features.shape)])
        if np.abs(moves).max() < SCORE_TOLERANCE or slope_along(0) >= 0:
            break
        length = brentq(slope_along, 0, 4) if slope_along(4) > 0 else 4
        weights, fitted = weights + length * step, fitted + length * moves
    return Plane(features, weights, fitted, pulls_at(fitted), curved * cost / (2 * ROUNDING), hessian)


def _scatter(features: Floats, chosen: Bools) -> Floats:
    rows, total = np.flatnonzero(chosen), np.zeros((features.shape[1],) * 2)
    for part in slices(len(rows), features.shape[1]):
        some = features[rows[part]].astype(np.float64)
        total += some.T @ some
    return total


def solve_on_basis(kernel: Floats, basis: Ints, positive: Bools, cost: float) -> tuple[Plane, Floats]:
    """Nyström's method, from each bag's kernels with the `basis` bags. Also gives those their weights."""
    values, axes = eigen(kernel[basis].astype(np.float64))
    kept = values > 1e-6 * values[-1]
    whitening = (axes[:, kept] / np.sqrt(values[kept])).astype(np.float32)
    features = np.concatenate([kernel[rows] @ whitening for rows in slices(*kernel.shape)], dtype=np.float32)
    plane = solve_plane(features, positive, cost)
    return plane, whitening @ plane.weights[:-1]
