from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.pools import label_queries, witness_pool
from tests.servers import wait_for


def ids(reply):
    return [query.bag_id for query in reply]


@pytest.mark.parametrize("model", ["nsk", "milic", "auto"])
def test_each_query_is_closest_to_the_boundary_of_the_newest_model(session, truth, model):
    session.update(model=model)
    first = session.answer_many([{"bag_id": "bag-000", "label": 1}, {"bag_id": "bag-001", "label": 0}])
    reply, version = session.next_query(wait=60), first[-1].id
    for _ in range(12):
        [query] = reply
        assert (reply.model_version, reply.stale, query.reason) == (version, False, "margin")
        closest = min(abs(bag.score) for bag in session.ranking(labeled=False))
        assert abs(query.score) == pytest.approx(closest, abs=1e-5)
        reply, version = session.answer_and_next(query.bag_id, truth[query.bag_id], wait=60), version + 1


def test_the_cold_start_explores_then_goes_by_similarity(session):
    [query] = session.next_query()
    assert (query.reason, query.score, query.probability) == ("explore", None, None)
    session.release()
    session.answer("bag-000", "positive")
    [query] = session.next_query()
    assert (query.reason, query.bag_id) == ("similar", session.ranking(1, labeled=False)[0].bag_id)


def test_asking_again_gives_the_same_open_bags(session):
    first = ids(session.next_query(5))
    assert ids(session.next_query(5)) == first
    assert ids(session.next_query(2)) == first[:2]
    session.answer(first[1], "negative")
    assert ids(session.next_query(5))[:4] == [first[0], *first[2:]]


def test_an_undo_can_give_the_bag_back_to_its_annotator(session, http):
    def undo(answer):
        path = f"/v1/sessions/{session.id}/answers/{answer.id}"
        http.delete(path, params={"lease": "true"}).raise_for_status()

    [first] = ids(session.next_query(annotator="a"))
    answer = session.answer(first, "negative", annotator="a")
    [second] = ids(session.next_query(annotator="a"))
    undo(answer)
    assert first not in ids(session.next_query(100, annotator="b"))
    assert ids(session.next_query(2, annotator="a")) == [first, second]

    skip = session.skip(first, annotator="a")
    assert first in ids(session.next_query(100, annotator="b"))
    undo(skip)
    assert first not in ids(session.next_query(2, annotator="a"))


def test_annotators_at_once_never_get_the_same_bag(session, truth):
    with ThreadPoolExecutor(6) as pool:
        answered = list(pool.map(lambda name: label_queries(session, truth, 60, name), "abcdef"))
    assert sorted(bag_id for own in answered for bag_id in own) == sorted(truth)
    assert session.next_query().status == "exhausted"


def test_a_drained_shortlist_is_refilled_until_every_bag_is_leased(session):
    handed = [bag_id for name in range(7) for bag_id in ids(session.next_query(9, annotator=str(name)))]
    assert len(handed) == len(set(handed)) == 60
    assert session.next_query(annotator="late").status == "all_leased"
    released = {lease.bag_id for lease in session.release(annotator="2")}
    assert set(ids(session.next_query(20, annotator="late"))) == released


def test_a_lease_ends_unless_renewed_and_a_late_answer_counts(client):
    session = client.create_session(model="nsk")
    session.add_bags(witness_pool(bags=2)[0])
    kept, lost = ids(session.next_query(2, annotator="a"))
    session.release([lost], annotator="a")
    assert ids(session.next_query(annotator="slow", lease_seconds=1)) == [lost]
    before = next(lease for lease in session.leases() if lease.bag_id == kept)
    [renewed] = session.renew(annotator="a", lease_seconds=7200)
    assert (renewed.expires_at - before.expires_at).total_seconds() >= 5400

    assert wait_for(lambda: ids(session.next_query(2, annotator="b"))) == [lost]
    session.answer(lost, "positive", annotator="slow")
    assert session.bag(lost).label == "positive"
    assert session.next_query(annotator="b").status == "all_leased"


def test_a_skipped_bag_goes_only_to_others(session):
    session.next_query(annotator="other")
    session.release(annotator="other")
    skipped = [session.skip(query.bag_id, annotator="me").bag_id for query in session.queries(annotator="me")]
    assert len(skipped) == len(set(skipped)) == 60
    assert session.next_query(annotator="me").status == "exhausted"
    assert len(session.next_query(60, annotator="newcomer")) == 60


def test_an_excluded_bag_goes_to_nobody_until_that_is_undone(session):
    [query] = session.next_query(annotator="a")
    exclusion = session.exclude(query.bag_id)
    assert query.bag_id not in ids(session.next_query(60, annotator="a")) + ids(session.ranking())
    assert session.status().counts.excluded == 1
    session.undo(exclusion)
    assert ids(session.next_query(annotator="b")) == [query.bag_id]


def test_a_misspelt_parameter_is_refused(http, session):
    reply = http.get(f"/v1/sessions/{session.id}/next-query", params={"anotator": "a"})
    assert (reply.status_code, reply.json()["errors"][0]["field"]) == (422, "anotator")


def test_an_empty_parameter_is_one_not_given_and_a_repeated_one_is_refused(http, session):
    path = f"/v1/sessions/{session.id}"
    nameless = http.get(f"{path}/next-query", params={"annotator": None, "n": None}).json()
    assert [query["bag_id"] for query in nameless["queries"]] == ids(session.next_query())
    assert len(http.get(f"{path}/bags/", params={"cursor": None}).json()["bags"]) == 60
    assert http.get(f"{path}/bags", params={"bag_id": ""}).status_code == 422
    assert http.get(f"{path}/bags", params={"bag_id": ["bag-000", "bag-001"]}).status_code == 422
