"""An honest estimate of quality, from a random sample of the pool that is kept out of training."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace

import numpy as np
from scipy.optimize import brentq
from scipy.stats import rankdata

from ..arrays import Bools, Floats, Ints

MIN_PER_CLASS = 5
"""Positives, and negatives, that an estimate needs. Bags of one group count once."""

EVEN_SHARE = 0.5
"""The share of the sample that ignores the scores. It caps a weight at about twice a plain sample's."""

REPLICATES = 2000
TAIL = 0.025
BLOCK_VALUES = 500_000  # replicates times bags held at once


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Quality:
    """How good a model is for one class. `precision` is None when no audit bag is predicted positive."""

    auc: Estimate
    precision: Estimate | None
    recall: Estimate

    def widened_to(self, others: Iterable["Quality"]) -> "Quality":
        """The same values, with intervals that take in the others'."""
        widened: dict[str, Estimate] = {}
        for other in others:
            for name, theirs in asdict(other).items():
                if theirs and (own := widened.get(name, getattr(self, name))):
                    widened[name] = Estimate(
                        own.value, min(own.low, theirs["low"]), max(own.high, theirs["high"])
                    )
        return replace(self, **widened)


def draw_audit(scores: Floats, groups: Ints, eligible: Bools, size: int, seed: int) -> dict[int, float]:
    """Draw about `size` eligible bags, in whole groups, favouring high scores so that rare positives turn up.

    Maps each bag to its weight, the number of eligible bags that it stands for. The groups come in a random
    order, so the part of an audit that has been answered is a valid sample too.
    """
    bags = np.flatnonzero(eligible)
    if size <= 0 or not len(bags):
        return {}
    rng = np.random.default_rng(seed)
    _, group_of, group_sizes = np.unique(groups[bags], return_inverse=True, return_counts=True)
    emphasis = np.bincount(group_of, _emphasis(scores[bags], size)) / group_sizes
    chances = _chances(emphasis, group_sizes, size)

    # Systematic sampling along the scores keeps each group's chance, and steadies the sample's size and mix.
    order = np.lexsort((rng.random(len(chances)), emphasis))
    marks = np.floor(rng.random() + np.cumsum(chances[order]))
    drawn = order[np.diff(marks, prepend=0) > 0]

    turns = rng.permutation(len(chances))[group_of]
    sample = np.flatnonzero(np.isin(group_of, drawn))
    sample = sample[np.argsort(turns[sample], kind="stable")]
    return dict(zip(bags[sample].tolist(), (1 / chances[group_of[sample]]).tolist(), strict=True))


def _emphasis(scores: Floats, size: int) -> Floats:
    """Each bag's relative chance. It goes by rank, as scores have no scale and the prevalence is unknown."""
    by_rank = 1 / (rankdata(-scores) + size / 4)
    return np.asarray(EVEN_SHARE + (1 - EVEN_SHARE) * by_rank / by_rank.mean())


def _chances(emphasis: Floats, group_sizes: Ints, size: int) -> Floats:
    """Chances in proportion to `emphasis`, none above 1, that draw `size` bags and at least one group."""
    if size >= group_sizes.sum():
        return np.ones(len(emphasis))
    scale = brentq(lambda scale: np.minimum(scale * emphasis, 1) @ group_sizes - size, 0, 1 / EVEN_SHARE)
    return np.asarray(np.minimum(max(scale, 1 / emphasis.sum()) * emphasis, 1))


