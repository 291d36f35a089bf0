import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from nextbag_learning.judging.stopping import STABLE_THRESHOLD, checkpoints, is_stable, stability


def column(positives, bags=1000):
    return np.isin(np.arange(bags), positives)[:, None]


@settings(derandomize=True, max_examples=50)
@given(st.integers(0, 50_000), st.integers(0, 50_000))
def test_more_labels_never_move_a_checkpoint(labels, more):
    assert checkpoints(labels) == [count for count in checkpoints(labels + more) if count <= labels]


def test_checkpoints_thin_out():
    assert checkpoints(9) == []
    assert checkpoints(45) == [10, 20, 30, 40]
    assert len(checkpoints(10_000)) < 70


def test_stability_is_kappa_averaged_over_classes():
    rng = np.random.default_rng(0)
    before = rng.random((300, 3)) < [0.1, 0.5, 0.9]
    after = before ^ (rng.random((300, 3)) < 0.05)
    expected = np.mean([cohen_kappa_score(before[:, c], after[:, c]) for c in range(3)])
    assert stability(before, after) == pytest.approx(expected)
    assert stability(before, before) == 1


@pytest.mark.parametrize("positives", [[], [7], range(999), range(1000)])
def test_one_answer_for_nearly_everything_has_no_stability(positives):
    assert stability(column(positives), column(positives)) is None


def test_a_model_that_turns_to_one_answer_is_unstable():
    assert stability(column(range(20)), column([])) == 0
    assert stability(column(range(980)), column(range(1000))) == 0


def test_agreement_on_the_negatives_does_not_hide_a_change_in_rare_positives():
    before, after = column(range(20), 100_000), column(range(10, 30), 100_000)
    assert stability(before, after) == pytest.approx(0.5, abs=0.001)


def test_a_class_that_is_never_predicted_is_left_out():
    predicted = np.hstack([column(range(50)), column([])])
    assert stability(predicted, predicted) == 1


def test_an_exhausted_pool_has_no_stability():
    assert stability(column([], 0), column([], 0)) is None


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([], False),
        ([1, 1], False),
        ([None, 0.2, 1, 1, STABLE_THRESHOLD], True),
        ([1, 1, None, 1], False),
        ([1, 1, 1, 0.5], False),
    ],
)
def test_stable_takes_three_checkpoints_in_a_row(values, expected):
    assert is_stable(values, STABLE_THRESHOLD) is expected


def test_a_search_that_has_found_every_positive_is_stable():
    assert stability(column(range(20)), column(range(20)), np.arange(1000) < 50) == 1


def test_a_search_that_still_turns_up_surprises_is_not():
    assert stability(column(range(20)), column(range(21)), np.arange(1000) < 50) < STABLE_THRESHOLD


@pytest.mark.parametrize(("labels", "expected"), [(40, None), (100, 1)])
def test_very_few_positives_count_only_after_a_long_search(labels, expected):
    assert stability(column([0, 1]), column([0, 1]), np.arange(1000) < labels) == expected


def test_labeled_bags_do_not_pad_a_kappa():
    before, after = column(range(120)), column([*range(100), *range(110, 130)])
    assert stability(before, after, np.arange(1000) < 100) == stability(before[100:], after[100:])
