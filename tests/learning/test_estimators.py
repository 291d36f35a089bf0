import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

import nextbag_learning
from nextbag_learning import MILIC, MODELS, NSK, SMILe
from nextbag_learning.estimators import BagClassifier
from tests.learning.pools import labels_for, learner_for, planted

ARRAYS, TRUTH = planted(60)
PLAIN = {kind.model: kind for kind in BagClassifier.__subclasses__() if kind is not SMILe}
ESTIMATORS = [*(kind() for kind in PLAIN.values()), NSK("rbf", C=10), SMILe(NSK()), SMILe(MILIC(K=2), bags=5)]


@pytest.mark.parametrize("name", MODELS)
def test_every_model_has_an_estimator_with_its_defaults(name):
    assert PLAIN[name]().settings()["model_options"] == vars(MODELS[name].Options())
    assert PLAIN[name].__name__ in nextbag_learning.__all__


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_an_estimator_is_the_model_of_a_session(estimator):
    fitted = clone(estimator).fit(ARRAYS[:30], np.array(["no", "yes"])[TRUTH[:30]], unlabeled=ARRAYS[30:])
    model = learner_for(ARRAYS, estimator.settings()).fit(labels_for(TRUTH, range(30)))
    np.testing.assert_allclose(fitted.decision_function(ARRAYS), model.scores(), atol=1e-3)
    assert list(fitted.predict(ARRAYS) == "yes") == list(model.scores() > 0)
    np.testing.assert_allclose(fitted.predict_proba(ARRAYS).sum(axis=1), 1)
    assert cross_val_score(estimator, ARRAYS, 2 * TRUTH - 1, cv=3, scoring="roc_auc").mean() > 0.9


def test_grid_search_reaches_the_wrapped_estimator():
    arrays, truth = planted(60, classes=3)
    search = GridSearchCV(SMILe(NSK()), {"estimator__C": [0.1, 1.0], "bags": [0, 5]}, cv=2).fit(arrays, truth)
    assert search.best_score_ > 0.7
    assert search.decision_function(arrays).shape == search.predict_proba(arrays).shape == (60, 3)


@pytest.mark.parametrize(
    ("bags", "labels", "message"),
    [
        ([[[1]], [[2]]], [0], "2 bags but 1 labels"),
        ([[[1]], [[2]]], [1, 1], "at least two classes"),
        ([[[1]], [[2, 3]]], [0, 1], "bag 1 has 2 features"),
        ([[[1]], [[2], [2, 3]]], [0, 1], "bag 1 has instances of different lengths"),
        ([[[1]], []], [0, 1], "bag 1 must be a non-empty"),
        ([[["1"]], [[2]]], [0, 1], "bag 0 must hold numbers"),
        ([[[1]], [[np.nan]]], [0, 1], "bag 1 holds NaN"),
        ([[[1]], [[1e300]]], [0, 1], "too large"),
    ],
)
def test_bad_input_is_named(bags, labels, message):
    with pytest.raises(ValueError, match=message):
        NSK().fit(bags, labels)


def test_misuse_is_named():
    with pytest.raises(NotFittedError):
        NSK().predict(ARRAYS)
    fitted = NSK().fit(ARRAYS[:2], TRUTH[:2])
    with pytest.raises(ValueError, match="the model takes 6"):
        fitted.predict([np.ones((2, 5))])
    with pytest.raises(ValueError, match="probabilities need 3 bags"):
        fitted.predict_proba(ARRAYS)
