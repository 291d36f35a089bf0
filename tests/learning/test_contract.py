"""What every model and every strategy promises, whatever it computes."""

import io
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from nextbag_learning import (
    STRATEGIES,
    Learner,
    LearnerConfig,
    Pool,
    TrainingSet,
    interruptible,
    load_model,
)
from tests.learning.pools import SPARSE_VARIANTS, VARIANTS, bags_for, labels_for, learner_for, planted

EVERY = VARIANTS | SPARSE_VARIANTS
ARRAYS, TRUTH = planted()
LABELS = labels_for(TRUTH, range(16))
LABEL_SETS = {"none": {}, "negatives": {0: (0,), 2: (0,)}, "positives": {1: (1,), 3: (1,)}, "both": LABELS}


@pytest.fixture(params=EVERY.values(), ids=list(EVERY))
def variant(request):
    return request.param


def assert_same(model, other):
    np.testing.assert_allclose(model.scores(), other.scores(), atol=2e-4)
    assert model.select(4) == other.select(4)


def numbers_in(predictions):
    return [
        [each.score, each.probability or 0, *(key.score for key in each.key_instances[:1])]
        for each in predictions
    ]


def test_it_learns(variant):
    model = learner_for(ARRAYS, variant).fit(labels_for(TRUTH, range(40)))
    assert roc_auc_score(TRUTH[40:], model.scores()[40:]) > 0.9
    assert (model.predicted()[40:, 1] == TRUTH[40:]).mean() > 0.75
    assert model.cross_validated_auc() > 0.85
    assert np.mean([each.key_instances[0].index == 0 for each in model.explain(range(41, 120, 2))]) > 0.9


def test_probabilities_rise_with_the_score_and_beat_a_constant(variant):
    learner = learner_for(ARRAYS, variant)
    assert learner.fit(labels_for(TRUTH, range(4))).explain([50])[0].probability is None
    scores, chances, _ = np.array(numbers_in(learner.fit(LABELS).explain(range(16, 120)))).T
    assert (np.diff(chances[np.argsort(scores)]) >= 0).all()
    assert np.mean((chances - TRUTH[16:]) ** 2) < 0.18


@pytest.mark.parametrize("labels", LABEL_SETS.values(), ids=list(LABEL_SETS))
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_selection_is_reproducible_greedy_and_complete(variant, strategy, labels):
    chosen = variant | {"strategy": strategy}
    model = learner_for(ARRAYS, chosen).fit(labels)
    blocked, taken = np.arange(120) % 7 == 0, [30, 31]
    everything = model.select(500, blocked, taken).indices
    assert sorted(everything) == sorted(set(np.flatnonzero(~blocked)) - {*labels, *taken})
    assert model.select(0, blocked, taken).indices == []
    assert model.select(5, np.ones(120, bool)).indices == []
    again = learner_for(ARRAYS, chosen).fit(dict(reversed(labels.items())))
    for n in (1, 5, 40):
        assert again.select(n, blocked, taken).indices == everything[:n]


def test_the_first_query_is_the_best_by_the_strategy(variant):
    margin = learner_for(ARRAYS, variant).fit(LABELS)
    assert margin.select(3).indices[0] == 16 + np.abs(margin.scores()[16:]).argmin()
    assert margin.select(3).reason == "margin"
    greedy = learner_for(ARRAYS, variant | {"strategy": "most_positive"}).fit(LABELS)
    assert greedy.select(3).indices == list(16 + np.argsort(-greedy.scores()[16:])[:3])


@pytest.mark.parametrize("cache_bytes", [0, 6_000, 2**30])
def test_a_warm_learner_equals_a_cold_one(variant, cache_bytes):
    warm, labels = learner_for(ARRAYS, variant, cache_bytes=cache_bytes), {1: (1,)}
    for _ in range(10):
        model = warm.fit(labels)
        assert_same(model, learner_for(ARRAYS, variant).fit(labels))
        assert warm.nbytes <= cache_bytes
        bag = model.select(1).indices[0] if len(labels) > 1 else 0
        warm.fit(labels | {bag: (1 - TRUTH[bag],)}).select(1)
        labels |= labels_for(TRUTH, [bag])


@pytest.mark.parametrize("labels", LABEL_SETS.values(), ids=list(LABEL_SETS))
def test_growth_and_segments_change_nothing(variant, labels, monkeypatch):
    monkeypatch.setattr("nextbag_learning.pool.sample.SAMPLE_BAGS", 50)
    pool = Pool(bags_for(ARRAYS[:40], variant))
    learner = Learner(LearnerConfig.from_settings(variant), pool)
    earlier = learner.fit(labels)
    for stop in (41, 97, 100, 120):
        pool.append(bags_for(ARRAYS[len(pool) : stop], variant))
        assert_same(learner.fit(labels), learner_for(ARRAYS[:stop], variant).fit(labels))
    cold = learner_for(ARRAYS[:40], variant).fit(labels)
    assert_same(earlier, cold)
    assert earlier.doubts() == pytest.approx(cold.doubts(), abs=1e-3)


