import io
import json

import numpy as np
import pytest

from nextbag import Bag, Conflict, InvalidRequest, Media, NotFound
from tests.pools import label_queries, witness_pool

GOOD = {"bag_id": "good", "instances": [[0.0] * 6]}
ROW = [1.0] * 6


def post_npz(http, session, save=np.savez, **arrays):
    body = io.BytesIO()
    save(body, **arrays)
    headers = {"Content-Type": "application/x-npz"}
    return http.post(f"/v1/sessions/{session.id}/bags", content=body.getvalue(), headers=headers)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"instances": []}, "empty"),
        ({"instances": [[]]}, "0 features"),
        ({"instances": [ROW, ROW[:5]]}, "Ragged"),
        ({"instances": [[float("nan"), *ROW[1:]]]}, "NaN"),
        ({"instances": [[float("-inf"), *ROW[1:]]]}, "infinity"),
        ({"instances": [[1e39, *ROW[1:]]]}, "1e+39"),
        ({"instances": [[10**400, *ROW[1:]]]}, "huge number"),
        ({"meta": {"id": 2**64}}, "64-bit"),
        ({"instances": [["1.5", *ROW[1:]]]}, "not a number"),
        ({"instances": [[None, *ROW[1:]]]}, "not a number"),
        ({"instances": [[True, *ROW[1:]]]}, "not a number"),
        ({"instances": ROW}, "not a list"),
        ({"instances": [ROW[:5]]}, "width"),
        ({"label": "apple"}, "Unknown class 'apple'"),
        ({"label": ["positive"]}, "multi_label"),
        ({"instance_meta": [{}, {}]}, "2 entries"),
        ({"meta": {"text": "x" * 70_000}}, "Larger"),
        ({"bag_id": "good"}, "twice"),
        ({"bag_id": "bag-001"}, "other data"),
    ],
)
def test_a_bad_bag_is_named_and_nothing_is_stored(http, session, fault, cause):
    bad = {"bag_id": "bad", "instances": [ROW]} | fault
    reply = http.post(f"/v1/sessions/{session.id}/bags", content=json.dumps({"bags": [GOOD, bad]}))
    assert reply.status_code in (409, 422)
    assert repr(bad["bag_id"]) in reply.json()["detail"]
    assert cause in reply.json()["detail"]
    assert session.status().counts.bags == 60


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"instances": np.array([ROW, ROW, [np.nan] * 6])}, "Bag 'b', instances: Instance 1 holds NaN"),
        ({"instances": np.full((3, 6), np.inf, np.float16)}, "infinity"),
        ({"instances": np.ones((3, 5))}, "wrong width"),
        ({"instances": np.full((3, 6), "1.5")}, "Must hold numbers"),
        ({"instances": np.ones(3)}, "dimension"),
        ({"offsets": [0, 3, 3]}, "Bag 'b', instances: The bag is empty"),
        ({"offsets": [0, 1, 4]}, "offsets"),
        ({"bag_ids": ["a"]}, "bag_ids"),
        ({"bag_ids": np.array(["a", "b"], dtype=object)}, "Object arrays"),
        ({"labels": [0, 2]}, "Bag 'b', label"),
    ],
)
def test_a_bad_npz_is_explained_and_nothing_is_stored(http, session, fault, cause):
    reply = post_npz(
        http, session, **{"instances": np.ones((3, 6)), "offsets": [0, 1, 3], "bag_ids": ["a", "b"]} | fault
    )
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]
    assert session.status().counts.bags == 60


