"""Evaluation protocols that more than one benchmark runs."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from benchmarks.public_data import binary_tasks
from nextbag_learning import LearnerConfig, Model
from nextbag_learning.judging.validation import auc
from nextbag_learning.simulation import Task, product, random_examples

NO_SMILE = {"bags": 0}


def binary_config(settings: Mapping[str, Any]) -> LearnerConfig:
    """A two-class session with these settings and otherwise the defaults."""
    classes = {"classes": ["negative", "positive"], "positive_class": "positive"}
    return LearnerConfig.from_settings({**classes, **settings})


def random_label_models(
    task: Task, settings: Mapping[str, Any], bags_per_class: int, repetitions: int, seed: int = 0
) -> Iterator[tuple[np.ndarray, np.ndarray, Model]]:
    """For each class against the rest, `repetitions` times: a model of random positive and negative bags.

    Yields which bags are positive, which are unlabeled, and the model. The whole data set is the pool. The
    labeled bags depend on the seed and not on the settings, so results can be compared in pairs.
    """
    fit = product(binary_config(settings))(task.bags, seed)
    for index, binary in enumerate(binary_tasks(task)):
        for repetition in range(repetitions):
            rng = np.random.default_rng([seed, index, repetition])
            labeled = random_examples(binary, bags_per_class, rng)
            unlabeled = np.ones(len(task.bags), bool)
            unlabeled[labeled] = False
            yield binary.truth[:, 1], unlabeled, fit(binary.labels(labeled), None)


def retrieval_aucs(
    task: Task, settings: Mapping[str, Any], bags_per_class: int, repetitions: int, seed: int = 0
) -> np.ndarray:
    """MILIC's retrieval protocol: the AUC of ranking the unlabeled bags, as a (classes, repetitions) table.

    Its Table 1 is SIVAL with 8 bags per class and 30 repetitions; its Table 3 is Corel with 4 and 50.
    """
    aucs = [
        auc(model.scores()[unlabeled], positive[unlabeled])
        for positive, unlabeled, model in random_label_models(
            task, settings, bags_per_class, repetitions, seed
        )
    ]
    return np.reshape(aucs, (-1, repetitions))
