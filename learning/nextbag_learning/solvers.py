"""The numerical routines that training borrows. Each is one long step, so work may be interrupted before it.

scikit-learn is imported on first use, since a saved model scores without it. Its estimators check their input
for four times as long as a solve at 100 labels takes, so on the versions that the tests have compared, the
private functions behind them are called directly.
"""

import threading
from functools import cache

import numpy as np
import scipy.linalg

from .arrays import Bools, Floats
from .work import allow_interruption

COMPARED_VERSIONS = ("1.9.",)

SVM_TOLERANCE = 1e-6
"""At libsvm's default of 1e-3, rounding noise in the kernel is enough to change which bag is asked."""

L1_TOLERANCE = 1e-5
"""At LIBLINEAR's default of 0.01, the solver stops with four times the prototypes of the true solution."""

L1_ITERATIONS = 100
L1_LOGISTIC_SOLVER = 6

_liblinear_turn = threading.Lock()  # it draws from one random generator for the whole process


@cache
def load_solvers() -> str:
    """Imports scikit-learn, which would hold up the first fit for a second, and gives its version."""
    import sklearn.svm

    return str(sklearn.__version__)


def libsvm(gram: Floats, positive: Bools, costs: Floats, iterations: int) -> tuple[Floats, float, bool]:
    """An SVM's signed weight for each row, its bias, and whether it converged."""
    allow_interruption()
    gram, weights = np.ascontiguousarray(gram, np.float64), np.zeros(len(positive))
    if not load_solvers().startswith(COMPARED_VERSIONS):
        from sklearn.svm import SVC

        svm = SVC(kernel="precomputed", tol=SVM_TOLERANCE, max_iter=iterations).fit(gram, positive, costs)
        weights[svm.support_] = svm.dual_coef_[0]
        return weights, float(svm.intercept_[0]), not svm.fit_status_

    from sklearn.svm import _libsvm

    _libsvm.set_verbosity_wrap(0)
    support, _, _, signed, bias, _, _, unfinished, _ = _libsvm.fit(
        gram,
        np.where(positive, 0.0, 1.0),
        kernel="precomputed",
        sample_weight=costs,
        tol=SVM_TOLERANCE,
        max_iter=iterations,
    )
    weights[support] = signed[0]
    return weights, float(bias[0]), not unfinished


def l1_logistic(features: Floats, positive: Bools, cost: float) -> Floats:
    """Each column's weight in a logistic regression with an L1 penalty."""
    allow_interruption()
    features = np.ascontiguousarray(features, np.float64)
    with _liblinear_turn:
        if not load_solvers().startswith(COMPARED_VERSIONS):
            from sklearn.linear_model import LogisticRegression

            regression = LogisticRegression(
                C=cost,
                l1_ratio=1,
                solver="liblinear",
                tol=L1_TOLERANCE,
                max_iter=L1_ITERATIONS,
                random_state=0,
            )
            return np.asarray(regression.fit(features, positive).coef_[0])

        from sklearn.svm import _liblinear

        _liblinear.set_verbosity_wrap(0)
        weights, _ = _liblinear.train_wrap(
            X=features,
            Y=positive.astype(np.float64),
            is_sparse=False,
            solver_type=L1_LOGISTIC_SOLVER,
            eps=L1_TOLERANCE,
            bias=1.0,
            C=cost,
            class_weight=np.ones(2),
            max_iter=L1_ITERATIONS,
            random_seed=0,
            epsilon=0.0,
            sample_weight=np.ones(len(positive)),
        )
    return np.asarray(weights[0, :-1])


def principal_axes(rows: Floats, count: int) -> tuple[Floats, Floats]:
    """The leading singular values, and their axes as rows."""
    from sklearn.utils.extmath import randomized_svd

    allow_interruption()
    _, singular, axes = randomized_svd(rows, count, n_iter=2, random_state=0)
    return singular, axes


def eigen(symmetric: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues, smallest first, and their axes as columns."""
    allow_interruption()
    return np.linalg.eigh(symmetric)


def factorize(matrix: Floats) -> tuple[Floats, Floats]:
    """For `scipy.linalg.lu_solve`."""
    allow_interruption()
    factors, pivots = scipy.linalg.lu_factor(matrix)
    return factors, pivots
