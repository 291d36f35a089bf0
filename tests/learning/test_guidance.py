"""Marks, descriptions, searches and queries about instances, for every model and both kinds of pool."""

import io

import numpy as np
import pytest

from nextbag_learning import TrainingSet, load_model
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
