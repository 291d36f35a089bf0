"""What is particular to learning from sparse instances. The contract suite covers the rest."""

import io
import tracemalloc

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

from nextbag_learning import NSK, Auto, Bags, Learner, LearnerConfig, Pool, TrainingSet, load_model
from nextbag_learning.judging.validation import auc
from nextbag_learning.models import base
from nextbag_learning.models.terms import ridge
from nextbag_learning.pool import sample
from tests.learning.pools import SPARSE_VARIANTS, labels_for

each_model = pytest.mark.parametrize("variant", SPARSE_VARIANTS.values(), ids=list(SPARSE_VARIANTS))


def documents(count, classes=2, width=2**18, sentences=6, witness=-1, seed=0):
    """Sentences of 8 words by Zipf's law. In class c > 0, one sentence has 4 of that class's own 6 words."""
    rng = np.random.default_rng(seed)
    truth = np.arange(count) % classes
    words = 100 + rng.zipf(1.4, (count, sentences, 8)) % 300
    own = 6 * truth[:, None] + rng.integers(6, size=(count, 4))
    words[truth > 0, witness, :4] = own[truth > 0]
    columns = (words.ravel() * (width // 400)).astype(np.int32)
    parts = np.ones(words.size, np.float32), columns, np.arange(0, words.size + 1, 8, dtype=np.int32)
    instances = csr_array(parts, shape=(count * sentences, width))
    instances.sum_duplicates()
    return Bags(instances, np.arange(count + 1) * sentences), truth


def learner_of(bags, settings=None):
    return Learner(LearnerConfig.from_settings(settings or {}), Pool(bags))


def saved(model):
    model.save(file := io.BytesIO())
    return file.getvalue()


@each_model
def test_the_widest_pool_is_learned_in_little_memory_and_saved_in_a_small_file(variant):
    bags, truth = documents(300, width=2**22)
    tracemalloc.start()
    model = learner_of(bags, variant).fit(labels_for(truth, range(40)))
    scores, batch, file = model.scores(), model.select(5), saved(model)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert auc(scores[40:], truth[40:] == 1) > 0.85
    assert len(batch.indices) == 5
    assert peak < 12 * 4 * 2**22
    assert len(file) < 100_000
    assert load_model(io.BytesIO(file)).class_scores(bags)[:, 1] == pytest.approx(scores, abs=1e-4)


AWKWARD = {
    "huge": lambda rows: rows * np.float32(3e37 / 8),
    "tiny": lambda rows: rows * np.float32(1e-30),
    "negative": lambda rows: -rows,
    "empty instances": lambda rows: csr_array(rows.multiply((np.arange(rows.shape[0]) % 6 > 1)[:, None])),
    "an empty bag": lambda rows: csr_array(rows.multiply((np.arange(rows.shape[0]) > 5)[:, None])),
}


@each_model
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("spoil", AWKWARD.values(), ids=list(AWKWARD))
def test_awkward_values_are_learned_from(variant, spoil):
    bags, truth = documents(120, width=400)
    learner = learner_of(bags := Bags(spoil(bags.instances), bags.offsets), variant)
    assert len(learner.fit({}).select(3).indices) == 3
    assert np.isfinite(learner.fit({1: (1,)}).scores()).all()
    model = learner.fit(labels_for(truth, range(40)))
    assert auc(model.scores()[40:], truth[40:] == 1) > 0.75
    assert model.class_scores(bags)[:, 1] == pytest.approx(model.scores(), abs=1e-3)


def test_nsk_is_the_papers_kernel_on_unit_tf_idf_instances():
    bags, truth = documents(40, width=400)
    counts = bags.instances.toarray().astype(float)
    bags_with = (counts.reshape(40, 6, -1).sum(axis=1) > 0).sum(axis=0)
    points = 8 * normalize(np.sqrt(counts) * (1 + np.log(41 / (np.maximum(bags_with, 1) + 1))))
    dots = points @ points.T
    for kernel, pairs in ("linear", dots), ("rbf", np.exp((2 * dots - 128) / 64)):
        gram = pairs.reshape(40, 6, 40, 6).mean(axis=(1, 3))
        expected = SVC(kernel="precomputed", tol=1e-6).fit(gram, truth).decision_function(gram)
        assert NSK(kernel).fit(list(bags), truth).decision_function(list(bags)) == pytest.approx(
            expected, abs=1e-3
        )


def test_left_out_values_are_those_of_a_refit():
    rng = np.random.default_rng(0)
    points, targets, noise = rng.normal(size=(12, 20)), rng.choice([-1.0, 1.0], 12), rng.random(12)
    kernel, groups = points @ points.T, np.array([0, 0, 0, 1, 1, *range(2, 9)])
    found = ridge.left_out_exactly(ridge.solve_exactly(kernel, targets, noise)[1], targets, groups)
    for bag, group in enumerate(groups):
        rest = groups != group
        weights, _ = ridge.solve_exactly(kernel[rest][:, rest], targets[rest], noise[rest])
        assert found[bag] == pytest.approx((kernel[bag, rest] + ridge.CONSTANT) @ weights)


@pytest.mark.parametrize("witness", [0, 2, 5])
def test_a_telling_sentence_is_the_key_instance_even_in_the_opening(witness):
    bags, truth = documents(200, witness=witness)
    model = learner_of(bags).fit(labels_for(truth, range(60)))
    assert (
        np.mean([each.key_instances[0].index == witness for each in model.explain(range(61, 200, 2))]) > 0.9
    )


def test_of_two_equal_passages_the_later_is_the_key_but_only_in_a_document():
    for width, key in (2**18, 5), (400, 0):
        bags, truth = documents(60, width=width)
        model = learner_of(bags).fit(labels_for(truth, range(60)))
        assert model.predict([bags[1][[5, 1, 2, 3, 4, 5]]])[0].key_instances[0].index == key


def test_the_cold_start_visits_every_subject_and_then_finds_more_of_one():
    bags, truth = documents(200, classes=5, sentences=1)
    learner = learner_of(bags)
    assert set(truth[learner.fit({}).select(8).indices]) == set(range(5))
    assert set(truth[learner.fit({3: (1,)}).select(10).indices]) == {3}


def test_copies_wait_for_a_later_batch():
    bags, truth = documents(50)
    tripled = np.tile(np.arange(50), 3)
    model = learner_of(bags.take(tripled), {"strategy": "most_positive"}).fit(labels_for(truth, range(20)))
    best, *others = model.select(11).indices
    assert len(set(tripled[[best, *others]])) == 11
    assert model.select(10, taken=[best]).indices == others


@each_model
@pytest.mark.parametrize("labeled", [[], [1, 3], range(1, 20)], ids=["explore", "similar", "trained"])
def test_nothing_depends_on_what_an_excluded_bag_holds(variant, labeled, monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_BAGS", 16)
    bags, truth = documents(64, width=400)
    training, results = TrainingSet(64, labels_for(truth, labeled), excluded={63}), []
    for last in 63, 1:
        learner = learner_of(bags.take([*range(63), last]), variant)
        learner.fit(training.labels).select(2)
        model = learner.fit(training)
        results.append([*model.scores()[:63], *model.select(5).indices])
    assert results[0] == pytest.approx(results[1], abs=1e-4)


def test_words_that_only_the_newest_bags_have_are_learned(monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_BAGS", 64)
    (old, _), (new, truth) = documents(512, classes=1), documents(100, seed=1)
    model = Learner(LearnerConfig(), Pool(old, new)).fit({512 + bag: (truth[bag],) for bag in range(20)})
    assert model.snapshot.sample.basis == 512
    assert auc(model.scores()[532:], truth[20:] == 1) > 0.95


@each_model
def test_many_labels_all_count(variant, monkeypatch):
    monkeypatch.setattr(base, "MAX_EXACT_LABELS", 200)
    monkeypatch.setattr(base, "BASIS_BAGS", (80, 80))
    bags, truth = documents(900, classes=5, width=400)
    truth = truth == 1
    pairs = {bag: str(bag // 2) for bag in range(600)}
    model = learner_of(bags, variant).fit(labels_for(truth, range(600)), pairs)
    assert auc(model.scores()[600:], truth[600:]) > 0.99
    chances = np.array([each.probability for each in model.explain(range(600, 900))])
    assert np.mean((chances - truth[600:]) ** 2) < 0.03
    assert len(model.doubts()) == 600


def test_classes_share_what_they_have_in_common_in_a_file():
    bags, truth = documents(120, classes=6)
    model = learner_of(bags, {"classes": list("abcdef")}).fit(labels_for(truth, range(90)))
    scorers = (loaded := load_model(io.BytesIO(saved(model)))).scorers
    assert len({id(scorer.rarity) for scorer in scorers.values()}) == 1
    assert loaded.predict(bags) == model.predict(bags)


def test_a_file_whose_indices_point_outside_is_refused():
    bags, truth = documents(20)
    arrays = dict(np.load(io.BytesIO(saved(learner_of(bags).fit(labels_for(truth, range(20)))))))
    arrays["1.weights.indices"] += bags.width
    np.savez(file := io.BytesIO(), **arrays)
    with pytest.raises(ValueError, match="damaged"):
        load_model(io.BytesIO(file.getvalue()))


def test_a_model_scores_bags_of_either_kind():
    bags, truth = documents(30, width=400)
    sparse, dense = list(bags), [bag.toarray() for bag in bags]
    for trained_on in sparse, dense:
        fitted = Auto().fit(trained_on, truth)
        assert fitted.decision_function(sparse) == pytest.approx(fitted.decision_function(dense))


def test_marks_help_the_first_labels_even_if_a_fifth_are_wrong():
    bags, truth = documents(300, width=400, sentences=30)
    learner, labels = learner_of(bags), labels_for(truth, range(10))

    def quality(*sentences):
        marks = {2 * number + 1: {sentence: (1,)} for number, sentence in enumerate(sentences)}
        return auc(learner.fit(TrainingSet(300, labels, marks=marks)).scores()[10:], truth[10:] == 1)

    assert quality(29, 29, 29, 29, 29) > quality()
    assert quality(29, 29, 29, 29, 3) > quality()


def test_a_description_reaches_bags_that_lack_its_word():
    bags, truth = documents(400, classes=10, width=400)
    word = csr_array(np.eye(400, dtype=np.float32)[[6]])
    scores = learner_of(bags).fit(TrainingSet(400, descriptions={1: word})).scores()
    lacking = bags.mean_of(bags.instances[:, [6]].toarray())[:, 0] == 0
    assert auc(scores[lacking], truth[lacking] == 1) > 0.95


def test_a_description_of_unknown_words_still_gives_queries():
    bags, _ = documents(50, width=400)
    model = learner_of(bags).fit(TrainingSet(50, descriptions={1: csr_array(np.eye(400)[[99]])}))
    assert np.isfinite(model.scores()).all()
    assert len(model.select(3).indices) == 3
