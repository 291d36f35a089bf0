"""Two-class tasks made from scikit-learn's digits, of kinds that the public data sets lack."""

import numpy as np
from sklearn.datasets import load_digits

from nextbag_learning import Bags
from nextbag_learning.simulation import Task


def _task(bags: list[np.ndarray], positive: np.ndarray) -> Task:
    return Task(Bags.from_arrays(bags), np.column_stack([~positive, positive]))


def digit_bags(seed: int, digit: int = 9, count: int = 300) -> Task:
    """Bags of 4 to 12 digits. A positive bag has exactly one of `digit`."""
    images, digits = load_digits(return_X_y=True)
    rng = np.random.default_rng(seed)
    positive, bags = rng.random(count) < 0.4, []
    for has_witness in positive:
        rows = rng.choice(np.flatnonzero(digits != digit), rng.integers(4, 13))
        if has_witness:
            rows[rng.integers(len(rows))] = rng.choice(np.flatnonzero(digits == digit))
        bags.append(images[rows])
    return _task(bags, positive)


def digit_slides(seed: int, digit: int = 4, count: int = 120, size: int = 800, width: int = 384) -> Task:
    """Few large bags of wide embeddings, in which 0.5% to 3% of a positive bag's instances are `digit`.

    Each bag has its own mix of the other digits and its own offset, as a slide has its tissues and its stain.
    Noisy images go through a random two-layer network.
    """
    images, digits = load_digits(return_X_y=True)
    images = (images - images.mean(axis=0)) / 6
    rng = np.random.default_rng(seed)
    first, second = rng.normal(size=(64, 256)) / 8, rng.normal(size=(256, width)) / 16
    positive, bags = rng.random(count) < 0.45, []
    for has_witness in positive:
        chances = rng.dirichlet(np.ones(10))[digits] * (digits != digit)
        rows = rng.choice(len(images), size, p=chances / chances.sum())
        witnesses = has_witness * int(size * rng.uniform(0.005, 0.03))
        rows[:witnesses] = rng.choice(np.flatnonzero(digits == digit), witnesses)
        noisy = images[rng.permutation(rows)] + 0.2 * (rng.normal(size=(size, 64)) + rng.normal(size=64))
        bags.append(np.maximum(np.maximum(noisy @ first, 0) @ second, 0))
    return _task(bags, positive)
