"""Has the model stopped changing its mind?

After Bloodgood and Vijay-Shanker, "A Method for Stopping Active Learning Based on Stabilizing Predictions
and the Need for User-Adjustable Stopping" (2009).
"""

from collections.abc import Sequence

import numpy as np

from ..arrays import Bools, Ints

STABLE_THRESHOLD = 0.9
"""The recommended threshold; docs/measurements/stopping.md shows what it saves and gives up."""

STABLE_CHECKPOINTS = 3
"""How many checkpoints in a row must reach the threshold."""

MIN_PREDICTED_BAGS = 5
"""A class counts once this many bags are predicted in it and this many out of it."""

LONG_SEARCH_LABELS = 100
"""After this many labels a class counts with fewer bags too: it is rare, and not merely still unknown."""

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


def stability(before: Bools, after: Bools, labeled: Bools | None = None) -> float | None:
    """How well two (bags, classes) predictions agree, averaged over classes: 1 is no change.

    It is Cohen's kappa on the bags that are not `labeled`. That discounts agreement by chance, so with rare
    positives it is the overlap of the predicted positives. When the positives are all found, or very rare,
    too few remain for that. Then each bag that changed, labeled or not, takes a fifth off, so a search
    that still turns up surprises is not stable. None while the models tell next to no bags apart.
    """
    labeled = np.zeros(len(before), bool) if labeled is None else labeled
    earlier, later = before[~labeled], after[~labeled]
    if (counted := _minority(earlier, later) >= MIN_PREDICTED_BAGS).any():
        earlier, later = earlier[:, counted], later[:, counted]
        bags, yes_before, yes_after = len(earlier), earlier.sum(axis=0), later.sum(axis=0)
        changed_by_chance = (yes_before * (bags - yes_after) + (bags - yes_before) * yes_after) / bags
        return float(np.mean(1 - (earlier != later).sum(axis=0) / changed_by_chance))
    enough = 1 if labeled.sum() >= LONG_SEARCH_LABELS else MIN_PREDICTED_BAGS
    if (counted := _minority(before, after) >= enough).any():
        changed = (before != after)[:, counted].any(axis=1).sum()
        return max(0.0, float(1 - changed / MIN_PREDICTED_BAGS))
    return None


def _minority(before: Bools, after: Bools) -> Ints:
    """For each class, the bags on its smaller side, by the model that puts more there."""
    yes = np.array([before.sum(axis=0), after.sum(axis=0)])
    return np.asarray(np.minimum(yes, len(before) - yes).max(axis=0))


def is_stable(values: Sequence[float | None], threshold: float) -> bool:
    """Whether the latest stability values, one for each checkpoint, all reach the threshold."""
    latest = values[-STABLE_CHECKPOINTS:]
    return sum(value is not None and value >= threshold for value in latest) == STABLE_CHECKPOINTS
