"""The recall of a search, from the order of its answers."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nextbag_learning import Recall, estimate_recall


def ranked(rng, bags, positives, separation):
    """The labels in the order of a ranker whose positives score `separation` deviations higher."""
    truth = np.arange(bags) < positives
    return truth[np.argsort(-(rng.normal(size=bags) + separation * truth))]


def stop_of(order, target):
    steps = range(10, len(order) + 1, 10)
    return next(read for read in steps if estimate_recall(order[:read], len(order) - read).reaches(target))


@pytest.mark.parametrize("separation", [0.5, 1.5, 3])
def test_a_stop_is_right_and_comes_sooner_with_a_better_ranker(separation):
    rng = np.random.default_rng(0)
    orders = [ranked(rng, 1000, 60, separation) for _ in range(60)]
    stops = [stop_of(order, 0.95) for order in orders]
    assert np.mean([order[:stop].sum() >= 57 for order, stop in zip(orders, stops, strict=True)]) >= 0.95
    assert np.mean(stops) < {0.5: 1000, 1.5: 870, 3: 650}[separation]


def test_a_long_dry_stretch_gives_the_textbook_bound():
    """With no decline to go by, m positives all miss a random half with a chance of 2**-m: 1/32 for five."""
    assert estimate_recall([False] * 500, 500, found_elsewhere=36) == Recall(36, None, 0.9)


def test_the_estimate_follows_the_truth():
    rng = np.random.default_rng(1)
    for separation, read in (0, 500), (2, 400):
        orders = [ranked(rng, 1000, 100, separation) for _ in range(50)]
        errors = [
            estimate_recall(each[:read], 1000 - read).estimate - each[:read].sum() / 100 for each in orders
        ]
        assert abs(np.mean(errors)) < 0.06


def test_positives_that_the_strategy_passed_over_are_missing():
    order = [True] * 20 + [False] * 800
    assert estimate_recall(order, 100).reaches(0.95)
    assert estimate_recall(order, 100, passed_over=20).estimate <= 0.5


def test_before_and_after_a_search():
    assert estimate_recall([], 90, found_elsewhere=10) == Recall(10, None, 0.1)
    assert estimate_recall([False] * 50, 1) == Recall(0, None, 0)
    assert estimate_recall([False, True], 0) == Recall(1, 1, 1)


@pytest.mark.filterwarnings("error")
@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.booleans(), max_size=300), st.integers(1, 10**7), st.integers(0, 5))
def test_the_figures_are_in_order_and_a_no_never_lowers_the_bound(order, unread, elsewhere):
    recall = estimate_recall(order, unread, elsewhere)
    assert recall.found == sum(order) + elsewhere
    assert recall.found / (recall.found + unread) <= recall.lower_bound <= (recall.estimate or 1) <= 1
    assert estimate_recall([*order, False], unread - 1, elsewhere).lower_bound >= recall.lower_bound
