"""Learners from the SMILe paper that the product does not offer, built from the parts of its linear `nsk`."""

from dataclasses import dataclass

import numpy as np

from nextbag_learning import Bags, Selection, ShuffleOptions
from nextbag_learning.models.svm import solve_svm
from nextbag_learning.pool.geometry import Transform
from nextbag_learning.simulation import Labels, Task


def standard_means(transform: Transform, bags: Bags) -> np.ndarray:
    return transform(bags.mean_of(bags.instances)).astype(np.float64)


@dataclass(frozen=True)
class LinearModel:
    transform: Transform
    weights: np.ndarray
    bias: float
    margins: np.ndarray  # infinite for labeled bags

    def select(self, n: int) -> Selection:
        return Selection(np.argsort(self.margins, kind="stable")[:n].tolist(), "margin")

    def class_scores(self, bags: Bags) -> np.ndarray:
        return np.outer(standard_means(self.transform, bags) @ self.weights + self.bias, [-1, 1])


class KeptShuffles:
    """One campaign that shuffles the first labels it is given and keeps those bags, as the paper does.

    With `accumulate`, each later positive answer adds as many again, as the paper suggests.
    """

    def __init__(self, bags: Bags, smile: ShuffleOptions, accumulate: bool, seed: int) -> None:
        self.bags, self.smile, self.accumulate = bags, smile, accumulate
        self.rng = np.random.default_rng(seed)
        self.transform = Transform.standardizing(bags.instances)
        self.means = standard_means(self.transform, bags)
        self.shuffles: dict[int, tuple[np.ndarray, np.ndarray]] = {}  # by the number of positive labels

    def fit(self, labels: Labels, groups: object = None) -> LinearModel:
        labeled = sorted(labels)
        positive = np.array([labels[bag] == (1,) for bag in labeled])
        if not self.shuffles or (self.accumulate and positive.sum() not in self.shuffles):
            sources = self.transform.bags(self.bags.take(labeled))
            shuffled = self.smile.shuffle(sources.sizes, positive, self.rng)
            self.shuffles[positive.sum()] = shuffled.mean_of(sources.instances), shuffled.positive
        parts = [(self.means[labeled], positive), *self.shuffles.values()]
        means, positive = map(np.concatenate, zip(*parts, strict=True))
        svm = solve_svm(means @ means.T, positive, 1.0)
        weights = svm.weights @ means
        margins = np.abs(self.means @ weights + svm.bias)
        margins[labeled] = np.inf
        return LinearModel(self.transform, weights, svm.bias, margins)


def bagged_scores(task: Task, train: np.ndarray, classifiers: int, seed: int) -> np.ndarray:
    """(classifiers, bags): the scores of SVMs that are each fitted on a bootstrap sample of `train`."""
    means = standard_means(Transform.standardizing(task.bags.instances), task.bags)
    gram = means @ means.T
    rng = np.random.default_rng(seed)
    scores = []
    for _ in range(classifiers):
        # A bag that is drawn twice is one bag at twice the cost.
        drawn, times = np.unique(rng.choice(train, len(train)), return_counts=True)
        svm = solve_svm(gram[np.ix_(drawn, drawn)], task.truth[drawn, 1], times)
        scores.append(svm.weights @ gram[drawn] + svm.bias)
    return np.array(scores)
