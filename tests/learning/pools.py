"""Small seeded pools with known structure."""

import numpy as np
from scipy.sparse import csr_array

from nextbag_learning import MODELS, Bags, Learner, LearnerConfig, Pool
from nextbag_learning.pool.bags import NARROW

VARIANTS = {name: {"model": name} for name in MODELS} | {
    "nsk-rbf": {"model": "nsk", "model_options": {"kernel": "rbf"}}
}
SPARSE_VARIANTS = {f"{name}-sparse": each | {"sparse": True} for name, each in VARIANTS.items()}
"""`sparse` is no setting: it tells `bags_for` how to hold the instances."""
SPARSE_VARIANTS["nsk-rbf-sparse"]["model_options"] = {
    "kernel": "rbf",
    "C": 30,
}  # at 1 it underfits
VARIANTS["auto-detector"] = {"model": "auto"}  # see conftest.py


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


def as_sparse(array):
    """Far-out values get columns of their own, as a telling word has."""
    array = np.asarray(array, np.float32)
    unused = np.zeros((len(array), NARROW), np.float32)
    return csr_array(np.hstack([array * (np.abs(array) < 4), array * (np.abs(array) >= 4), unused]))


def bags_for(arrays, settings):
    return Bags.from_arrays(map(as_sparse, arrays) if (settings or {}).get("sparse") else arrays)


def learner_for(arrays, settings=None, **arguments):
    return Learner(LearnerConfig.from_settings(settings or {}), Pool(bags_for(arrays, settings)), **arguments)
