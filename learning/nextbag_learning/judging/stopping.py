"""Has the model stopped changing its mind?

After Bloodgood and Vijay-Shanker, "A Method for Stopping Active Learning Based on Stabilizing Predictions
and the Need for User-Adjustable Stopping" (2009).
"""

from collections.abc import Sequence

import numpy as np

from ..arrays import Bools

STABLE_THRESHOLD = 0.9
"""The recommended threshold; docs/stopping-figures.md shows what it saves and gives up."""

STABLE_CHECKPOINTS = 3
"""How many checkpoints in a row must reach the threshold."""

MIN_PREDICTED_BAGS = 5
"""A class counts once this many bags are predicted in it and this many out of it."""

MIN_STEP_LABELS = 10


def checkpoints(n_labels: int) -> list[int]:
    """The label counts, up to `n_labels`, at which stability is taken.

    They are about a tenth apart: after thousands of labels, ten more could not move any model.
    """
    counts = []
    count = MIN_STEP_LABELS
    while count <= n_labels:
        counts.append(count)
        count += MIN_STEP_LABELS * max(1, count // (10 * MIN_STEP_LABELS))
    return counts


def stability(before: Bools, after: Bools) -> float | None:
    """Cohen's kappa between two (bags, classes) predictions, averaged over classes: 1 is no change.

    Kappa discounts agreement by chance, so with rare positives it is the overlap of the predicted positives.
    None when both models give nearly every bag the same answer, where agreeing would show nothing.
    """
    bags = len(before)
    yes_before, yes_after = before.sum(axis=0, dtype=float), after.sum(axis=0, dtype=float)
    no_before, no_after = bags - yes_before, bags - yes_after
    minority = np.maximum(np.minimum(yes_before, no_before), np.minimum(yes_after, no_after))
    counted = minority >= MIN_PREDICTED_BAGS
    if not counted.any():
        return None
    changed = (before != after).sum(axis=0)[counted]
    changed_by_chance = (yes_before * no_after + no_before * yes_after)[counted] / bags
    return float(np.mean(1 - changed / changed_by_chance))


def is_stable(values: Sequence[float | None], threshold: float) -> bool:
    """Whether the latest stability values, one for each checkpoint, all reach the threshold."""
    latest = values[-STABLE_CHECKPOINTS:]
    return sum(value is not None and value >= threshold for value in latest) == STABLE_CHECKPOINTS
