import pytest

from nextbag import Conflict, InvalidRequest, NotFound
from tests.pools import label_queries, witness_pool
from tests.servers import wait_for_deletions


def test_a_new_session_stores_its_resolved_defaults(http):
    reply = http.post("/v1/sessions", json={"model": "nsk"})
    assert reply.status_code == 201
    made = reply.json()
    assert made["classes"] == ["negative", "positive"]
    assert made["model_options"] == {"kernel": "linear", "C": 1.0}
    assert made["smile"] == {"bags": 20, "noise": 0.1, "label_noise": 0}
    assert made["counts"]["bags"] == 0
    assert http.get(f"/v1/sessions/{made['id']}/next-query").json()["status"] == "exhausted"


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"id": "../up"}, "id"),
        ({"id": "line\n"}, "id"),
        ({"classes": ["a", "a"]}, "classes"),
        ({"classes": ["a"]}, "classes"),
        ({"positive_class": "apple"}, "positive_class"),
        ({"classes": ["a", "b", "c"], "positive_class": "a"}, "positive_class"),
        ({"model": "nsk", "model_options": {"K": 3}}, "K"),
        ({"smile": {"noise": 1}}, "smile.noise"),
        ({"viewer_url": "javascript:alert(1)"}, "viewer_url"),
        ({"colour": "red"}, "colour"),
    ],
)
def test_bad_settings_name_the_field(http, body, field):
    reply = http.post("/v1/sessions", json=body)
    assert (reply.status_code, reply.headers["Content-Type"]) == (422, "application/problem+json")
    assert reply.json()["errors"][0]["field"].endswith(field)


def test_an_id_is_taken_once_unless_the_request_is_a_retry(http):
    def create(key):
        return http.post("/v1/sessions", json={"id": "once"}, headers={"Idempotency-Key": key}).status_code

    assert [create("a"), create("a"), create("b")] == [201, 201, 409]
    unnamed = [
        http.post("/v1/sessions", json={}, headers={"Idempotency-Key": "c"}).json()["id"] for _ in range(2)
    ]
    assert unnamed[0] == unnamed[1]


def test_sessions_are_paged_in_the_order_made(client, http):
    made = [client.create_session().id for _ in range(3)]
    listed, cursor = [], "0"
    while cursor:
        page = http.get("/v1/sessions", params={"limit": 2, "cursor": cursor}).json()
        listed += [session["id"] for session in page["sessions"]]
        cursor = page["next_cursor"]
    assert listed[-3:] == made
    assert len(set(listed)) == len(listed)


def test_changing_the_model_keeps_the_labels(session, truth):
    label_queries(session, truth, 12)
    before = session.ranking(1)[0].score
    status = session.update(model="milic")
    assert (status.model_options["K"], status.counts.labeled) == (5, 12)
    assert session.ranking(1)[0].score != before


def test_classes_can_only_be_appended_and_the_featurizer_is_fixed(client):
    session = client.create_session(classes=["a", "b"], model="nsk")
    session.update(classes=["a", "b", "c"], featurizer={"name": "one"})
    session.add_bags(witness_pool()[0])
    assert session.answer("bag-000", "c").label == "c"
    with pytest.raises(InvalidRequest, match="appended"):
        session.update(classes=["b", "a", "c"])
    with pytest.raises(Conflict, match="featurizer"):
        session.update(featurizer={"name": "other"})


def test_a_recreated_id_inherits_nothing(client, session, truth):
    label_queries(session, truth, 5)
    session.delete()
    with pytest.raises(NotFound):
        session.status()
    again = client.create_session(session.id, model="nsk")
    again.add_bags({"only": [[1.0, 2.0]]})
    assert [query.bag_id for query in again.next_query(5)] == ["only"]
    assert list(again.history()) == []


def test_files_go_with_the_last_session_that_shares_them(server, client):
    def files():
        return {path.name for path in (server.data_dir / "files").iterdir()}

    first, before = client.create_session(model="nsk"), files()
    first.add_bags(witness_pool(bags=7, seed=77, prefix="shared")[0])
    own = files() - before
    first.answer("shared-000", "positive")
    second = client.create_session(pool_from=first.id, model="nsk")
    assert (second.status().counts.bags, second.status().counts.labeled) == (7, 0)
    first.delete()
    assert len(own) == 3
    assert own <= files()
    assert len(second.next_query(7)) == 7
    second.delete()
    wait_for_deletions(server.redis())
    assert not own & files()
