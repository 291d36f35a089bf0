"""What a user would run in place of `auto`. Each queries by smallest margin."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from benchmarks.protocols import NO_SMILE, binary_config
from nextbag_learning import Bags, Selection
from nextbag_learning.models.auto.summaries import extents_of
from nextbag_learning.pool.geometry import Transform, rbf
from nextbag_learning.simulation import product


@dataclass
class Baseline:
    """A fitted two-class model, as a simulation uses it."""

    pool_scores: np.ndarray
    labeled: list[int]
    score: Callable[[Bags], np.ndarray]

    def select(self, n):
        margins = np.abs(self.pool_scores)
        margins[self.labeled] = np.inf
        return Selection(np.argsort(margins, kind="stable")[:n].tolist(), "margin")

    def class_scores(self, bags):
        return np.outer(self.score(bags), [-1, 1])


def pooled_logistic(pool: Bags, seed: int):
    """Logistic regression on each bag's standardized mean, maximum and minimum."""
    extents = extents_of(pool)
    standardize = Transform.standardizing(extents)
    features = standardize(extents).astype(np.float64)

    def fit(labels, groups=None):
        labeled = sorted(labels)
        model = LogisticRegression(solver="liblinear", intercept_scaling=10)
        model.fit(features[labeled], [labels[bag][0] for bag in labeled])
        return Baseline(
            model.decision_function(features),
            labeled,
            lambda bags: model.decision_function(standardize(extents_of(bags))),
        )

    return fit


def unit_rbf_nsk(pool: Bags, seed: int):
    """The exact RBF set kernel on standardized features, with each bag scaled to norm 1, and C = 10."""
    standardize = Transform.standardizing(pool.instances)
    gamma = 1 / np.count_nonzero(standardize.scale)
    points = standardize.bags(pool)

    def columns_for(bags):
        """A function from a pool bag to its kernel with each of these bags."""
        bags = standardize.bags(bags)
        norms = np.sqrt([rbf(bag, bag, gamma).mean() for bag in bags])

        @cache
        def column(index):
            bag = points[index]
            means = bags.mean_of(rbf(bags.instances, bag, gamma).mean(axis=1))
            return means / norms / np.sqrt(rbf(bag, bag, gamma).mean())

        return column

    columns = cache(columns_for)

    def fit(labels, groups=None):
        labeled = sorted(labels)

        def kernel(bags):
            return np.column_stack([columns(bags)(index) for index in labeled])

        to_pool = kernel(pool)
        model = SVC(C=10, kernel="precomputed").fit(to_pool[labeled], [labels[bag][0] for bag in labeled])
        return Baseline(
            model.decision_function(to_pool), labeled, lambda bags: model.decision_function(kernel(bags))
        )

    return fit


BASELINES = {
    "Linear NSK + SMILe": product(binary_config({"model": "nsk"})),
    "RBF NSK": unit_rbf_nsk,
    "MILIC": product(binary_config({"model": "milic", "smile": NO_SMILE})),
    "Pooled logistic regression": pooled_logistic,
}
