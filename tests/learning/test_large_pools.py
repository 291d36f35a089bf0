"""What `auto` does to stay quick on many bags, huge bags and many classes."""

import io

import numpy as np
import pytest

from nextbag_learning import Bags, Learner, LearnerConfig, Pool, load_model
from nextbag_learning.models.auto.blend import HUGE_BAG, AutoMethod
from nextbag_learning.querying.field import LARGE_POOL, draw_field

BAGS = LARGE_POOL + 4000


def pool_of(instances):
    _, size, width = instances.shape
    parts = np.array_split(instances.astype(np.float32), 2)
    return Pool(*(Bags(part.reshape(-1, width), np.arange(len(part) + 1) * size) for part in parts))


def learner_on(pool, threads=1, **settings):
    return Learner(LearnerConfig.from_settings(settings), pool, threads=threads)


@pytest.fixture(scope="module")
def large():
    rng = np.random.default_rng(0)
    instances, positive = rng.normal(size=(BAGS, 2, 4)), rng.random(BAGS) < 0.3
    instances[positive, 0, :2] += 3
    return pool_of(instances), {bag: (int(positive[bag]),) for bag in range(60)}


def test_a_query_from_a_large_pool_is_near_the_boundary_without_a_pass_over_it(large, monkeypatch):
    pool, labels = large
    model, blocked = learner_on(pool).fit(labels), np.arange(BAGS) % 5 == 0
    with monkeypatch.context() as patch:
        patch.setattr(AutoMethod, "score_pool", None)
        chosen = model.select(4, blocked).indices
        said = model.explain(chosen)
    assert len(set(chosen) - set(labels)) == 4 and not blocked[chosen].any()
    assert model.margins()[chosen[0]] <= np.quantile(model.margins(), 0.01)
    assert [each.score for each in said] == pytest.approx(model.scores()[chosen], abs=1e-4)
    assert model.select(4, blocked).indices == chosen  # now that every score is known
    assert learner_on(pool, threads=2).fit(labels).select(4, blocked).indices == chosen


@pytest.mark.parametrize("settings", [{"model": "nsk"}, {"model": "milic"}, {"strategy": "most_positive"}])
def test_other_models_and_searches_consider_every_bag(large, settings):
    pool, labels = large
    model = learner_on(pool, **settings).fit(labels)
    costs = np.array(-model.scores() if "strategy" in settings else model.margins())
    costs[list(labels)] = np.inf
    assert model.select(1).indices == [costs.argmin()]


@pytest.mark.parametrize(("share", "is_drawn"), [(0.5, True), (0.02, True), (0.001, False), (0.999, False)])
def test_a_field_grows_until_it_has_enough_on_the_rarer_side(share, is_drawn):
    rng = np.random.default_rng(0)
    scores, free = share - rng.random(100_000), rng.random(100_000) < 0.9
    field = draw_field(lambda bags: scores[None, bags], 2, free, rng)
    assert (field is not None) == is_drawn
    if is_drawn:
        bags, [found] = field
        assert len(set(bags)) == len(bags) and free[bags].all() and (found == scores[bags]).all()
        assert min((found > 0).sum(), (found < 0).sum()) >= 40


def test_the_key_instances_of_a_huge_bag_are_its_witnesses_with_their_own_scores():
    instances = np.random.default_rng(0).normal(size=(8, HUGE_BAG + 500, 8))
    instances[::2, 2400:2420, :4] += 4
    model = learner_on(pool_of(instances)).fit({bag: (1 - bag % 2,) for bag in range(6)})
    [said] = model.explain([6])
    keys = [key.index for key in said.key_instances]
    assert len(keys) == 5 and set(keys) <= set(range(2400, 2420))
    assert [key.score for key in said.key_instances] == pytest.approx(
        model.instance_scores(6)[keys], abs=1e-4
    )


def test_many_classes_share_their_support_in_the_file_and_score_alike_on_any_threads():
    rng = np.random.default_rng(0)
    instances, truth = rng.normal(size=(150, 3, 16)), np.arange(150) % 8
    instances[np.arange(150), 0, truth] += 4
    pool, labels = pool_of(instances), {bag: (int(truth[bag]),) for bag in range(80)}
    one, two = (learner_on(pool, threads, classes=list("abcdefgh")).fit(labels) for threads in (1, 2))
    two.save(file := io.BytesIO())
    loaded = load_model(io.BytesIO(file.getvalue()))
    assert len({id(scorer.support) for scorer in loaded.scorers.values()}) == 1
    expected = np.column_stack([one.scores(index) for index in range(8)])
    assert loaded.class_scores(list(instances)) == pytest.approx(expected, abs=1e-3)
