"""What users would run otherwise, in process, with the features ready and every core. In milliseconds."""

import logging

import numpy as np
from sawmil.kernels import Linear
from sawmil.nsk import NSK
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import UncertaintySampling
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from benchmarks.speed.harness import seconds
from benchmarks.speed.pools import DigitPool, Pool

logging.disable(logging.WARNING)  # sawmil warns on every fit of a linear kernel

LABELS = 100
PROTOTYPES = 250  # five from each of 50 positive bags


def _labeled(pool: Pool) -> np.ndarray:
    return np.r_[np.flatnonzero(pool.truth)[: LABELS // 2], np.flatnonzero(~pool.truth)[: LABELS // 2]]


def sawmil_nsk(pool: Pool) -> float:
    """Refits its linear NSK and scores the pool."""
    bags, labeled = list(pool.matrices()), _labeled(pool)
    everything = np.concatenate(bags)
    mean, spread = everything.mean(axis=0), everything.std(axis=0)
    bags = [(bag - mean) / spread for bag in bags]

    def query():
        model = NSK(C=1.0, kernel=Linear(), solver="osqp", normalizer="average", scale_C=False)
        model.fit([bags[bag] for bag in labeled], pool.truth[labeled].astype(float))
        return np.abs(model.decision_function(bags)).argmin()

    return 1000 * seconds(query, 7)


def activeml_margin(pool: DigitPool) -> float:
    """scikit-activeml's margin query with logistic regression, on ready bag means."""
    means, labeled = np.concatenate([block.mean(axis=1) for block in pool.blocks()]), _labeled(pool)
    labels = np.full(pool.bags, np.nan)
    labels[labeled] = pool.truth[labeled]
    strategy = UncertaintySampling(method="margin_sampling", random_state=0)
    classifier = SklearnClassifier(LogisticRegression(), classes=[0, 1])
    return 1000 * seconds(lambda: strategy.query(means, labels, classifier), 7)


def milic_afresh(pool: DigitPool) -> float:
    """Maps every bag onto the prototypes in blocked float32 NumPy, then fits and scores the SVM."""
    blocks, labeled = [part for block in pool.blocks() for part in np.array_split(block, 64)], _labeled(pool)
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

    return 1000 * seconds(query, 3)
