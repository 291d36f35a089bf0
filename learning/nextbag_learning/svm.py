"""The one SVM solve that every model uses."""

from dataclasses import dataclass

import numpy as np
from sklearn.svm import _libsvm

from .arrays import Bools, Floats

TOLERANCE = 1e-6
"""At libsvm's default of 1e-3, rounding noise in the kernel is enough to change which bag is asked."""

MAX_ITERATIONS = 2_000_000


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
    costs = np.full(len(positive), costs, np.float64)
    gram = np.ascontiguousarray(gram, np.float64)
    # SVC calls this same function, after checks that take longer than the solve at 100 labels.
    _libsvm.set_verbosity_wrap(0)
    support, _, _, weights, bias, *_ = _libsvm.fit(
        gram,
        np.where(positive, 0.0, 1.0),
        kernel="precomputed",
        sample_weight=costs,
        tol=TOLERANCE,
        max_iter=MAX_ITERATIONS,
    )
    dense = np.zeros(len(positive))
    dense[support] = weights[0]
    return Svm(gram, positive, costs, dense, float(bias[0]))
