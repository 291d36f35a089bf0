"""Behaviour that does not depend on the model: settings, the cold start, batches, bounds and files."""

import io
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nextbag_learning import Bags, Learner, LearnerConfig, Pool, Prediction, load_model
from nextbag_learning.arrays import smallest
from nextbag_learning.pool.cache import ENTRY_BYTES
from nextbag_learning.pool.reduction import REDUCED_SIZE, cover, thin
from nextbag_learning.pool.space import whitened
from tests.learning.pools import VARIANTS, labels_for, learner_for, planted

ARRAYS, TRUTH = planted()


@pytest.mark.parametrize(
    ("given_settings", "message"),
    [
        ({"model": "svm"}, "model must be one of"),
        ({"strategy": "best"}, "strategy must be one of"),
        ({"model": "nsk", "model_options": {"K": 3}}, "a key of model_options"),
        ({"model": "nsk", "model_options": {"C": 0}}, "C must be"),
        ({"model": "nsk", "model_options": {"kernel": "poly"}}, "kernel must be"),
        ({"smile": {"noise": 1}}, "smile.noise"),
        ({"smile": {"bags": 2001}}, "smile.bags"),
        ({"classes": ["a", "a"]}, "different names"),
        ({"classes": ["a", "b", "c"], "positive_class": "a"}, "exactly two classes"),
    ],
)
def test_bad_settings_are_named(given_settings, message):
    with pytest.raises(ValueError, match=message):
        LearnerConfig.from_settings(given_settings)


@pytest.mark.parametrize("labels", [{120: (0,)}, {-1: (0,)}, {0: (2,)}, {0: ()}, {0: (0, 1)}])
def test_bad_labels_are_refused(labels):
    with pytest.raises(ValueError, match=r"bag|label"):
        learner_for(ARRAYS).fit(labels)


def test_the_positive_class_may_come_first():
    unshuffled = {"smile": {"bags": 0}}
    usual = learner_for(ARRAYS, unshuffled).fit(labels_for(TRUTH, range(20)))
    turned = learner_for(ARRAYS, unshuffled | {"classes": ["positive", "negative"]}).fit(
        labels_for(1 - TRUTH, range(20))
    )
    assert turned.explain(range(120)) == usual.explain(range(120))
    np.testing.assert_array_equal(turned.scores(1), -usual.scores())


def test_exploring_visits_each_cluster_that_has_no_label():
    rng = np.random.default_rng(0)
    cluster = np.repeat(np.arange(6), [150, 30, 30, 20, 10, 10])
    arrays = rng.normal(size=(250, 3, 6)) + 20 * np.eye(6)[cluster, None]
    model = learner_for(arrays).fit({150: (0,)})
    selection = model.select(6, taken=[180])
    assert selection.reason == "explore"
    assert set(cluster[selection.indices]) >= {0, 3, 4, 5}
    assert model.explain([0]) == [Prediction(None, None, None, None, [])]


def test_exploring_goes_on_past_its_sample(monkeypatch):
    monkeypatch.setattr("nextbag_learning.querying.exploration.SAMPLE_BAGS", 70)
    assert sorted(learner_for(ARRAYS).fit(labels_for(TRUTH, range(0, 20, 2))).select(200).indices) == [
        bag for bag in range(120) if bag % 2 or bag >= 20
    ]


def test_with_only_positives_the_queries_are_like_them():
    model = learner_for(ARRAYS).fit({1: (1,), 3: (1,), 5: (1,)})
    selection = model.select(10)
    assert (selection.reason, model.trained, model.predicted().any()) == ("similar", False, False)
    assert TRUTH[selection.indices].all()


def test_a_batch_avoids_copies_of_bags_that_are_chosen_or_taken():
    model = learner_for(ARRAYS * 3).fit(labels_for(TRUTH, range(10)))
    batch = model.select(5).indices
    assert len({bag % 120 for bag in batch}) == 5
    assert model.select(1, taken=batch[:1]).indices == batch[1:2]


@settings(derandomize=True)
@given(st.lists(st.integers(0, 5), max_size=80), st.integers(0, 90))
def test_smallest_is_a_stable_sort_cut_short(values, n):
    assert list(smallest(np.array(values, float), n)) == list(np.argsort(values, kind="stable")[:n])


def test_a_cover_keeps_rare_instances_and_a_thinning_keeps_the_mean():
    bag = np.random.default_rng(0).normal(size=(4000, 16)).astype(np.float32)
    bag[1234, :8] += 6
    assert len(cover(bag, 0)) == len(thin(bag, 0)) == REDUCED_SIZE
    assert (cover(bag, 0) == bag[1234]).all(axis=1).any()
    np.testing.assert_allclose(thin(bag, 0).mean(axis=0), bag.mean(axis=0), atol=1e-5)