def estimate_quality(
    truth: Bools, scores: Floats, predicted: Bools, weights: Floats, groups: Ints, seed: int
) -> Quality | None:
    """Judge a model on the answered audit bags. None with fewer than MIN_PER_CLASS of either class.

    The intervals come from a Bayesian bootstrap over groups. A bootstrap alone cannot doubt a sample in which
    the model made no mistake, so each bound also allows for one unseen group that goes against it. For a
    plain random sample, precision and recall then get the exact Clopper-Pearson interval.
    """
    distinct, group_of = np.unique(groups, return_inverse=True)
    positives, negatives = np.bincount(group_of[truth]), np.bincount(group_of[~truth])
    if min(np.count_nonzero(positives), np.count_nonzero(negatives)) < MIN_PER_CLASS:
        return None

    rng = np.random.default_rng(seed)
    totals = _Totals(truth, scores, predicted)
    block = min(REPLICATES, max(1, BLOCK_VALUES // len(truth)))
    replicates = [
        totals(weights * rng.standard_exponential((block, len(distinct)))[:, group_of])
        for _ in range(0, REPLICATES, block)
    ]
    # Entry 0 of each total is the sample's own; the rest are its replicates.
    found, missed, false_alarms, right_pairs, wrong_pairs = np.hstack([totals(weights[None]), *replicates])

    def unseen(bags_by_group: Ints, among: Bools) -> Floats:
        """The weight of one more group of typical size, whose bags are as heavy as any `among` these."""
        heaviest = weights[among].max() if among.any() else weights.max()
        return np.asarray(luck * heaviest * np.average(bags_by_group, weights=bags_by_group))

    luck = rng.standard_exponential(len(found) - 1)
    everywhere = np.ones_like(truth)
    recall = _share(found, missed, unseen(positives, predicted), unseen(positives, ~predicted))
    precision = None
    if predicted.any():
        precision = _share(found, false_alarms, unseen(positives, predicted), unseen(negatives, predicted))

    def unseen_pairs(positives_among: Bools, negatives_among: Bools) -> Floats:
        with_negatives = unseen(positives, positives_among) * weights[~truth].sum()
        with_positives = unseen(negatives, negatives_among) * weights[truth].sum()
        return np.asarray(np.maximum(with_negatives, with_positives))

    # A bag that the model cannot recognize is ranked by chance, not last, so it still wins some of its pairs.
    auc = _share(
        right_pairs,
        wrong_pairs,
        unseen_pairs(truth, ~truth),
        unseen_pairs(everywhere, everywhere),
        credit=0.5,
    )
    return Quality(auc=auc, precision=precision, recall=recall)


class _Totals:
    """For each row of bag weights: found, missed, false alarms, and rightly and wrongly ordered pairs."""

    def __init__(self, truth: Bools, scores: Floats, predicted: Bools) -> None:
        self.outcomes = np.array([truth & predicted, truth & ~predicted, ~truth & predicted], dtype=float)
        self.positives = np.flatnonzero(truth)
        self.negatives = np.flatnonzero(~truth)[np.argsort(scores[~truth], kind="stable")]
        self.below = np.searchsorted(scores[self.negatives], scores[truth], side="left")
        self.not_above = np.searchsorted(scores[self.negatives], scores[truth], side="right")

    def __call__(self, weights: Floats) -> Floats:
        running = np.pad(weights[:, self.negatives].cumsum(axis=1), ((0, 0), (1, 0)))
        beaten = (running[:, self.below] + running[:, self.not_above]) / 2
        positives = weights[:, self.positives]
        right, wrong = np.vecdot(positives, beaten), np.vecdot(positives, running[:, -1:] - beaten)
        return np.vstack([self.outcomes @ weights.T, right, wrong])


def _share(
    hits: Floats, misses: Floats, unseen_hits: Floats, unseen_misses: Floats, credit: float = 0
) -> Estimate:
    """The share of hits. Unseen misses succeed at `credit` times the sample's rate."""
    value = float(hits[0] / (hits[0] + misses[0]))
    hits, total = hits[1:], hits[1:] + misses[1:]
    low = np.quantile((hits + credit * value * unseen_misses) / (total + unseen_misses), TAIL)
    high = np.quantile((hits + unseen_hits) / (total + unseen_hits), 1 - TAIL)
    return Estimate(value, min(float(low), value), max(float(high), value))
