from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import precision_score, recall_score, roc_auc_score

from nextbag_learning.judging.audit import MIN_PER_CLASS, draw_audit, estimate_quality


def draw(scores, size, seed=0, groups=None):
    groups = np.arange(len(scores)) if groups is None else groups
    return draw_audit(scores, groups, np.ones(len(scores), bool), size, seed)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(1, 200), st.integers(1, 60), st.integers(1, 250), st.integers(0, 2**32))
def test_an_audit_is_whole_eligible_groups_in_one_piece(bags, group_count, size, seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(group_count, size=bags)
    eligible = (rng.random(group_count) < 0.8)[groups]
    scores = rng.normal(size=bags).round(1)
    audit = draw_audit(scores, groups, eligible, size, seed)

    asked = [group for group, _ in groupby(groups[list(audit)])]
    assert len(asked) == len(set(asked))
    assert sorted(audit) == np.flatnonzero(np.isin(groups, asked)).tolist()
    assert eligible[list(audit)].all()
    assert bool(audit) == eligible.any()
    assert all(weight >= 1 for weight in audit.values())
    assert list(audit.items()) == list(draw_audit(scores, groups, eligible, size, seed).items())


def test_a_weight_is_one_over_the_chance_of_being_drawn():
    rng = np.random.default_rng(0)
    scores, groups = rng.normal(size=40), rng.integers(25, size=40)
    totals = np.zeros(40)
    for seed in range(1500):
        audit = draw(scores, 16, seed, groups)
        totals[list(audit)] += list(audit.values())
    assert totals / 1500 == pytest.approx(1, abs=0.12)


def test_high_scores_are_oversampled_but_not_asked_first():
    audit = list(draw(np.arange(10_000.0), 200))
    assert len(audit) == 200
    assert sum(bag >= 9_900 for bag in audit) >= 15
    assert abs(np.corrcoef(audit, np.arange(200))[0, 1]) < 0.2


def test_a_cold_start_draws_evenly():
    assert list(draw(np.zeros(1000), 50).values()) == pytest.approx([20] * 50)


def test_a_small_pool_is_audited_whole():
    assert draw(np.arange(5.0), 10) == dict.fromkeys(range(5), 1)


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(0, 2**32))
def test_estimates_are_the_weighted_measures(seed):
    rng = np.random.default_rng(seed)
    truth = np.arange(60) < 20
    scores = (rng.normal(size=60) + truth).round()
    predicted, weights = scores > 0, rng.uniform(1, 30, size=60)
    quality = estimate_quality(truth, scores, predicted, weights, np.arange(60) // 2, seed)

    assert quality.auc.value == pytest.approx(roc_auc_score(truth, scores, sample_weight=weights))
    assert quality.precision.value == pytest.approx(precision_score(truth, predicted, sample_weight=weights))
    assert quality.recall.value == pytest.approx(recall_score(truth, predicted, sample_weight=weights))
    for estimate in quality.auc, quality.precision, quality.recall:
        assert 0 <= estimate.low <= estimate.value <= estimate.high <= 1


def judge(positives, found, group_size=1, bags=200):
    order = np.arange(bags)
    return estimate_quality(order < positives, -order, order < found, np.ones(bags), order // group_size, 0)


@pytest.mark.parametrize("found", [0, 7, 20])
def test_a_plain_sample_gets_the_exact_binomial_interval(found):
    recall = judge(20, found).recall
    assert (recall.low, recall.high) == pytest.approx(tuple(binomtest(found, 20).proportion_ci()), abs=0.02)


def test_a_flawless_sample_still_leaves_doubt():
    quality = judge(10, 10)
    assert quality.auc.value == quality.precision.value == 1
    assert max(quality.auc.low, quality.precision.low) < 0.9


def test_bags_of_one_group_count_as_one_piece_of_evidence():
    grouped, alone = judge(50, 30, group_size=5).recall, judge(10, 6).recall
    assert (grouped.low, grouped.high) == pytest.approx((alone.low, alone.high), abs=0.04)


def test_no_precision_without_a_predicted_positive():
    assert judge(20, 0).precision is None


def test_too_few_of_either_class_give_no_estimate():
    assert judge(MIN_PER_CLASS, 3) is not None
    assert judge(MIN_PER_CLASS - 1, 3) is None
    assert judge(200 - MIN_PER_CLASS + 1, 3) is None
    assert judge(40, 3, group_size=10) is None
    assert judge(0, 0, bags=0) is None


def test_intervals_cover_rare_positives_that_the_model_partly_misses():
    rng = np.random.default_rng(0)
    truth = rng.random(5000) < 0.02
    scores = rng.normal(size=5000) + 3 * (truth & (rng.random(5000) < 0.7))
    predicted = scores > 2.2
    actual = roc_auc_score(truth, scores), truth[predicted].mean(), predicted[truth].mean()
    covered = []
    for seed in range(60):
        audit = draw(scores, 150, seed)
        bags, weights = np.array(list(audit)), np.array(list(audit.values()))
        quality = estimate_quality(truth[bags], scores[bags], predicted[bags], weights, bags, seed)
        estimates = quality.auc, quality.precision, quality.recall
        covered.append([e.low <= value <= e.high for e, value in zip(estimates, actual, strict=True)])
    assert (np.mean(covered, axis=0) >= 0.93).all()
