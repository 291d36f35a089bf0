"""Marks, descriptions, searches and queries about instances, for every model and both kinds of pool."""

import io

import numpy as np
import pytest

from nextbag_learning import ShuffleOptions, TrainingSet, load_model
from nextbag_learning.judging.validation import auc
from nextbag_learning.training import MarkTable
from tests.learning.pools import SPARSE_VARIANTS, VARIANTS, bags_for, labels_for, learner_for, planted

ARRAYS, TRUTH = planted()
ALL = VARIANTS | SPARSE_VARIANTS
every_variant = pytest.mark.parametrize("settings", ALL.values(), ids=ALL)
both_kinds = pytest.mark.parametrize("settings", [{}, {"sparse": True}], ids=["dense", "sparse"])


def pointing_at(feature, settings):
    """An instance from outside the pool that shows the class `feature`."""
    return bags_for([7 * np.eye(6, dtype=np.float32)[[feature]]], settings).instances


def reloaded(model):
    model.save(file := io.BytesIO())
    file.seek(0)
    return load_model(file)


def test_a_mark_of_one_class_denies_the_others_only_if_they_exclude_each_other():
    marks = {3: {0: (1,), 2: ()}}
    assert MarkTable.of(marks, 2, multi_label=False).denies.tolist() == [[True, False], [True, True]]
    assert MarkTable.of(marks, 2, multi_label=True).denies.tolist() == [[False, False], [True, True]]


def test_a_mark_on_no_instance_is_refused():
    with pytest.raises(ValueError, match="marks of bag 1 must be on instances 0 to"):
        learner_for(ARRAYS).fit(TrainingSet(120, marks={1: {99: (1,)}}))


@every_variant
def test_noes_alone_serve_as_negatives_and_label_nothing(settings):
    marks = {bag: {0: (int(TRUTH[bag]),)} for bag in range(21)} | {23: {0: (1,)}}
    model = learner_for(ARRAYS, settings).fit(
        TrainingSet(120, labels_for(TRUTH, range(1, 21, 2)), marks=marks)
    )
    assert model.trained
    assert auc(model.scores()[24:], TRUTH[24:] == 1) > 0.9
    assert model.labeled.tolist() == list(range(1, 21, 2))
    assert {0, 23} <= set(model.select(120).indices)
    assert set(model.doubts()) <= set(model.labeled.tolist())
    assert model.cross_validated_auc() is None


@every_variant
def test_instance_scores_are_those_of_the_key_instances_and_of_the_model_file(settings):
    learner = learner_for(ARRAYS, settings)
    assert learner.fit({}).instance_scores(5) is None
    model = learner.fit(labels_for(TRUTH, range(20)))
    scores, keys = model.instance_scores(31), model.explain([31])[0].key_instances
    assert len(scores) == len(ARRAYS[31])
    assert scores[[key.index for key in keys]] == pytest.approx([key.score for key in keys])
    assert reloaded(model).instance_scores(learner.pool[31], "negative") == pytest.approx(-scores)


@both_kinds
@pytest.mark.parametrize("strategy", ["simple_margin", "most_positive", "random"])
def test_asking_about_instances_reaches_each_once(settings, strategy):
    learner = learner_for(ARRAYS[:8], settings | {"ask": "instances", "strategy": strategy})
    labels, marks = {}, {}
    while (selection := learner.fit(TrainingSet(8, labels, marks=marks)).select(3)).indices:
        assert len(set(selection.indices)) == len(selection.indices)
        for bag, instance in zip(selection.indices, selection.instances, strict=True):
            assert bag not in labels
            assert instance not in marks.setdefault(bag, {})
            marks[bag][instance] = (int(TRUTH[bag] and instance == 0),)
            if marks[bag][instance] == (1,):
                labels[bag] = (1,)
    assert sorted(labels) == [1, 3, 5, 7]
    assert all(len(marks[bag]) == len(ARRAYS[bag]) for bag in (0, 2, 4, 6))


@both_kinds
def test_a_search_finds_the_example_and_ignores_the_labels(settings):
    learner, example = learner_for(ARRAYS, settings), pointing_at(1, settings)
    scores, instances = learner.fit({}).search(example)
    assert auc(scores, TRUTH == 1) > 0.97
    assert [match.index for match in instances([1, 3, 5])] == [0, 0, 0]
    assert np.array_equal(learner.fit({0: (1,), 1: (0,)}).search(example).scores, scores)
    with pytest.raises(ValueError, match="the example has 3 features"):
        learner.fit({}).search(np.ones((1, 3)))


@every_variant
def test_a_description_ranks_the_pool_before_any_label(settings):
    learner = learner_for(ARRAYS, settings)
    model = learner.fit(TrainingSet(120, descriptions={1: pointing_at(1, settings)}))
    selection = model.select(4)
    assert (selection.reason, TRUTH[selection.indices].tolist()) == ("described", [1] * 4)
    assert (model.trained, len(model.labeled), model.explain([1])[0].prediction) == (False, 0, None)
    assert reloaded(model).class_scores(bags_for(ARRAYS, settings))[:, 1] == pytest.approx(
        model.scores(), abs=1e-3
    )


