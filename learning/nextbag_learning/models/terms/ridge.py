"""Kernel ridge regression on labels of +1 and -1, in which each bag has a noise of its own."""

import numpy as np
from scipy.linalg import cho_solve, cholesky
from scipy.linalg.lapack import dtrtri
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from ...arrays import Floats, Ints, Sparse
from ...work import allow_interruption

CONSTANT = 1.0
"""Added to the kernel, where it stands for the bias."""

TOLERANCE = 1e-5


def solve_exactly(kernel: Floats, targets: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """Each bag's weight, and the Cholesky factor of the system."""
    allow_interruption()
    system = np.add(kernel, CONSTANT, dtype=np.float64)
    system[np.diag_indices_from(system)] += noise
    # The transpose is the same matrix, in the order that LAPACK takes without a copy.
    factor = cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)
    return cho_solve((factor, True), targets, check_finite=False), factor


def left_out_exactly(factor: Floats, targets: Floats, groups: Ints) -> Floats:
    """Each bag's value by the regression without its group: Rasmussen and Williams (2006), equation 5.12."""
    allow_interruption()
    root = dtrtri(factor, lower=True)[0]
    weights = root.T @ (root @ targets)
    errors = weights / np.einsum("ij,ij->j", root, root)
    for group in np.flatnonzero(np.bincount(groups) > 1):
        members = np.flatnonzero(groups == group)
        errors[members] = np.linalg.solve(root[:, members].T @ root[:, members], weights[members])
    return np.asarray(targets - errors)


def solve_by_gradients(vectors: Sparse, targets: Floats, noise: Floats) -> Floats:
    """The weights for the kernel of dot products, which is never formed."""

    def apply(weights: Floats) -> Floats:
        allow_interruption()
        direction = vectors.T @ weights.astype(np.float32)
        return np.asarray(vectors @ direction + CONSTANT * weights.sum() + noise * weights)

    shape = len(targets), len(targets)
    scaling = LinearOperator(shape, lambda residuals: residuals / (1 + noise), dtype=np.float64)
    weights, _ = cg(
        LinearOperator(shape, apply, dtype=np.float64), targets, rtol=TOLERANCE, maxiter=200, M=scaling
    )
    return np.asarray(weights)


def own_shares(vectors: Sparse, weights: Floats, groups: Ints) -> Floats:
    """The part of each bag's value that comes from the weights of its own group."""
    totals = csr_array((weights, (groups, np.arange(len(groups))))) @ vectors
    totals.sort_indices()
    owners = np.repeat(np.arange(len(groups)), np.diff(vectors.indptr))
    shares = vectors.data * totals[groups[owners], vectors.indices]
    return np.bincount(owners, shares, len(groups)).astype(np.float64)
