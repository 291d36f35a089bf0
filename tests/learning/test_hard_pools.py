"""Pools on which a model could fail without a word: wild values, exclusions, rare features, many labels."""

import io
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nextbag_learning import Bags, Learner, LearnerConfig, Pool, TrainingSet, load_model
from nextbag_learning.judging.validation import auc
from nextbag_learning.models import base
from nextbag_learning.pool import sample
from nextbag_learning.pool.limits import Limits
from tests.learning.pools import VARIANTS, labels_for, learner_for, planted

each_model = pytest.mark.parametrize("variant", VARIANTS.values(), ids=list(VARIANTS))


def even_bags(count, size=8, width=20, share=0.5, shift=3.0):
    """(bags, instances, features) of noise, and which bags start with a shifted instance."""
    rng = np.random.default_rng(0)
    arrays, truth = rng.normal(size=(count, size, width)).astype(np.float32), rng.random(count) < share
    arrays[truth, 0, :4] += shift
    return arrays, truth


def auc_of_the_rest(arrays, truth, labeled, variant):
    scores = learner_for(arrays, variant).fit(labels_for(truth, labeled)).scores()
    return auc(np.delete(scores, labeled), np.delete(truth, labeled))


WILD = {
    "three cells": (np.s_[599, 0, :3], -999),
    "one cell in a thousand": (np.random.default_rng(1).random((600, 8, 20)) < 0.001, -9999),
    "whole bags": (np.s_[[150, 200, 599]], -9999),
    "the largest float": (np.s_[599], np.finfo(np.float32).min),
    "garbage": (np.s_[599], 1e5 * np.random.default_rng(1).normal(size=(8, 20))),
}


@each_model
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("cells", "value"), WILD.values(), ids=list(WILD))
def test_wild_values_cost_next_to_nothing(variant, cells, value):
    arrays, truth = even_bags(600)
    clean = auc_of_the_rest(arrays, truth, range(100), variant)
    arrays[cells] = value
    assert auc_of_the_rest(arrays, truth, range(100), variant) > clean - 0.03


@each_model
def test_a_label_on_a_wild_bag_wrecks_no_model(variant):
    arrays, truth = even_bags(600)
    arrays[3] = -9999
    assert auc_of_the_rest(arrays, truth, range(100), variant) > 0.8


@each_model
def test_a_model_file_tames_wild_values_as_the_pool_does(variant):
    arrays, truth = even_bags(100)
    arrays[::9, 1, 2] = -9999
    model = learner_for(arrays, variant).fit(labels_for(truth, range(30)))
    model.save(file := io.BytesIO())
    saved = load_model(io.BytesIO(file.getvalue())).predict(arrays)
    assert [each.score for each in saved] == pytest.approx(model.scores(), abs=1e-4)


def test_a_wild_bag_blinds_neither_exploring_nor_the_search_for_similar_bags():
    cluster = np.repeat(np.arange(5), [150, 30, 30, 20, 20])
    arrays = np.random.default_rng(0).normal(size=(250, 3, 5)) + 10 * np.eye(5)[cluster, None]
    arrays[7] = -9999
    learner = learner_for(arrays)
    assert set(cluster[learner.fit({}).select(7).indices]) == set(range(5))
    assert set(cluster[learner.fit({160: (1,)}).select(10).indices]) == {1}


def limits_of(*columns):
    rows = np.column_stack(columns).astype(np.float32)
    return Limits.fit(rows, np.array([rows.min(axis=0), rows.max(axis=0)]))


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(0, 1000))
def test_clean_features_get_no_limits(seed):
    rng = np.random.default_rng(seed)
    noise, rare = rng.normal(size=2000), rng.random(2000) < 0.02
    clean = noise, np.exp(noise), 9999 * rare, rare * (1000 + noise), noise + 500 * rare, rng.poisson(1, 2000)
    assert not len(limits_of(*clean).features)


@pytest.mark.parametrize("share", [0.001, 0.3, 0.7])
@pytest.mark.parametrize("codes", [[-99], [-9999, -999], [-32768, 65535]])
def test_codes_are_found_however_common(codes, share):
    rng = np.random.default_rng(0)
    clean = np.column_stack([rng.normal(0, 5, 5000), rng.integers(2, size=5000)]).astype(np.float32)
    missing = rng.random(clean.shape) < share
    coded = np.where(missing, rng.choice(codes, clean.shape), clean).astype(np.float32)
    tamed = limits_of(*coded.T)(coded)
    assert (tamed == clean)[~missing].all()
    assert (np.ptp(tamed, axis=0) <= 1.51 * np.ptp(clean, axis=0)).all()


@each_model
@pytest.mark.parametrize("labeled", [[], [1, 3], range(1, 20)], ids=["explore", "similar", "trained"])
def test_nothing_depends_on_what_an_excluded_bag_holds(variant, labeled):
    arrays, truth = planted(60)
    training = TrainingSet(60, labels_for(truth, [0, *labeled]), excluded={0, 31})
    kept, results = np.delete(np.arange(60), [0, 31]), []
    for content in np.zeros((1, 6)), 1e4 * np.random.default_rng(0).normal(size=(400, 6)):
        arrays[0] = arrays[31] = content
        model = learner_for(arrays, variant).fit(training)
        chances = [each.probability or 0 for each in model.explain(kept)]
        results.append([*model.scores()[kept], *chances, *model.select(5, taken=[31]).indices])
        assert not {0, 31} & set(model.select(99).indices)
    assert results[0] == pytest.approx(results[1], abs=1e-4)


