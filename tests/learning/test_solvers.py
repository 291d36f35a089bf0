"""The direct calls into scikit-learn against its public estimators."""

import numpy as np
import pytest

from nextbag_learning import solvers

FEATURES = np.random.default_rng(0).normal(size=(60, 30))
POSITIVE = FEATURES[:, 0] + FEATURES[:, 1] > 0.5


def solutions():
    weights, bias, converged = solvers.libsvm(
        FEATURES @ FEATURES.T, POSITIVE, np.linspace(0.01, 1, 60), 10**6
    )
    return np.array([*weights, bias, converged, *solvers.l1_logistic(FEATURES, POSITIVE, 1.0)])


def test_the_private_solvers_give_what_the_public_estimators_do(monkeypatch):
    """Once this passes on a new version of scikit-learn, add it to `COMPARED_VERSIONS`."""
    monkeypatch.setattr(solvers, "COMPARED_VERSIONS", ("",))
    private = solutions()
    monkeypatch.setattr(solvers, "COMPARED_VERSIONS", ())
    assert private == pytest.approx(solutions(), abs=1e-3)
