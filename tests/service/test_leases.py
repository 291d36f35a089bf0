"""Leases across tabs, revoked tokens and undos, and the places that they hold in the label budget."""

import pytest

from tests.pools import label_queries
from tests.servers import wait_for


@pytest.fixture
def call(http, session):
    def send(method, path, **request):
        return http.request(method, f"/v1/sessions/{session.id}{path}", **request).raise_for_status().json()

    return send


def leased(session):
    return {(lease.annotator, lease.bag_id) for lease in session.leases()}


@pytest.mark.parametrize("other", ["second", ""])
def test_a_lease_lasts_until_every_tab_has_released_it(session, call, other):
    for tab in ("first", other):
        [query] = call("GET", "/next-query", params={"annotator": "ann", "tab": tab, "wait": 60})["queries"]
    assert call("POST", "/leases/release", json={"annotator": "ann", "tab": "first"}) == {"leases": []}
    assert session.next_query(annotator="bob").queries[0].bag_id != query["bag_id"]
    last = call("POST", "/leases/release", json={"annotator": "ann"} | ({"tab": other} if other else {}))
    assert [lease["bag_id"] for lease in last["leases"]] == [query["bag_id"]]


def test_a_lease_that_ran_out_is_retaken_only_if_the_bag_is_still_free(session, call):
    bag_ids = [query.bag_id for query in session.next_query(2, annotator="ann", lease_seconds=1)]
    wait_for(lambda: not leased(session))
    session.answer(bag_ids[0], "negative", annotator="bob")
    assert session.renew(bag_ids, annotator="ann") == []
    call("POST", "/leases/renew", json={"annotator": "ann", "bag_ids": bag_ids, "retake": True})
    assert leased(session) == {("ann", bag_ids[1])}


def test_revoking_an_annotators_last_token_frees_their_bags(client, session):
    tokens = [client.issue_token("revoked", session=session.id) for _ in range(2)]
    for name in ("revoked", "bob"):
        session.next_query(annotator=name)
    client.revoke_token(tokens[0].id)
    assert {name for name, _ in leased(session)} == {"revoked", "bob"}
    client.revoke_token(tokens[1].id)
    assert {name for name, _ in leased(session)} == {"bob"}


def test_undoing_a_skip_swaps_the_bag_for_the_one_that_took_its_place(session, truth, call):
    session.update(stopping={"label_budget": 3})
    label_queries(session, truth, 2)
    skip = session.skip(session.next_query().queries[0].bag_id)
    assert session.next_query().queries[0].bag_id != skip.bag_id
    call("DELETE", f"/answers/{skip.id}", params={"lease": True})
    assert label_queries(session, truth, 9) == [skip.bag_id]
    assert session.status().counts.labeled == 3


@pytest.mark.parametrize("answers_per_bag", [1, 2])
def test_undoing_a_skip_puts_no_label_over_a_full_budget(session, truth, call, answers_per_bag):
    session.update(stopping={"label_budget": 2}, answers_per_bag=answers_per_bag)
    label_queries(session, truth, answers_per_bag - 1, "ann")
    skip = session.skip(session.next_query(annotator="bob").queries[0].bag_id, annotator="bob")
    label_queries(session, truth, 2, "ann")
    call("DELETE", f"/answers/{skip.id}", params={"lease": True})
    assert leased(session) == set()
    label_queries(session, truth, 9, "bob")
    assert (session.status().counts.labeled, session.next_query(annotator="cy").status) == (2, "stopped")