@every_variant
def test_a_misleading_description_gives_way(settings):
    learner, labels = learner_for(ARRAYS, settings), labels_for(TRUTH, range(30))
    model = learner.fit(TrainingSet(120, labels, descriptions={1: pointing_at(2, settings)}))
    assert auc(model.scores(), TRUTH == 1) > auc(learner.fit(labels).scores(), TRUTH == 1) - 0.02
    assert reloaded(model).class_scores(bags_for(ARRAYS, settings))[:, 1] == pytest.approx(
        model.scores(), abs=1e-3
    )
    assert model.cross_validated_auc() > 0.8


@both_kinds
def test_a_description_that_finds_nothing_shares_its_turns(settings):
    learner, words = learner_for(ARRAYS, settings), {1: pointing_at(2, settings)}
    reasons = [
        learner.fit(TrainingSet(120, labels_for(TRUTH, range(0, 2 * count, 2)), descriptions=words))
        .select(1)
        .reason
        for count in range(8, 14)
    ]
    assert reasons == ["described"] * 3 + ["explore", "described", "explore"]


@both_kinds
def test_after_a_few_positives_a_description_looks_for_a_negative(settings):
    learner, words, labels = learner_for(ARRAYS, settings), {1: pointing_at(1, settings)}, {}
    for _ in range(6):
        labels |= labels_for(
            TRUTH, learner.fit(TrainingSet(120, labels, descriptions=words)).select(1).indices
        )
    assert learner.fit(labels).trained


@both_kinds
def test_a_description_of_the_negative_class_counts_against_the_positive(settings):
    model = learner_for(ARRAYS, settings).fit(TrainingSet(120, descriptions={0: pointing_at(1, settings)}))
    assert auc(model.scores(), TRUTH == 1) < 0.1


@both_kinds
@pytest.mark.parametrize("multi_label", [False, True])
def test_descriptions_find_the_classes_that_have_no_example(settings, multi_label):
    arrays, truth = planted(classes=4)
    learner = learner_for(arrays, settings | {"classes": list("abcd"), "multi_label": multi_label})
    words = {index: pointing_at(index, settings) for index in (1, 2, 3)}
    first = learner.fit(TrainingSet(120, descriptions=words)).select(6)
    assert truth[first.indices].tolist() == [1, 2, 3, 1, 2, 3]

    model = learner.fit(
        TrainingSet(120, labels_for(truth, np.flatnonzero(truth < 3)[:12]), descriptions=words)
    )
    assert model.trained
    assert auc(model.scores(3), truth == 3) > 0.9
    assert model.scores(3).max() < 0
    assert 3 in truth[model.select(2).indices]
    assert len(set(model.select(200).indices)) == 108
    assert reloaded(model).predict(bags_for(arrays[:3], settings))[1].prediction in ("b", ["b"])


@pytest.mark.parametrize("marked", [1, 4])
def test_shuffled_positives_hold_a_witness_as_often_as_real_ones_have_a_mark(marked):
    sizes, positive, witnesses = np.full(8, 500), np.arange(8) < 4, 500 * np.arange(marked) + 7
    shuffled = ShuffleOptions().shuffle(sizes, positive, np.random.default_rng(0), witnesses)
    drawn = np.split(shuffled.rows, shuffled.offsets[1:-1])[:20]
    small = [rows for rows in drawn if len(rows) < 500]
    assert len(small) == 5 * marked
    assert all(np.isin(witnesses, rows).any() and rows.max() < 2000 for rows in small)


def test_a_mark_in_a_huge_bag_survives_its_reduction():
    rng = np.random.default_rng(0)
    slide, others = rng.normal(size=(50_000, 8)), rng.normal(size=(40, 3, 8))
    slide[31_234] = others[::2, 1] = 0.8  # too ordinary for a cover to keep
    learner = learner_for([slide, *others], {"model": "milic"})
    training = TrainingSet(41, {0: (1,), 2: (0,), 4: (0,)}, marks={0: {31_234: (1,)}})
    model = learner.fit(training)
    assert auc(model.scores()[1:], np.arange(40) % 2 == 0) > auc(
        learner.fit(training.labels).scores()[1:], np.arange(40) % 2 == 0
    )
    scorer = model.predictor.scorers[1]
    assert scorer.prototypes[-1] == pytest.approx(scorer.transform(slide[[31_234]])[0], abs=1e-5)

    labeled, shuffled = model._problems[1].shuffle_with_marks(model.snapshot)
    positives = np.split(shuffled.rows, shuffled.offsets[1:-1])[:20]
    assert all((labeled.instances[rows] == np.float32(0.8)).all(axis=1).any() for rows in positives)
