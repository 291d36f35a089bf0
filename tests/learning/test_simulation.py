from dataclasses import dataclass, field

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from nextbag_learning import Bags, Learner, LearnerConfig, Pool, Selection
from nextbag_learning.simulation import CannotSplit, Task, campaign, mean_auc, product, simulate, split


def numbered(classes, groups=None):
    """Bags whose one value is their number."""
    bags = Bags.from_arrays(np.arange(len(classes)).reshape(-1, 1, 1))
    return Task(bags, np.equal.outer(classes, np.unique(classes)), groups)


def numbers(bags):
    return bags.instances[:, 0].astype(int).tolist()


def learnable(truth, seed=0):
    """Each class of a bag plants one instance far along that class's axis."""
    instances = np.random.default_rng(seed).normal(size=(len(truth), 4, 6))
    bags, classes = np.nonzero(truth)
    instances[bags, classes, classes] += 5
    return Task(Bags.from_arrays(instances), truth)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.integers(2, 20), min_size=2, max_size=5), st.integers(1, 4), st.integers(0, 2**32))
def test_a_split_keeps_groups_whole_and_every_class_on_both_sides(groups_per_class, largest, seed):
    rng = np.random.default_rng(seed)
    class_of_group = np.repeat(np.arange(len(groups_per_class)), groups_per_class)
    sizes = rng.integers(1, largest + 1, size=len(class_of_group))
    groups = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    task = numbered(class_of_group[groups], groups)
    pool, test = split(task, seed)

    assert sorted(numbers(pool.bags) + numbers(test.bags)) == numbers(task.bags)
    assert not set(pool.groups) & set(test.groups)
    for side in pool, test:
        assert side.truth.any(axis=0).all()
        assert (side.truth == task.truth[numbers(side.bags)]).all()
    assert np.abs(test.truth.sum(axis=0) - task.truth.sum(axis=0) / 3).max() <= largest


def test_a_rare_class_reaches_both_sides_from_mixed_groups():
    task = numbered(np.isin(np.arange(90), [0, 50]), np.arange(90) // 3)
    assert {split(task, seed)[1].truth[:, 1].sum() for seed in range(20)} == {1}


@pytest.mark.parametrize(
    ("classes", "groups", "message"),
    [
        ([0] * 9 + [1], None, "two bags"),
        ([0] * 9, None, "two bags"),
        ([0, 1] * 5, np.zeros(10), "two groups"),
    ],
)
def test_too_few_bags_cannot_be_split(classes, groups, message):
    with pytest.raises(CannotSplit, match=message):
        split(numbered(classes, groups), 0)


def test_mean_auc_leaves_out_a_class_with_no_test_bag():
    rng = np.random.default_rng(0)
    truth, scores = rng.random((50, 3)) < [0.2, 0.5, 0], rng.normal(size=(50, 3)).round(1)
    assert mean_auc(truth, scores) == pytest.approx(roc_auc_score(truth[:, :2], scores[:, :2]))


@dataclass
class InOrder:
    """An outside baseline that asks for bags in upload order, and records what it is shown."""

    pool: list = field(default_factory=list)
    labels: dict = field(default_factory=dict)
    asked_at: list = field(default_factory=list)
    tested: list = field(default_factory=list)

    def __call__(self, bags, seed):
        self.pool = numbers(bags)
        return self.fit

    def fit(self, labels, groups):
        self.labels = labels
        return self

    def select(self, n):
        self.asked_at.append(len(self.labels))
        return Selection([bag for bag in range(len(self.pool)) if bag not in self.labels][:n], "random")

    def class_scores(self, bags):
        self.tested = numbers(bags)
        return bags.instances * [-1, 1]


def test_contenders_share_a_split_and_never_see_a_test_bag():
    first, second, steps = InOrder(), InOrder(), []
    task = numbered(np.arange(60) >= 30)
    curves = simulate(task, {"a": first, "b": second}, [5, 12], [0, 1], advance=lambda: steps.append(1))
    assert first == second
    assert sorted(first.pool + first.tested) == list(range(60))
    assert curves["a"].tolist() == [[1, 1], [1, 1]]
    assert len(steps) == 8


def test_label_counts_do_not_cut_batches_short():
    task, baseline = numbered(np.arange(30) % 2), InOrder()
    steps = campaign(baseline(task.bags, 0), task, [5, 12, 100], batch=8)
    assert [len(set(labeled)) for labeled, _ in steps] == [5, 12, 30]
    assert baseline.asked_at == [2, 10, 18, 26]


def test_a_campaign_asks_what_a_session_would():
    task, config = learnable(np.eye(2, dtype=bool)[np.arange(40) % 2]), LearnerConfig(seed=3)
    [(labeled, _)] = campaign(product(config)(task.bags, 3), task, [8])
    assert task.truth[labeled[:2]].any(axis=0).all()
    for count in range(2, 8):
        model = Learner(config, Pool(task.bags)).fit(task.labels(labeled[:count]))
        assert model.select(1).indices == [labeled[count]]


@pytest.mark.parametrize(
    ("truth", "session"),
    [
        (np.eye(2, dtype=bool)[np.arange(90) % 2], {}),
        (np.eye(4, dtype=bool)[np.arange(120) % 4], {"classes": list("abcd")}),
        (np.random.default_rng(0).random((120, 3)) < 0.3, {"classes": list("abc"), "multi_label": True}),
    ],
    ids=["two classes", "many classes", "multi-label"],
)
def test_the_product_learns(truth, session):
    contenders = {"default": product(LearnerConfig.from_settings(session))}
    few, many = simulate(learnable(truth), contenders, [2, 40], [0, 1], batch=10)["default"].mean(axis=0)
    assert few < many
    assert many > 0.85
