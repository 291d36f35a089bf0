import socket
import subprocess
import sys

import httpx
import numpy as np
import pytest

import nextbag
from nextbag import Bag, Client, InputError, NotAllowed, Unavailable, chunks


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
