"""What `auto` does with embeddings. The contract tests run it too, as the variant `auto-detector`."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nextbag_learning import Bags, Learner, LearnerConfig, Pool, TrainingSet
from nextbag_learning.judging.validation import auc
from nextbag_learning.models.auto import directions
from nextbag_learning.models.auto.detector import Detector
from tests.learning.pools import labels_for, learner_for


def embeddings(count=80, size=24, width=64, strength=6.0, witnesses=1):
    """Bags with an offset and an oddity of their own. Odd ones start with witnesses, in one direction."""
    rng = np.random.default_rng(0)
    truth, thing = np.arange(count) % 2, rng.normal(size=width) / width**0.5
    offsets = rng.normal(size=(count, 1, 3)) @ rng.normal(0, 0.5, size=(3, width))
    arrays = rng.normal(size=(count, size, width)) + offsets
    arrays[:, -1] += 1.8 * rng.normal(size=(count, width))
    arrays[truth == 1, :witnesses] += strength * thing
    return arrays.astype(np.float32), truth


def auc_of_the_rest(model, truth):
    return auc(np.delete(model.scores(), model.labeled), np.delete(truth, model.labeled) == 1)


@pytest.mark.parametrize(
    ("size", "width", "counts", "expected"),
    [
        (24, 64, False, True),
        (3, 256, False, True),
        (3, 64, False, False),
        (24, 8, False, False),
        (24, 300, True, False),
    ],
)
def test_it_serves_embeddings_and_grids_but_not_counts(size, width, counts, expected):
    arrays, truth = embeddings(12, size, width)
    model = learner_for(arrays > 4 if counts else arrays).fit(labels_for(truth, range(4)))
    assert isinstance(model.predictor.scorers[1].prototypes, Detector) == expected


def test_it_finds_one_witness_though_every_bag_holds_something_odder():
    arrays, truth = embeddings(strength=10)
    model = learner_for(arrays).fit(labels_for(truth, range(20)))
    assert auc_of_the_rest(model, truth) > 0.95
    assert np.mean([each.key_instances[0].index == 0 for each in model.explain(range(21, 80, 2))]) > 0.9


def test_it_finds_what_is_faint_and_everywhere():
    arrays, truth = embeddings(strength=1.5, witnesses=24)
    assert auc_of_the_rest(learner_for(arrays).fit(labels_for(truth, range(30))), truth) > 0.9


def test_labels_that_mean_nothing_leave_it_unsure():
    arrays, truth = embeddings(strength=0)
    model = learner_for(arrays).fit(labels_for(truth, range(40)))
    chances = np.array([each.probability for each in model.explain(range(40, 80))])
    assert np.abs(chances - 0.5).mean() < 0.2


def test_shuffled_bags_reach_it():
    arrays, truth = embeddings(30)
    labels = labels_for(truth, range(10))
    off, on = (learner_for(arrays, {"smile": {"bags": bags}}).fit(labels).scores() for bags in (0, 20))
    assert not np.allclose(off, on, atol=1e-4)


def test_labels_past_those_that_teach_it_are_weighed_too(monkeypatch):
    monkeypatch.setattr("nextbag_learning.models.auto.detector.TEACHING_BAGS", 10)
    arrays, truth = embeddings(strength=10)
    assert auc_of_the_rest(learner_for(arrays).fit(labels_for(truth, range(50))), truth) > 0.95


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.lists(st.floats(-1e4, 1e4, width=32), min_size=1, max_size=5), min_size=1, max_size=4))
def test_a_soft_maximum_lies_between_the_mean_and_the_maximum(responses):
    bags = Bags.join([np.array(each, np.float32) for each in responses])
    for own, maximum in zip(responses, directions.soft_maxima(bags, bags.instances), strict=True):
        assert np.mean(own) - 0.01 <= maximum <= max(own) + 0.01


def with_marks(arrays, truth, labeled, marks):
    return learner_for(arrays).fit(TrainingSet(len(arrays), labels_for(truth, range(labeled)), marks=marks))


@pytest.mark.parametrize(("size", "width"), [(24, 64), (600, 64), (24, 12), (600, 12)])
def test_marks_teach_what_the_labels_alone_do_not(size, width):
    """The positives share two things, and the labels cannot tell which one matters."""
    arrays, truth = embeddings(40, size, width, strength=12, witnesses=1 + size // 200)
    arrays[[1, 3, *range(4, 40, 2)], 5:9, 0] += 20
    without, marked = (
        auc_of_the_rest(with_marks(arrays, truth, 4, marks), truth)
        for marks in ({}, {bag: {0: (1,)} for bag in (1, 3)})
    )
    assert marked > without + 0.1


def test_wrong_marks_fade():
    arrays, truth = embeddings(strength=10)
    marks = {bag: {23 if bag < 8 else 0: (1,)} for bag in range(1, 24, 2)}
    assert auc_of_the_rest(with_marks(arrays, truth, 24, marks), truth) > 0.95


@pytest.mark.parametrize("width", [12, 64])
def test_a_no_lowers_its_instance(width):
    arrays, truth = embeddings(width=width, strength=10)
    before = with_marks(arrays, truth, 2, {}).instance_scores(1)
    key = int(before.argmax())
    after = with_marks(arrays, truth, 2, {1: {key: (0,)}}).instance_scores(1)
    assert after[key] - after.mean() < 0.7 * (before[key] - before.mean())


@pytest.mark.parametrize("size", [24, 600])
def test_a_search_goes_by_what_is_odd_in_the_example(size):
    arrays, truth = embeddings(30, size, strength=16, witnesses=1 + size // 200)
    scores, instances = learner_for(arrays[2:]).fit({}).search(arrays[1, :12])
    assert auc(scores, truth[2:] == 1) > 0.95
    assert all(match.index <= size // 200 for match in instances([1, 3, 5]))


def test_an_empty_session_that_asks_about_instances_has_nothing_to_ask():
    assert Learner(LearnerConfig(ask="instances"), Pool()).fit({}).select(3).indices == []
