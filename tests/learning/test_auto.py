"""What is particular to `auto`. test_contract.py holds it to all that the models share."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nextbag_learning import Bags, LearnerConfig, Pool, ShuffleOptions
from nextbag_learning.judging.validation import auc
from nextbag_learning.models.auto import prototypes, sphere, summaries
from nextbag_learning.models.auto.space import SphereSpace, nearest_on_sphere
from nextbag_learning.models.base import Problem
from nextbag_learning.pool.cache import Cache
from nextbag_learning.pool.reduction import REDUCED_SIZE
from nextbag_learning.pool.snapshot import Snapshot
from tests.learning.pools import labels_for, learner_for, planted


def snapshot_of(arrays):
    return Snapshot(Pool(Bags.from_arrays(arrays)), len(arrays), Cache(2**30), seed=0, threads=1)


def auc_of_the_rest(arrays, truth, labeled=12):
    scores = learner_for(arrays).fit(labels_for(truth, range(labeled))).scores()
    return auc(scores[labeled:], truth[labeled:] == 1)


def choice_for(arrays, positive):
    training = Problem(np.arange(len(positive)), positive, ShuffleOptions(), 0, "0")
    return prototypes.choose_prototypes(SphereSpace(snapshot_of(arrays)), training)


def slides(count=30, size=400, width=48, witnesses=3):
    """Eight common kinds of instance, an offset for each bag, and a rare kind that starts each odd bag."""
    rng = np.random.default_rng(0)
    kinds, truth = rng.normal(size=(9, width)), np.arange(count) % 2
    stains = rng.normal(size=(2, width))
    arrays = []
    for label in truth:
        chosen = rng.choice(8, size, p=rng.dirichlet(np.ones(8)))
        chosen[: witnesses * label] = 8
        arrays.append(kinds[chosen] + rng.normal(size=2) @ stains + 0.7 * rng.normal(size=(size, width)))
    return arrays, truth


def test_it_is_the_default():
    assert LearnerConfig().model == "auto"


def test_it_finds_rare_witnesses_in_large_bags():
    arrays, truth = slides()
    model = learner_for(arrays).fit(labels_for(truth, range(10)))
    assert auc(model.scores()[10:], truth[10:] == 1) > 0.95
    assert all(each.key_instances[0].index < 3 for each in model.explain(range(11, 30, 2)))


def test_a_cover_has_its_size_and_keeps_the_rare_kind():
    arrays, _ = slides(count=12)
    fitted = sphere.fit_sphere(snapshot_of(arrays))
    for bag in arrays[1::2]:
        cover = fitted.cover(bag.astype(np.float32), seed=0)
        assert len(np.unique(cover, axis=0)) == REDUCED_SIZE
        witness = bag[:3].mean(axis=0)
        closest = np.linalg.norm(cover - witness, axis=1).min()
        assert closest < 0.7 * np.linalg.norm(bag[3:] - witness, axis=1).min()
    assert len(fitted.cover(np.ones((300, 48), np.float32), seed=0)) == REDUCED_SIZE


def test_a_cover_keeps_a_lone_outlier_as_it_is():
    arrays = np.random.default_rng(0).normal(size=(4, 400, 128)).astype(np.float32)
    fitted = sphere.fit_sphere(snapshot_of(arrays))
    arrays[0, 7] += 1.5
    assert np.abs(fitted.cover(arrays[0], seed=0) - arrays[0, 7]).max(axis=1).min() < 1e-5


def test_it_finds_a_witness_that_no_mean_or_extreme_shows():
    rng = np.random.default_rng(0)
    truth = np.arange(80) % 2
    angles = rng.uniform(0, 2 * np.pi, (80, 20))
    arrays = np.stack([np.cos(angles), np.sin(angles)], axis=2)
    arrays[truth == 1, 0] = rng.normal(0, 0.05, (40, 2))
    assert auc_of_the_rest(arrays, truth) > 0.95


def test_remote_instances_weigh_more_and_are_forgiven_more_than_common_ones():
    space = SphereSpace(snapshot_of(slides(count=60, size=40)[0]))
    strangers = space.transform(np.random.default_rng(1).normal(size=(50, 48)).astype(np.float32))
    common_kinds, common_allowances = space.landmarks.locate(space.take(np.arange(60)).instances)
    kinds, allowances = space.landmarks.locate(strangers)
    assert np.median(kinds.sum(axis=1)) > np.percentile(common_kinds.sum(axis=1), 95)
    assert np.median(allowances) > np.percentile(common_allowances, 95)


@pytest.mark.parametrize("size", [20, 300])
@pytest.mark.parametrize("surveyed", [False, True])
def test_every_way_to_a_distance_gives_the_same(size, surveyed):
    arrays, _ = slides(count=40, size=size)
    space, everything = SphereSpace(snapshot_of(arrays)), np.arange(40)
    if surveyed:
        assert len(summaries.Summaries(space).sets) == 40
    bags = space.take(everything)
    expected = nearest_on_sphere(bags, space.landmarks.locate(bags.instances)[1], bags[3])
    assert space.between(np.array([1, 3]), everything)[1] == pytest.approx(expected, abs=1e-4)
    assert space.to_pool([(3, 5)])[0] == pytest.approx(expected[:, 5], abs=1e-4)


def test_scarce_instances_are_whitened_gently():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(200, 4)) @ rng.normal(size=(4, 100)) + rng.normal(size=(200, 100))
    points = sphere.fit_sphere(snapshot_of(rows.reshape(50, 4, 100)))(rows.astype(np.float32))
    assert np.corrcoef((points @ points.T).ravel(), (rows @ rows.T).ravel())[0, 1] > 0.85


def test_it_finds_a_shift_of_the_whole_bag():
    truth = np.arange(80) % 2
    arrays = np.random.default_rng(0).normal(size=(80, 30, 20)) + 0.15 * truth[:, None, None]
    assert auc_of_the_rest(arrays, truth, labeled=20) > 0.9


def test_instances_past_the_width_bound_are_projected(monkeypatch):
    monkeypatch.setattr(sphere, "MAX_WIDTH", 24)
    arrays, truth = slides(count=40, size=20)
    assert sphere.fit_sphere(snapshot_of(arrays)).scale.shape == (48, 24)
    assert auc_of_the_rest(arrays, truth) > 0.9


def test_it_learns_from_fewer_instances_than_features():
    truth = np.arange(50) % 2
    arrays = (np.random.default_rng(0).random((50, 5, 400)) < 0.05).astype(np.float32)
    arrays[truth == 1, 0, :8] = 1
    assert auc_of_the_rest(arrays, truth) > 0.95


def test_sparse_counts_keep_their_relative_scale_and_other_features_do_not():
    rng = np.random.default_rng(0)
    counts = (rng.random((40, 10, 30)) < 0.05) * np.arange(1.0, 31)
    assert len(set(sphere.feature_scale(snapshot_of(counts)).scale)) == 1
    assert sphere.feature_scale(snapshot_of(-counts)).scale == pytest.approx(1 / np.arange(1, 31))


@settings(derandomize=True, max_examples=5, deadline=None)
@given(st.lists(st.integers(-12, 12), min_size=6, max_size=6))
def test_a_features_unit_changes_nothing(exponents):
    arrays, truth = planted(40)
    labels = labels_for(truth, range(10))
    rescaled = [array * 2.0 ** np.array(exponents) for array in arrays]
    expected = learner_for(arrays).fit(labels).scores()
    assert learner_for(rescaled).fit(labels).scores() == pytest.approx(expected, abs=1e-3)


def test_prototypes_earn_no_trust_from_labels_that_mean_nothing():
    arrays, truth = planted(120)
    real = choice_for(arrays, truth[:40] == 1)
    rng = np.random.default_rng(0)
    meaningless = [choice_for(arrays, rng.permutation(truth[:40] == 1)) for _ in range(20)]
    assert real.gap > 1
    assert abs(np.mean([each.gap for each in meaningless])) < 0.2
    assert np.mean([each.optimism for each in meaningless]) > real.optimism


def test_prototypes_come_from_a_bounded_and_stable_sample_of_the_positives(monkeypatch):
    monkeypatch.setattr(prototypes, "SOURCE_BAGS", 3)
    arrays, truth = planted(60)
    before, after = (set(choice_for(arrays, truth[:n] == 1).prototypes.sources[:, 0]) for n in (40, 42))
    assert len(before) == len(after) == 3
    assert len(after - before) <= 1
    assert truth[list(before | after)].all()


def test_the_smile_setting_reaches_the_model():
    arrays, truth = slides(count=30, size=10, witnesses=1)
    labels = labels_for(truth, range(10))
    off, on = (learner_for(arrays, {"smile": {"bags": bags}}).fit(labels).scores() for bags in (0, 20))
    assert not np.allclose(off, on, atol=1e-4)


@pytest.mark.filterwarnings("error")
def test_far_outliers_do_not_overflow_the_extent_kernel():
    kernel = summaries.ExtentKernel.fit(snapshot_of(planted(40)[0]))
    wild = 1e6 * np.random.default_rng(0).normal(size=(20, 18)).astype(np.float32)
    scores = kernel.weighted_sum(kernel.transform(wild), np.ones(20, np.float32))(wild)
    assert np.abs(scores).max() < 100


def test_copies_of_an_instance_make_one_landmark():
    """Two equal landmarks would share out their members by rounding, which differs between processors."""
    rng = np.random.default_rng(0)
    kinds = rng.normal(size=(40, 6))
    space = SphereSpace(snapshot_of([kinds[rng.integers(40, size=8)] for _ in range(100)]))
    assert len(space.landmarks.points) == 40
