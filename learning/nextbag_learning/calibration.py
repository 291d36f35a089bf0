"""From scores to probabilities."""

import numpy as np

from .arrays import Floats, Ints
from .svm import Svm

MIN_LABELS_PER_SIDE = 3


def fit_sigmoid(svm: Svm, groups: Ints) -> Floats:
    return np.array([2.0, 0.0])
