"""What users would run otherwise, in process and with every core. Rounds are in milliseconds."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd
from asreview import ActiveLearningCycle
from asreview.models.models import get_ai_config
from sawmil.kernels import Linear
from sawmil.nsk import NSK
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import UncertaintySampling
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from benchmarks.speed.harness import milliseconds
from benchmarks.speed.pools import DigitPool, Pool

logging.disable(logging.WARNING)  # sawmil warns on every fit of a linear kernel

PROTOTYPES = 250  # five from each of 50 positive bags


def _labeled(truth: np.ndarray, labels: int = 100) -> np.ndarray:
    positives = np.flatnonzero(truth)[: labels // 2]
    return np.r_[positives, np.flatnonzero(~truth)[: labels - len(positives)]]


def sawmil_nsk(pool: Pool) -> float:
    """Refits its linear NSK and scores the pool."""
    bags, labeled = list(pool.matrices()), _labeled(pool.truth)
    everything = np.concatenate(bags)
    mean, spread = everything.mean(axis=0), everything.std(axis=0)
    bags = [(bag - mean) / spread for bag in bags]

    def query():
        model = NSK(C=1.0, kernel=Linear(), solver="osqp", normalizer="average", scale_C=False)
        model.fit([bags[bag] for bag in labeled], pool.truth[labeled].astype(float))
        return np.abs(model.decision_function(bags)).argmin()

    return milliseconds(query, 5)


def activeml_margin(pool: DigitPool) -> float:
    """scikit-activeml's margin query with logistic regression, on ready bag means."""
    means, labeled = pool.array.mean(axis=1), _labeled(pool.truth)
    labels = np.full(pool.bags, np.nan)
    labels[labeled] = pool.truth[labeled]
    strategy = UncertaintySampling(method="margin_sampling", random_state=0)
    classifier = SklearnClassifier(LogisticRegression(), classes=[0, 1])
    return milliseconds(lambda: strategy.query(means, labels, classifier), 10)


def milic_afresh(pool: DigitPool) -> float:
    """Maps every bag onto the prototypes in blocked float32 NumPy, then fits and scores the SVM."""
    blocks, labeled = np.array_split(pool.array, pool.bags // 30), _labeled(pool.truth)
    prototypes = blocks[0].reshape(-1, pool.features)[:PROTOTYPES]
    sharpness = 2 / prototypes.var(axis=0).sum()

    def similarities(block):
        rows = block.reshape(-1, pool.features)
        distances = rows @ (-2 * prototypes.T)
        distances += np.einsum("ij,ij->i", rows, rows)[:, None]
        nearest = distances.reshape(len(block), -1, PROTOTYPES).min(axis=1) + (prototypes**2).sum(axis=1)
        return np.exp(-sharpness * nearest)

    def query():
        mapped = np.concatenate([similarities(block) for block in blocks])
        svm = SVC(gamma=2**-4).fit(mapped[labeled], pool.truth[labeled])
        support = svm.support_vectors_.astype(np.float32)
        distances = (mapped**2).sum(axis=1)[:, None] - 2 * mapped @ support.T + (support**2).sum(axis=1)
        return np.abs(np.exp(-(2**-4) * distances) @ svm.dual_coef_[0] + svm.intercept_).argmin()

    return milliseconds(query, 2)


class AsReview:
    """Its default model. Making one reads the file, describes the records and ranks them from two labels."""

    def __init__(self, path: Path, truth: np.ndarray):
        self._cycle, self._truth = ActiveLearningCycle.from_meta(get_ai_config()["value"]), truth
        self._features = self._cycle.transform(pd.read_csv(path))
        self._fit_and_rank(_labeled(truth, 2))

    def _fit_and_rank(self, labeled: np.ndarray) -> None:
        self._cycle.fit(self._features[labeled], self._truth[labeled].astype(int))
        self._cycle.rank(self._features)

    def mean_round(self, labels: int) -> float:
        labeled = _labeled(self._truth, labels)
        return milliseconds(lambda: self._fit_and_rank(labeled), 10)