def test_a_pool_of_excluded_bags_has_nothing_to_ask():
    model = learner_for(planted(3)[0]).fit(TrainingSet(3, {1: (1,)}, excluded={0, 1, 2}))
    assert (model.select(3).indices, model.explain([0])[0].score) == ([], None)


@each_model
def test_an_exclusion_outside_the_sample_keeps_the_caches(variant, monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_BAGS", 64)
    arrays, truth = even_bags(512)
    learner, labels = learner_for(arrays, variant), labels_for(truth, range(20))
    before = learner.fit(labels)
    before.scores()
    cached = learner.nbytes
    training = TrainingSet(
        512, labels, excluded={np.setdiff1d(range(20, 512), before.snapshot.sample.bags)[0]}
    )
    scores = learner.fit(training).scores()
    assert learner.nbytes < 1.15 * cached
    assert scores == pytest.approx(learner_for(arrays, variant).fit(training).scores(), abs=2e-4)


@each_model
@pytest.mark.parametrize(("old_spread", "new_level"), [(0, 0), (0.001, 5)])
def test_a_feature_that_varies_only_in_the_newest_bags_is_learned(variant, old_spread, new_level):
    arrays, truth = even_bags(10_200, size=2, width=6, shift=0)
    arrays[:8192, :, 0] *= old_spread
    arrays[8192:, :, 0] = new_level + 2 * truth[8192:, None] - 1 + 0.3 * arrays[8192:, :, 0]
    scores = learner_for(arrays, variant).fit(labels_for(truth, range(8192, 8392))).scores()
    assert auc(scores[8392:], truth[8392:]) > 0.99


@pytest.mark.parametrize("model", ["auto", "nsk"])
@pytest.mark.parametrize("sampled", [True, False])
def test_a_flag_on_one_bag_in_a_thousand_is_learned(model, sampled, monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_BAGS", 4096 if sampled else 50)
    arrays, _ = even_bags(8192, size=4, width=60, shift=0)
    truth = np.arange(8192) % 1000 == 7
    arrays[:, :, 0], arrays[truth, 0, 0] = 0, 1
    assert auc_of_the_rest(arrays, truth, [*range(40), 1007, 2007, 3007], {"model": model}) > 0.98


@pytest.fixture
def small_bounds(monkeypatch):
    monkeypatch.setattr(base, "MAX_EXACT_LABELS", 400)
    monkeypatch.setattr(base, "BASIS_BAGS", (160, 160))


@each_model
def test_quality_goes_on_rising_past_the_exact_bound(variant, small_bounds):
    arrays, truth = even_bags(5000, size=3, width=8, share=0.1, shift=1.8)
    learner, aucs = learner_for(arrays, variant), []
    for count in 400, 3000:
        model = learner.fit(labels_for(truth, range(count)))
        aucs.append(auc(model.scores()[3000:], truth[3000:]))
    assert aucs[1] > aucs[0]
    assert truth[3000:][model.predicted()[3000:, 1]].mean() > 0.75
    assert np.mean([each.probability for each in model.explain(range(3000, 5000))]) == pytest.approx(
        0.1, abs=0.02
    )
    assert model.class_scores(arrays[:50])[:, 1] == pytest.approx(model.scores()[:50], abs=1e-3)
    assert len(model.doubts()) == 3000


@each_model
def test_labels_outside_the_basis_count(variant, small_bounds):
    arrays, truth = even_bags(1500, size=2, width=8, shift=4)
    problem = base.Problem(np.arange(1500), truth, None, 0, "0")
    outside = np.delete(np.arange(1500), problem.basis)
    swapped = truth.copy()
    swapped[outside] = ~truth[outside]
    assert auc(learner_for(arrays, variant).fit(labels_for(swapped, range(1500))).scores(), truth) < 0.1


def test_twenty_thousand_labels_need_no_square_matrix(small_bounds):
    arrays, truth = even_bags(20_000, size=1, width=6, share=0.1)
    pool = Pool(Bags(arrays[:, 0], np.arange(20_001)))
    tracemalloc.start()
    model = Learner(LearnerConfig(), pool).fit(labels_for(truth, range(20_000)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert model.trained
    assert peak < 20_000**2 / 2


def test_linear_nsk_still_ranks_when_a_rare_class_overlaps_a_common_one():
    arrays, truth = even_bags(4000, size=5, width=4, share=0.1, shift=1)
    best = auc(arrays[2000:].mean(axis=(1, 2)), truth[2000:])
    assert auc_of_the_rest(arrays, truth, range(2000), {"model": "nsk"}) > best - 0.02


@each_model
@pytest.mark.parametrize("count", [12, 60, 390, 900])
@pytest.mark.parametrize("multi_label", [False, True])
def test_prediction_and_probability_agree(variant, count, multi_label, small_bounds):
    arrays, truth = even_bags(1000, size=3, width=6, share=0.3, shift=1.5)
    labels = {bag: (1,) if truth[bag] else () if multi_label else (0,) for bag in range(count)}
    for each in learner_for(arrays, variant | {"multi_label": multi_label}).fit(labels).explain(range(1000)):
        assert (each.probability > 0.5) == (each.prediction in ("positive", ["positive"])) == (each.score > 0)
