"""scikit-learn classifiers over lists of bags, each bag an (instances, features) array."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from .arrays import Floats
from .config import LearnerConfig
from .learner import Learner
from .models.calibration import MIN_LABELS_PER_SIDE
from .pool.bags import Bags, Pool


class BagClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Of two classes the greater, `classes_[1]`, is the positive one. More are each set against the rest."""

    model: ClassVar[str]

    def settings(self) -> dict[str, Any]:
        """The session settings that give the same model."""
        options = self.get_params()
        seed = options.pop("random_state")
        return {"model": self.model, "model_options": options, "smile": {"bags": 0}, "seed": seed}

    def fit(self, X: Iterable[ArrayLike], y: ArrayLike, unlabeled: Iterable[ArrayLike] = ()) -> Self:
        """`unlabeled` bags join the pool that scaling, and `Auto`, learn from."""
        pool, y = Pool(Bags.from_arrays(X)), column_or_1d(y)
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        if len(labels) != len(pool):
            raise ValueError(f"there are {len(pool)} bags but {len(labels)} labels")
        if len(classes) < 2:
            raise ValueError(f"bags of at least two classes are needed, but all are {classes[0]}")
        if others := list(unlabeled):
            pool.append(Bags.from_arrays(others))
        names = [str(name) for name in classes]
        config = LearnerConfig.from_settings(
            self.settings() | {"classes": names, "positive_class": names[1] if len(names) == 2 else None}
        )
        model = Learner(config, pool).fit({bag: (label,) for bag, label in enumerate(labels.tolist())})
        self.classes_, self.n_features_in_, self.predictor_ = classes, pool.width, model.predictor
        return self

    def decision_function(self, X: Iterable[ArrayLike]) -> Floats:
        """The positive class's score, or a column for each class if there are more than two."""
        table = self._class_scores(X)
        return table[:, 1] if len(self.classes_) == 2 else table

    def predict(self, X: Iterable[ArrayLike]) -> NDArray[Any]:
        top = self._class_scores(X).argmax(axis=1)
        predictions: NDArray[Any] = self.classes_[top]
        return predictions

    def predict_proba(self, X: Iterable[ArrayLike]) -> Floats:
        table = self._class_scores(X)
        probabilities = self.predictor_.probabilities(table)
        if probabilities is None:
            raise ValueError(
                f"probabilities need {MIN_LABELS_PER_SIDE} bags in a class and as many outside it"
            )
        return probabilities

    def _class_scores(self, X: Iterable[ArrayLike]) -> Floats:
        check_is_fitted(self)
        return self.predictor_.class_scores(X)


class NSK(BagClassifier):
    """An SVM with the normalized set kernel of Gärtner et al. (2002), on standardized features."""

    model = "nsk"

    def __init__(
        self, kernel: str = "linear", C: float = 1.0, gamma: float | None = None, random_state: int = 0
    ) -> None:
        self.kernel, self.C, self.gamma, self.random_state = kernel, C, gamma, random_state


class MILIC(BagClassifier):
    """Multiple-instance learning by instance consistency, of Wu et al. (2017)."""

    model = "milic"

    def __init__(
        self, K: int = 5, C: float = 1.0, gamma: float = 0.0625, l1_C: float = 32.0, random_state: int = 0
    ) -> None:
        self.K, self.C, self.gamma, self.l1_C, self.random_state = K, C, gamma, l1_C, random_state


class Auto(BagClassifier):
    """The default model of a session, with its shuffled bags. It gains from `unlabeled` bags."""

    model = "auto"

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"smile": {}}


class SMILe(BagClassifier):
    """Trains `estimator` with shuffled bags added, after Doran and Ray (2013)."""

    def __init__(
        self,
        estimator: BagClassifier,
        bags: int = 20,
        noise: float = 0.1,
        label_noise: float = 0.0,
        random_state: int = 0,
    ) -> None:
        self.estimator, self.random_state = estimator, random_state
        self.bags, self.noise, self.label_noise = bags, noise, label_noise

    def settings(self) -> dict[str, Any]:
        smile = {"bags": self.bags, "noise": self.noise, "label_noise": self.label_noise}
        return self.estimator.settings() | {"smile": smile, "seed": self.random_state}
