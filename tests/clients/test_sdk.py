import socket
import subprocess
import sys
from pathlib import Path

import httpx
import numpy as np
import pytest

import nextbag
from nextbag import Bag, Client, Conflict, InputError, Media, NotAllowed, NotFound, Unavailable, chunks
from tests.pools import label_queries


def test_importing_the_sdk_loads_no_server_library():
    code = "import sys, nextbag; print(*{'flask', 'redis', 'sklearn', 'pyarrow', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_every_exported_name_exists():
    assert all(getattr(nextbag, name) for name in nextbag.__all__)


def test_a_large_pool_goes_up_in_chunks_and_in_order(monkeypatch, client):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 1000)
    bags = {f"b{number}": np.full((3, 8), number, np.float16) for number in range(100)}
    session = client.create_session(model="nsk")
    assert len(list(chunks.npz_chunks(bags))) == 5
    assert session.add_bags(bags).added == 100
    assert [bag.bag_id for bag in session.bags()] == list(bags)


def test_numpy_values_work_as_labels_and_metadata(client):
    session = client.create_session(model="nsk")
    session.add_bags(
        [Bag(np.str_("a"), np.eye(2), label=np.int64(1), meta={"size": np.float32(2), "xy": np.ones(2)})]
    )
    assert (session.bag("a").label, session.bag("a").meta) == ("positive", {"size": 2, "xy": [1, 1]})
    assert session.answer("a", np.False_).label == "negative"


@pytest.mark.parametrize(
    ("instances", "cause"),
    [
        ([[1, 2], [3]], "ragged"),
        ([], "empty"),
        ([["1", "2"]], "not numbers"),
        ([1, 2], "shape"),
        ([[1]], "1 features"),
    ],
)
def test_a_bad_array_is_named_before_anything_is_sent(client, instances, cause):
    session = client.create_session()
    with pytest.raises(InputError, match=f"'bad'.*{cause}"):
        session.add_bags({"good": [[1, 2]], "bad": instances})
    assert session.status().counts.bags == 0


def test_a_write_whose_reply_is_lost_is_retried_and_applied_once(monkeypatch, session):
    send, lost = httpx.HTTPTransport.handle_request, []

    def lose_the_first_reply(transport, request):
        response = send(transport, request)
        if not lost:
            lost.append(response.read())
            session.answer("bag-000", "negative", annotator="corrector")
            raise httpx.ReadError("lost")
        return response

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", lose_the_first_reply)
    session.answer("bag-000", "positive")
    assert [answer.label for answer in session.history()] == ["positive", "negative"]


def test_the_local_token_goes_to_no_other_service(monkeypatch, server, tmp_path):
    for name in ("NEXTBAG_URL", "NEXTBAG_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "url").write_text(server.url)
    (tmp_path / "token").write_text(server.token)
    assert Client(data_dir=tmp_path).create_session().status().counts.bags == 0
    with pytest.raises(NotAllowed, match="NEXTBAG_TOKEN"):
        Client("https://elsewhere.invalid", data_dir=tmp_path)


def test_an_absent_service_says_what_to_do():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        client = Client(f"http://127.0.0.1:{reserved.getsockname()[1]}", "token", retry_seconds=0.1)
        with pytest.raises(Unavailable, match="nextbag serve"):
            client.create_session()


def test_an_id_names_its_bag_in_the_form_that_it_was_uploaded_in(client):
    session = client.create_session(model="nsk")
    ids = [np.int64(5), 7.0, Path("/slides/a.svs"), "é".encode()]
    session.add_bags({bag_id: np.eye(2) for bag_id in ids})
    assert [bag.bag_id for bag in session.bags()] == ["5", "7", "/slides/a.svs", "é"]
    session.next_query(4)
    assert len(session.renew(ids)) == len(session.release(ids)) == 4
    session.add_media({bag_id: Media("text/plain", b"words") for bag_id in ids})
    session.answer_many({"bag_id": bag_id, "label": 1} for bag_id in ids)
    for bag_id in ids:
        session.answer_and_next(bag_id, 0)
        assert (session.bag(bag_id).label, session.media(bag_id).data) == ("negative", b"words")
        assert len(list(session.history(bag_id=bag_id))) == 2


def test_bags_whose_group_is_missing_from_a_data_frame_are_no_group(client):
    session = client.create_session(model="nsk")
    groups = [np.nan, np.float32("nan"), 12.0, 12]
    session.add_bags(Bag(f"b{at}", np.eye(2), group=group) for at, group in enumerate(groups))
    assert [bag.group for bag in session.bags()] == [None, None, "12", "12"]


@pytest.mark.parametrize("bag_id", [None, np.nan, b"caf\xe9", "caf\udce9", "padded\0"])
def test_an_id_that_is_no_text_is_refused(session, bag_id):
    with pytest.raises(InputError, match="cannot be an id"):
        session.add_bags({bag_id: np.ones((1, 6))})


def test_media_that_is_not_bytes_is_refused():
    with pytest.raises(InputError, match="bytes, not str"):
        Media("text/plain", "words")


@pytest.mark.parametrize("writes", [1, 100])
def test_a_long_ranking_comes_from_one_model(monkeypatch, session, truth, writes):
    label_queries(session, truth, 10)
    monkeypatch.setattr("nextbag.session.SCORED_PAGE_SIZE", 20)
    send, flips = httpx.HTTPTransport.handle_request, list(truth)[:writes]

    def answer_between_pages(transport, request):
        if request.url.params.get("cursor") == "20" and flips:
            session.answer(flips.pop(), "positive", annotator="another")
        return send(transport, request)

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", answer_between_pages)
    if writes == 1:
        assert session.ranking(None) == session.ranking(None) and not flips
    else:
        with pytest.raises(Conflict, match="export"):
            session.ranking(None)


@pytest.mark.parametrize("session_id", ["", ".", "..", "photos/", "digits/bags"])
def test_a_path_is_no_session(client, session_id):
    with pytest.raises(NotFound, match="There is no session"):
        client.session(session_id)


def test_a_mistyped_address_or_token_is_named_and_no_secret_is_shown(server, session):
    with pytest.raises(InputError, match="port"):
        Client("http://127.0.0.1:80a", "secret")
    with pytest.raises(InputError, match="line break") as refusal:
        Client(server.url, "secret\nsecret")
    assert "secret" not in str(refusal.value)
    assert Client(session.link(), server.token).url == server.url