@pytest.mark.parametrize("cache_bytes", [6_000, 2**30])
def test_threads_change_no_digit(variant, cache_bytes, monkeypatch):
    monkeypatch.setattr("nextbag_learning.work.BLOCK_VALUES", 2**8)
    alone, together = (learner_for(ARRAYS, variant, cache_bytes=cache_bytes, threads=n) for n in (1, 3))
    for labels in LABEL_SETS.values():
        np.testing.assert_array_equal(together.fit(labels).scores(), alone.fit(labels).scores())


@pytest.mark.parametrize("threads", [1, 2])
def test_an_interrupted_round_leaves_the_caches_sound(variant, threads, monkeypatch):
    monkeypatch.setattr("nextbag_learning.work.BLOCK_VALUES", 2**11)
    allowance = None

    def check():
        if next(allowance) == 0:
            raise InterruptedError

    learner = learner_for(ARRAYS, variant, threads=threads)
    for attempt in count(1):
        allowance = count(-attempt * attempt)
        try:
            with interruptible(check):
                model = learner.fit(LABELS)
                model.select(4)
            break
        except InterruptedError:
            continue
    assert attempt > 1
    assert_same(model, learner_for(ARRAYS, variant).fit(LABELS))


def test_threads_may_share_a_learner_while_the_pool_grows(variant):
    pool = Pool(bags_for(ARRAYS[:60], variant))
    learner = Learner(LearnerConfig.from_settings(variant), pool)
    sets = [TrainingSet(50 + first, labels_for(TRUTH, range(first, 24))) for first in range(8)]
    with ThreadPoolExecutor(4) as threads:
        scores = threads.map(lambda each: learner.fit(each).scores(), sets)
        for array in ARRAYS[60:]:
            pool.append(bags_for([array], variant))
    for found, each in zip(scores, sets, strict=True):
        cold = learner_for(ARRAYS[: each.pool_size], variant).fit(each.labels)
        np.testing.assert_allclose(found, cold.scores(), atol=2e-4)


@pytest.mark.timeout(60)
def test_a_thread_that_waits_holds_up_no_other(variant):
    learner = learner_for(ARRAYS, variant, cache_bytes=0)
    model, turns = learner.fit(LABELS), count()

    def let_another_finish():
        if next(turns) in (0, 40, 400):
            other = threading.Thread(target=lambda: learner.fit(LABELS).doubts(), daemon=True)
            other.start()
            other.join()

    with interruptible(let_another_finish):
        assert model.doubts()
    assert next(turns)


@pytest.mark.parametrize("sizes", [(2, 7), (200, 330)], ids=["small", "reduced"])
@pytest.mark.parametrize("labels", ["positives", "both"])
def test_new_bags_and_saved_models_score_as_the_pool_does(variant, labels, sizes):
    arrays = [array.astype(np.float16) for array in planted(24, sizes=sizes)[0]]
    model = learner_for(arrays, variant).fit(LABEL_SETS[labels])
    predictions = model.predict(bags_for(arrays, variant))
    np.testing.assert_allclose(numbers_in(predictions), numbers_in(model.explain(range(24))), atol=5e-4)
    model.save(file := io.BytesIO())
    assert load_model(io.BytesIO(file.getvalue())).predict(bags_for(arrays, variant)) == predictions


