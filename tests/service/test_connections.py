"""Clients that are slow, that wait, or that do not speak HTTP properly."""

import contextlib
import json
import resource
import select
import socket

import pytest

from nextbag_schemas import limits
from nextbag_service.context import WAITING_PER_SESSION
from nextbag_service.server import THREADS
from tests.pools import label_queries, witness_pool
from tests.servers import Server, wait_for
from tests.service.wire import head, reply_on, send

PATIENCE_SECONDS = 20  # each of these crowds would block the API for a minute or more


@pytest.mark.parametrize(
    ("headers", "body", "status"),
    [
        (["Content-Length: 20"], "", 400),
        (["Content-Length: 20"], "{}", 400),
        (["Content-Length: many"], "{}", 400),
        (["Transfer-Encoding: chunked"], "2\r\n{}\r\n", 400),
        (["Transfer-Encoding: chunked"], "two\r\n{}\r\n0\r\n\r\n", 400),
        (["Transfer-Encoding: chunked"], "2\r\n{}\r\n0\r\nno colon\r\n\r\n", 400),
        ([f"Cookie: {'x' * 9000}"], "", 431),
    ],
)
def test_a_broken_request_is_refused_and_does_nothing(server, session, headers, body, status):
    session.next_query()
    with send(
        server, head(server, f"POST /v1/sessions/{session.id}/leases/release", *headers) + body
    ) as sent:
        sent.shutdown(socket.SHUT_WR)
        reply = reply_on(sent)
        assert (reply.status, json.load(reply)["status"]) == (status, status)
    assert len(list(session.leases())) == 1


def test_a_chunked_body_is_read_whole(http):
    assert http.post("/v1/sessions", content=iter([b'{"seed"', b": 7}"])).json()["seed"] == 7


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 4 * THREADS), hard))
    with Server(tmp_path_factory.mktemp("crowded"), "--workers=1") as server, server.client() as client:
        pool, truth = witness_pool()
        for name in ("busy", "calm"):
            session = client.create_session(name, model="nsk")
            session.add_bags(pool)
            label_queries(session, truth, 4)
        yield server


def answer(http, session_id, **params):
    body = {"bag_id": "bag-059", "skip": True}
    return http.post(f"/v1/sessions/{session_id}/answers", json=body, params=params, timeout=PATIENCE_SECONDS)


@pytest.mark.integration
@pytest.mark.parametrize(
    "kind", ["silent", "slow head", "slow body", "slow body, no token", "never hangs up"]
)
def test_a_crowd_of_slow_clients_starves_nobody(crowded, kind):
    text, count = {
        "silent": ("", 2 * THREADS + 100),
        "slow head": ("GET /healthz HTTP/1.1\r\nHo", THREADS + 100),
        "slow body": (
            head(crowded, "POST /v1/sessions/busy/answers", "Content-Length: 9") + "{",
            THREADS + 100,
        ),
        "slow body, no token": (
            "POST /v1/sessions HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{",
            THREADS + 100,
        ),
        "never hangs up": (head(crowded, "GET /healthz", "Connection: close"), 100),
    }[kind]
    with contextlib.ExitStack() as crowd, crowded.http() as http:
        connections = [crowd.enter_context(send(crowded, text)) for _ in range(count)]
        if kind == "never hangs up":
            reply_on(connections[-1])
        assert http.get("/healthz", timeout=PATIENCE_SECONDS).status_code == 200
        assert answer(http, "calm", next=1).json()["next"]["status"] == "ok"


@pytest.mark.integration
def test_a_crowd_waiting_for_a_model_starves_nobody(crowded):
    [worker], surplus = crowded.part("worker"), 20
    with contextlib.ExitStack() as crowd, crowded.http() as http:
        worker.suspend()
        crowd.callback(worker.resume)
        http.post("/v1/sessions/busy/answers", json={"bag_id": "bag-058", "label": 1}).raise_for_status()
        asking = head(crowded, f"GET /v1/sessions/busy/next-query?wait={limits.WAIT_SECONDS}")
        waiting = [crowd.enter_context(send(crowded, asking)) for _ in range(WAITING_PER_SESSION + surplus)]
        replies = select.poll()
        for connection in waiting:
            replies.register(connection, select.POLLIN)
        wait_for(lambda: len(replies.poll(0)) == surplus)

        assert http.get("/healthz", timeout=PATIENCE_SECONDS).status_code == 200
        recorded = answer(http, "busy", next=1, wait=limits.WAIT_SECONDS)
        assert (recorded.status_code, recorded.json()["next"]["stale"]) == (201, True)
        refusal = http.get("/v1/sessions/busy/ranking")
        assert (refusal.status_code, refusal.headers["Retry-After"]) == (503, "1")

        worker.resume()
        assert http.get("/v1/sessions/calm/ranking").status_code == 200
        assert sum(json.load(reply_on(connection))["stale"] for connection in waiting) == surplus