@pytest.mark.parametrize("variant", VARIANTS.values(), ids=list(VARIANTS))
def test_a_warm_round_reads_none_of_the_other_large_bags(variant, tmp_path):
    arrays, truth = planted(30, sizes=(300, 400))
    bags = Bags.from_arrays(array.astype(np.float16) for array in arrays)
    np.save(tmp_path / "pool.npy", bags.instances)
    mapped = np.load(tmp_path / "pool.npy", mmap_mode="r+")
    learner = Learner(LearnerConfig.from_settings(variant), Pool(Bags(mapped, bags.offsets)))
    learner.fit(labels_for(truth, range(10))).select(4)
    mapped[bags.offsets[12] :] = np.nan
    warm, cold = (
        learner.fit(labels_for(truth, range(12))),
        learner_for(bags, variant).fit(labels_for(truth, range(12))),
    )
    np.testing.assert_allclose(warm.scores(), cold.scores(), atol=1e-3)


def test_files_that_are_not_this_version_of_a_model_are_refused():
    learner_for(ARRAYS).fit(labels_for(TRUTH, range(8))).save(saved := io.BytesIO())
    for content in (b"", b"not a model", saved.getvalue()[:200]):
        with pytest.raises(ValueError, match="not a Nextbag model"):
            load_model(io.BytesIO(content))
    np.savez(newer := io.BytesIO(), header=json.dumps({"format": "nextbag-model", "version": 99}))
    with pytest.raises(ValueError, match="version 99"):
        load_model(io.BytesIO(newer.getvalue()))


def test_a_multi_label_session_looks_for_contrast_after_its_first_answer():
    cluster = np.arange(200) % 4
    arrays = np.random.default_rng(0).normal(size=(200, 3, 4)) + 10 * np.eye(4)[cluster, None]
    learner = learner_for(arrays, {"classes": ["elephant", "grass", "tiger"], "multi_label": True})
    selection = learner.fit({0: (0, 1)}).select(3)
    assert (selection.reason, set(cluster[selection.indices])) == ("explore", {1, 2, 3})


@pytest.mark.parametrize("labeled", [[1, 3], range(20)], ids=["similar", "trained"])
def test_the_highest_scores_come_without_their_near_copies(labeled):
    rng = np.random.default_rng(0)
    arrays = [array + rng.normal(0, 0.03, array.shape) for array in ARRAYS * 12]
    model = learner_for(arrays, {"strategy": "most_positive"}).fit(labels_for(TRUTH, labeled))
    batch = model.select(10).indices
    ranked = [bag % 120 for bag in np.argsort(-model.scores(), kind="stable") if bag not in labeled]
    assert [bag % 120 for bag in batch] == list(dict.fromkeys(ranked))[:10]
    assert model.select(1, taken=batch[:1]).indices == batch[1:2]


def test_finds_that_are_merely_alike_are_not_put_off():
    cluster = np.arange(600) % 6
    arrays = np.random.default_rng(0).normal(size=(600, 1, 12)) + 50 * np.eye(12)[cluster, None]
    model = learner_for(arrays, {"strategy": "most_positive"}).fit(labels_for(cluster == 0, range(18)))
    assert (cluster[model.select(50).indices] == 0).all()


def test_passes_for_few_and_for_many_prototypes_share_their_norms():
    arrays = np.random.default_rng(0).normal(size=(3000, 10, 4))
    snapshot = learner_for(arrays).fit({}).snapshot
    space = whitened(snapshot)
    space.to_pool([(0, 0)])
    cached = snapshot.cache.nbytes
    space.to_pool([(bag, 0) for bag in range(1, 41)])
    assert snapshot.cache.nbytes - cached == 40 * (3000 * 4 + ENTRY_BYTES)


@pytest.mark.parametrize("at_once", [1, 7, 100])
def test_small_uploads_are_joined_in_the_same_way_however_they_are_loaded(at_once):
    random = np.random.default_rng(0)
    uploads = [
        Bags.each_alone(random.random((rows, 64), np.float32)) for rows in random.integers(1, 1100, 100)
    ]
    pool = Pool()
    for start in range(0, len(uploads), at_once):
        pool.append(*uploads[start : start + at_once])
    views = list(pool.views(0, len(pool)))
    assert list(map(len, views)) == [len(view) for view in Pool(*uploads).views(0, len(pool))]
    assert len(views) < 15
    assert (
        np.vstack([view.instances for view in views]) == np.vstack([each.instances for each in uploads])
    ).all()