@pytest.mark.parametrize("dtype", ["<f4", ">f8", "<f2", "<i2"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_npz_and_json_store_the_same_bag(http, client, dtype, order):
    session, rows = client.create_session(), np.arange(12).reshape(4, 3)
    arrays = {
        "offsets": [0, 1, 4],
        "bag_ids": [b"a", "ж".encode()],
        "labels": [np.nan, 1.0],
        "groups": [7, 7],
    }
    reply = post_npz(
        http, session, np.savez_compressed, instances=np.array(rows, dtype, order=order), **arrays
    )
    assert reply.json() == {"added": 2, "unchanged": 0, "labeled": 1}
    again = {"bags": [{"bag_id": "ж", "instances": rows[1:].tolist(), "label": True, "group": "7"}]}
    assert http.post(f"/v1/sessions/{session.id}/bags", json=again).json() == {
        "added": 0,
        "unchanged": 1,
        "labeled": 0,
    }


@pytest.mark.parametrize("bag_id", ["/data/slides/a b.svs", "画像/041.jpg", "007", "a:b\n<i>%2F", "?x=1&y#z"])
def test_any_text_is_a_bag_id(client, bag_id):
    session = client.create_session(model="nsk")
    session.add_bags(
        [Bag(bag_id, [[1, 2]], meta={"note": bag_id}, media=Media("text/plain", bag_id.encode()))]
    )
    [query] = session.next_query(annotator=bag_id)
    assert (query.bag_id, query.meta, query.media_type) == (bag_id, {"note": bag_id}, "text/plain")
    assert session.media(bag_id) == Media("text/plain", bag_id.encode())
    session.answer(bag_id, 1, annotator=bag_id)
    assert session.bag(bag_id).label == "positive"
    assert [answer.bag_id for answer in session.history(annotator=bag_id)] == [bag_id]


def test_the_bag_of_the_wrong_width_is_the_one_that_differs_from_the_session(http, session):
    narrow = [{"bag_id": name, "instances": [ROW[:5]]} for name in ("first", "second")]
    reply = http.post(f"/v1/sessions/{session.id}/bags", json={"bags": [*narrow, GOOD]})
    assert reply.json()["errors"][0]["bag_id"] == "first"


def test_json_as_windows_and_pandas_save_it(http, session):
    bag = {"bag_id": "ж", "instances": [ROW], "label": float("nan"), "group": ""}
    text = json.dumps({"bags": [bag]}, ensure_ascii=False, indent=1).replace("\n", "\r\n")
    reply = http.post(f"/v1/sessions/{session.id}/bags", content=text.encode("utf-8-sig"))
    assert reply.json() == {"added": 1, "unchanged": 0, "labeled": 0}
    assert "UTF-8" in http.post(f"/v1/sessions/{session.id}/bags", content=text.encode("utf-16")).text
    assert session.bag("ж").group is None


def test_half_a_character_is_refused(http, session):
    body = json.dumps({"bags": [GOOD | {"bag_id": "\ud800"}]})
    assert http.post(f"/v1/sessions/{session.id}/bags", content=body).status_code == 400


def test_an_upload_may_overlap_the_pool(session):
    uploaded = session.add_bags(witness_pool(bags=70)[0][55:])
    assert (uploaded.added, uploaded.unchanged) == (10, 5)
    assert [bag.bag_id for bag in session.bags()] == [f"bag-{number:03}" for number in range(70)]
    assert session.add_bags(witness_pool(bags=70)[0]).unchanged == 70


def test_importing_again_never_overrules_an_answer(client):
    session = client.create_session(model="nsk")
    session.add_bags([Bag("a", [[1]], label="positive"), Bag("b", [[2]]), Bag("c", [[3]])])
    session.answer_many([{"bag_id": "a", "label": "negative"}, {"bag_id": "b", "label": "negative"}])
    assert (
        session.add_bags([Bag(name, [[n]], label="positive") for n, name in enumerate("abc", 1)]).labeled == 1
    )
    assert [bag.label for bag in session.bags()] == ["negative", "negative", "positive"]
    with pytest.raises(Conflict, match="'c' was uploaded before with another label"):
        session.add_bags([Bag("c", [[3]], label="negative")])


def test_bags_added_mid_campaign_are_scored(session, truth):
    label_queries(session, truth, 12)
    session.add_bags([Bag("late", np.array([[9, 9, 0, 0, 0, 0]]), instance_meta=[{"span": [0, 4]}])])
    best = session.ranking(1)[0]
    assert (best.bag_id, best.key_instances[0].meta) == ("late", {"span": [0, 4]})


def test_media_are_only_of_safe_types_and_known_bags(http, session):
    with pytest.raises(InvalidRequest, match="content_type"):
        session.add_media({"bag-000": Media("image/svg+xml", b"<svg/>")})
    with pytest.raises(NotFound, match="nobody"):
        session.add_media({"nobody": Media("text/plain", b"")})
    session.add_media({"bag-000": Media("image/png", b"<script>"), "bag-001": Media("audio/wav", b"RIFF")})
    reply = http.get(f"/v1/sessions/{session.id}/media", params={"bag_id": "bag-001"})
    assert (reply.content, reply.headers["X-Content-Type-Options"]) == (b"RIFF", "nosniff")
    assert "sandbox" in reply.headers["Content-Security-Policy"]
