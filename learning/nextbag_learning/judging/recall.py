"""How much of what is sought has a search found?

The bound is the test of Callaghan and Müller-Hansen, "Statistical stopping criteria for automated screening
in systematic reviews" (2020): a search that reads the likeliest bags first has lately found positives at
least as often as it would among the unread. Here the unread also count for less, as far as the search has
shown that its yield falls. docs/recall.md gives the formulas.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincinv, nbdtrik, softmax

from ..arrays import Bools, Floats, Ints

RECALL_CONFIDENCE = 0.95

STRETCH_CONFIDENCE = 0.965
"""Of each single test. A search is tested after every answer, and at 95% it would stop early too often."""

STRETCH_GROWTH = 1.1
"""Each stretch that is tested holds this many times the positives of the last, or else one more."""

RECENT_SHARE = 0.2
"""Of the positives found: the latest ones, whose rate the estimate carries forward."""

FEWEST_RECENT = 2

DECAY_SPEEDS = np.geomspace(0.05, 200, 40)
"""How many times the yield may fall by a factor of e over the whole pool. All are as likely beforehand."""


@dataclass(frozen=True)
class Recall:
    found: int
    estimate: float | None
    """The share of the pool's positives that is found. None until the search has found one."""
    lower_bound: float

    def reaches(self, target: float) -> bool:
        """Whether a search for this share of the positives may stop."""
        return self.lower_bound >= target


def estimate_recall(
    order: Sequence[bool] | Bools, unread: int, found_elsewhere: int = 0, passed_over: int = 0
) -> Recall:
    """`order` says of each answer to the search's queries, oldest first, whether it was positive.

    `found_elsewhere` counts positives that were not queried, such as those of an upload or an audit.
    `passed_over` is for a strategy that does not ask for the likeliest first: the number of unread bags
    that the model calls positive. They are all taken to be positives that are still to be found.
    """
    places = np.flatnonzero(order) + 1
    found, read = len(places) + found_elsewhere, len(order)
    if not unread:
        return Recall(found, 1.0, 1.0)
    if not found or not read:
        return Recall(found, None, found / (found + unread))
    most = min(unread, passed_over + _most_missing(places, read, unread))
    lower_bound = found / (found + most)
    if not len(places):
        return Recall(found, None, lower_bound)
    chances, missing = _likely_missing(places, read, unread)
    estimate = chances @ (found / (found + np.minimum(passed_over + missing, most)))
    return Recall(found, float(np.clip(estimate, lower_bound, 1)), lower_bound)


def _most_missing(places: Ints, read: int, unread: int) -> int:
    """The most unread positives that no closing stretch of the answers rules out."""
    steps = np.arange(np.log(len(places) + 1) / np.log(STRETCH_GROWTH) + 2)
    held = np.unique(np.minimum((STRETCH_GROWTH**steps).astype(np.int64) - 1, len(places)))
    power = _greatest_power(places, read)
    before = (_starts(places)[held] / read) ** power
    # Of the positives expected in a stretch and the unread together: the stretch's share.
    shares = (1 - before) / ((1 + unread / read) ** power - before)
    return int(np.ceil(nbdtrik(STRETCH_CONFIDENCE, held[shares > 0] + 1, shares[shares > 0]).min()))


def _starts(places: Ints) -> Ints:
    """After which answer the longest closing stretch with no positive starts, then with one, and so on."""
    return np.append(places[::-1], 0)


def _greatest_power(places: Ints, read: int) -> float:
    """An upper confidence limit for `a`, if the positives among the first `t` answers grow as `t**a`.

    It is 1 when the order is no better than chance, and falls towards 0 as the finds crowd to the start.
    """
    if not len(places):
        return 1.0
    return min(1.0, float(gammaincinv(len(places), RECALL_CONFIDENCE) / np.log(read / (places - 0.5)).sum()))


def _likely_missing(places: Ints, read: int, unread: int) -> tuple[Floats, Floats]:
    """For each speed at which the yield may be dying away: its chance, and the positives left unread."""
    speeds = DECAY_SPEEDS / (read + unread)
    likelihoods = len(places) * np.log(speeds / -np.expm1(-speeds * read)) - speeds * (places - 0.5).sum()
    recent = min(len(places), max(FEWEST_RECENT, round(RECENT_SHARE * len(places))))
    stretch = read - _starts(places)[recent]
    return softmax(likelihoods), recent * -np.expm1(-speeds * unread) / np.expm1(speeds * stretch)
