import pytest

from nextbag import Bag, Conflict
from tests.pools import label_queries, witness_pool


def test_a_budget_is_never_overspent_and_can_be_raised(session, truth):
    session.update(stopping={"label_budget": 12})
    label_queries(session, truth, 9)
    batch = session.next_query(10)
    assert (len(batch), session.next_query(annotator="other").status) == (3, "all_leased")
    assert len(label_queries(session, truth, 60)) == 3
    assert session.next_query().status == "stopped"
    assert session.progress().stopping.stopped
    session.update(stopping={"label_budget": 13})
    assert session.next_query().status == "ok"


def test_a_skip_does_not_use_up_the_budget(session, truth):
    session.update(stopping={"label_budget": 1})
    [query] = session.next_query(annotator="a")
    assert session.next_query(annotator="b").status == "all_leased"
    session.skip(query.bag_id, annotator="a")
    assert len(label_queries(session, truth, 5, "a")) == 1


def test_half_answered_bags_hold_their_place_in_the_budget_unless_skipped(session, truth):
    session.update(stopping={"label_budget": 3}, answers_per_bag=2)
    first = label_queries(session, truth, 9, "a")
    assert len(first) == 3
    session.skip(first[0], annotator="b")
    assert len(label_queries(session, truth, 9, "b")) == 3
    assert len(label_queries(session, truth, 9, "a")) == 1
    assert (session.next_query(annotator="a").status, session.status().counts.labeled) == ("stopped", 3)


def test_a_skipped_bag_needs_a_place_in_the_budget_again(session, truth):
    session.update(stopping={"label_budget": 1}, answers_per_bag=2)
    for _ in range(8):  # more than a shortlist holds
        [bag_id] = label_queries(session, truth, 1, "a")
        session.skip(bag_id, annotator="b")
    [placed] = label_queries(session, truth, 1, "a")
    assert [query.bag_id for query in session.next_query(annotator="c")] == [placed]
    assert session.next_query(annotator="d").status == "all_leased"


def test_audit_bags_take_no_place_in_the_budget_however_they_stand(session, truth):
    session.update(stopping={"label_budget": 2}, answers_per_bag=2)
    tied, agreed, _ = label_queries(session, truth, session.start_audit(3), "a")
    session.answer(tied, truth[tied] == "negative", annotator="b")
    session.answer(agreed, truth[agreed], annotator="b")
    assert len(label_queries(session, truth, 9, "a")) == 2


def test_a_full_budget_offers_every_free_seat(session, truth):
    session.update(stopping={"label_budget": 20}, answers_per_bag=2)
    skips = [{"bag_id": bag_id, "skip": True} for bag_id in label_queries(session, truth, 20, "a")]
    session.answer_many([skip | {"annotator": "b"} for skip in skips])
    held = {query.bag_id for query in session.next_query(20, annotator="a")}
    assert set(label_queries(session, truth, 60, "c")) == held


def test_only_audit_bags_have_that_reason(session, truth):
    session.answer_many([{"bag_id": bag_id, "label": truth[bag_id]} for bag_id in list(truth)[6:]])
    session.start_audit(3)
    before = {query.bag_id: query.reason for query in session.next_query(6, annotator="a")}
    session.skip(next(iter(before)), annotator="a")
    assert [query.reason for query in session.next_query(annotator="b")] == ["audit"]
    after = {query.bag_id: query.reason for query in session.next_query(5, annotator="a")}
    assert after.items() < before.items()


def test_an_ended_audit_is_no_run_of_negatives(session):
    session.update(stopping={"negative_run": 3})
    session.answer("bag-000", "positive")
    sample = session.next_query(session.start_audit(6))
    session.answer_many([{"bag_id": query.bag_id, "label": 0} for query in sample])
    session.end_audit()
    assert session.next_query().status == "ok"


def test_a_run_of_negatives_stops_only_after_a_first_positive(session):
    session.update(stopping={"negative_run": 3})
    session.answer_many([{"bag_id": f"bag-00{number}", "label": 0} for number in (1, 2, 4)])
    assert session.next_query().status == "ok"
    session.answer_many([{"bag_id": f"bag-00{number}", "label": number == 0} for number in (0, 5, 7, 8)])
    assert session.next_query().status == "stopped"
    session.update(stopping={"negative_run": 3, "label_budget": 8, "combine": "all"})
    assert session.next_query().status == "ok"


@pytest.fixture
def large(client):
    pool, truth = witness_pool(bags=300)
    session = client.create_session(model="milic", stopping={"stability": 0.8})
    session.add_bags(
        Bag(bag.bag_id, bag.instances, group=f"g{number // 2}") for number, bag in enumerate(pool)
    )
    return session, truth


def test_stability_stops_at_a_fixed_count_however_the_answers_were_timed(client, large):
    session, truth = large
    asked = label_queries(session, truth, 300)
    assert 40 <= len(asked) < 150
    assert len(asked) % 10 == 0

    at_once = client.create_session(pool_from=session.id, model="milic", stopping={"stability": 0.8})
    at_once.answer_many([{"bag_id": bag_id, "label": truth[bag_id]} for bag_id in asked])
    assert at_once.next_query().status == "stopped"
    history = session.progress().history
    assert [each.stability for each in at_once.progress().history] == [each.stability for each in history]
    assert sum(history[-1].classes.values()) == len(asked)


def test_a_model_that_says_no_to_everything_is_never_stable(large):
    session, truth = large
    session.answer_many([{"bag_id": bag_id, "label": 0} for bag_id in list(truth)[:60]])
    assert session.next_query().status == "ok"


def test_an_audit_takes_whole_groups_and_never_trains_the_model(large):
    session, truth = large
    trained_on = {session.bag(bag_id).group for bag_id in label_queries(session, truth, 12)}
    before = [(bag.bag_id, bag.score) for bag in session.ranking(20)]
    size = session.start_audit(60)
    with pytest.raises(Conflict, match="already"):
        session.start_audit(10)
    assert "Too few positives" in session.progress().audit.quality[0].note

    session.update(stopping={"label_budget": 12})
    sample = session.next_query(size + 5)
    groups = {session.bag(query.bag_id).group for query in sample}
    assert {(query.reason, query.score) for query in sample} == {("audit", None)}
    assert len(sample) == size == 2 * len(groups)
    assert not groups & trained_on
    session.answer_many([{"bag_id": query.bag_id, "label": truth[query.bag_id]} for query in sample])

    assert [(bag.bag_id, bag.score) for bag in session.ranking(20)] == before
    progress = session.progress()
    auc = progress.audit.quality[0].auc
    assert 0.5 < auc.low <= auc.value <= auc.high <= 1
    assert progress.history[-1].audit_auc > 0.5
    session.end_audit()
    assert [(bag.bag_id, bag.score) for bag in session.ranking(20)] != before
