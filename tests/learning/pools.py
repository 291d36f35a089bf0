"""Small seeded pools with known structure."""

import numpy as np

from nextbag_learning import MODELS, Bags, Learner, LearnerConfig, Pool

VARIANTS = {name: {"model": name} for name in MODELS} | {
    "nsk-rbf": {"model": "nsk", "model_options": {"kernel": "rbf"}}
}


def planted(count=120, classes=2, width=6, sizes=(2, 7), seed=0):
    """Bags of noise in which class c > 0 has instances far out along feature c. Classes take turns."""
    rng = np.random.default_rng(seed)
    truth = np.arange(count) % classes
    arrays = [rng.normal(size=(rng.integers(*sizes), width)).astype(np.float32) for _ in truth]
    for array, label in zip(arrays, truth, strict=True):
        if label:
            array[0] /= 3
            array[0, label] += 7
    return arrays, truth


def labels_for(truth, indices):
    return {int(index): (int(truth[index]),) for index in indices}


def learner_for(arrays, settings=None, **arguments):
    return Learner(LearnerConfig.from_settings(settings or {}), Pool(Bags.from_arrays(arrays)), **arguments)