AWKWARD = {
    "single instances": [array[:1] for array in ARRAYS],
    "one feature": [array[:, 1:2] for array in ARRAYS],
    "constant feature": [np.insert(array, 0, 5.0, axis=1) for array in ARRAYS],
    "duplicate features": [np.hstack([array, array]) for array in ARRAYS],
    "far from zero": [array + 1e5 for array in ARRAYS],
    "huge": [array * 1e25 for array in ARRAYS],
    "tiny": [array * 1e-20 for array in ARRAYS],
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("arrays", AWKWARD.values(), ids=list(AWKWARD))
@pytest.mark.parametrize("chosen", VARIANTS.values(), ids=list(VARIANTS))
def test_awkward_features_are_learned_from(chosen, arrays):
    learner = learner_for(arrays, chosen)
    assert len(learner.fit({}).select(3).indices) == 3
    assert np.isfinite(learner.fit({1: (1,)}).scores()).all()
    model = learner.fit(labels_for(TRUTH, range(30)))
    assert roc_auc_score(TRUTH, model.scores()) > 0.85
    np.testing.assert_allclose(model.class_scores(arrays)[:, 1], model.scores(), atol=0.02)


@pytest.mark.filterwarnings("error")
@settings(max_examples=25, derandomize=True, deadline=None)
@given(data=st.data())
@pytest.mark.parametrize("chosen", EVERY.values(), ids=list(EVERY))
def test_any_tiny_pool_works(chosen, data):
    """Few distinct values, so identical bags, constant pools and an exhausted pool all come up."""
    instances = st.lists(st.sampled_from([[0, 0], [0, 1], [3, 1]]), min_size=1, max_size=3)
    arrays = data.draw(st.lists(instances, min_size=1, max_size=9))
    labels = data.draw(st.dictionaries(st.integers(0, len(arrays) - 1), st.sampled_from([(0,), (1,)])))
    model = learner_for(arrays, chosen).fit(labels)
    assert model.trained == (len(set(labels.values())) == 2)
    assert np.isfinite(model.scores()).all()
    assert sorted([*model.select(9).indices, *labels]) == list(range(len(arrays)))
    assert all(0 <= (each.probability or 0) <= 1 for each in model.explain(range(len(arrays))))
    assert np.isfinite(list(model.doubts().values())).all()


def test_an_empty_pool_has_nothing_to_ask(variant):
    model = Learner(LearnerConfig.from_settings(variant), Pool()).fit({})
    assert (model.select(3).indices, len(model.scores()), model.cross_validated_auc()) == ([], 0, None)


def test_many_classes_with_one_still_unseen(variant):
    arrays, truth = planted(160, classes=4)
    names = ["plain", "a", "b", "c", "unseen"]
    model = learner_for(arrays, variant | {"classes": names}).fit(labels_for(truth, range(60)))
    table = np.column_stack([model.scores(index) for index in range(5)])
    assert (model.predicted().argmax(axis=1) == truth).mean() > 0.7
    assert not model.predicted()[:, 4].any()
    top_two = np.sort(table[60:, :4])[:, -2:]
    assert model.select(2).indices[0] == 60 + np.diff(top_two).argmin()
    for each in model.explain(range(60, 80)):
        assert list(each.scores) == names
        assert each.score == each.scores[each.prediction] == max(each.scores.values())
        assert 0.2 < each.probability <= 1


def test_multi_label(variant):
    (first, has_a), (second, kind) = planted(), planted(classes=3, seed=1)
    arrays = [
        np.vstack([a, b if label != 1 else b[1:]]) for a, b, label in zip(first, second, kind, strict=True)
    ]
    truth = np.column_stack([has_a == 1, kind == 2, np.zeros(120, bool)])
    labels = {bag: tuple(np.flatnonzero(truth[bag])) for bag in range(60)}
    model = learner_for(arrays, variant | {"classes": ["a", "b", "c"], "multi_label": True}).fit(labels)
    assert (model.predicted() == truth)[60:].mean() > 0.8
    assert {tuple(each.prediction) for each in model.explain(range(120))} == {(), ("a",), ("b",), ("a", "b")}
    nearest = np.minimum(np.abs(model.scores(0)), np.abs(model.scores(1)))
    assert model.select(1).indices == [60 + nearest[60:].argmin()]


def test_a_wrong_label_is_doubted(variant):
    clear = min(range(1, 60, 2), key=lambda bag: len(ARRAYS[bag]))
    doubts = learner_for(ARRAYS, variant).fit(labels_for(TRUTH, range(60)) | {clear: (0,)}).doubts()
    assert doubts[clear] > 0
    assert clear in sorted(doubts, key=doubts.get)[-3:]


def test_no_fold_sees_a_held_out_bag_or_its_group(variant):
    """The labels are noise, so only a leak through a copy or a shuffled bag could predict them."""
    rng = np.random.default_rng(0)
    arrays = [array for array in rng.normal(size=(60, 3, 80)) for _ in range(2)]
    labels = {bag: (bag // 2 % 2,) for bag in range(120)}
    learner = learner_for(arrays, variant)
    assert learner.fit(labels, {bag: str(bag // 2) for bag in labels}).cross_validated_auc() < 0.68
    assert learner.fit(labels).cross_validated_auc() > 0.72


@pytest.mark.parametrize(
    "kind", [{}, {"classes": ["a", "b", "c"]}, {"classes": ["a", "b", "c"], "multi_label": True}], ids=str
)
def test_a_doubt_comes_with_a_guess_that_differs_from_the_label(variant, kind):
    names = kind.get("classes", ["negative", "positive"])
    arrays, truth = planted(classes=len(names))
    said = np.where(np.arange(120) % 7 == 0, (truth + 1) % len(names), truth)
    model = learner_for(arrays, variant | kind).fit(labels_for(said, range(80)))
    doubts = model.doubts(held_out=labels_for(said, range(80, 120)))
    assert sorted(doubts) == list(range(120))
    assert np.mean([doubts[bag] > 0 for bag in range(84, 120, 7)]) > 0.8
    for (bag, doubt), guess in zip(doubts.items(), model.explain_unseen(doubts), strict=True):
        assert (doubt > 0) == (guess.prediction not in (names[said[bag]], [names[said[bag]]]))


def test_the_only_example_of_a_class_is_not_its_own_guess():
    model = learner_for(ARRAYS, {"classes": ["a", "b", "c"]}).fit(LABELS | {16: (2,)})
    assert model.explain_unseen([16])[0].prediction == "a"
