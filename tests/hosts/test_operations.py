"""What an operator sees: outages, metrics and logs."""

import orjson
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from nextbag import Bag
from nextbag_cli.running.local_redis import find_server
from tests.pools import label_queries, witness_pool
from tests.servers import Server, all_gone, wait_for


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("log") / "stderr"


@pytest.fixture(scope="module")
def server(tmp_path_factory, log):
    find_server()  # or the log might open with a line about installing it
    options = ["--workers=1", "--log-level=debug"]
    with log.open("a") as file, Server(tmp_path_factory.mktemp("data"), *options, stderr=file) as running:
        yield running


@pytest.fixture(scope="module")
def client(server):
    return server.client()


@pytest.fixture(scope="module")
def http(server):
    return server.http()


def lines_of(log):
    *whole, _still_being_written = log.read_bytes().split(b"\n")
    return list(map(orjson.loads, whole))


def test_metrics_count_rounds_failures_and_waiting_jobs(server, client, http, session, truth):
    def metrics():
        families = text_string_to_metric_families(http.get("/metrics").text)
        samples = [sample for family in families for sample in family.samples]
        return {(each.name.removeprefix("nextbag_"), *each.labels.values()): each.value for each in samples}

    label_queries(session, truth, 5)
    session.next_query(wait=60)
    found = wait_for(lambda: (now := metrics())["round_seconds_count",] >= 5 and now["workers",] and now)
    assert found["retrain_seconds_bucket", "+Inf"] == found["retrain_seconds_count",] >= 5
    assert min(found["round_seconds_sum",], found["retrain_seconds_sum",]) > 0
    assert (found["workers",], found["retrain_failures_total",]) == (1, 0)

    [worker], broken = server.part("worker"), client.create_session(model="nsk")
    broken.next_query(wait=60)
    worker.suspend()
    try:
        before = set((server.data_dir / "files").iterdir())
        broken.add_bags([Bag("lost", [[7.0]])])
        for path in set((server.data_dir / "files").iterdir()) - before:
            path.unlink()
        wait_for(lambda: broken.status().training and metrics()["queue_depth", "training"] > 0)
    finally:
        worker.resume()
    wait_for(lambda: metrics()["retrain_failures_total",] > 0)
    assert "FileNotFoundError" in broken.status().training_error


def test_without_redis_the_api_says_when_to_try_again(server, http, log, session):
    supervisor, path = psutil.Process(server.process.pid), f"/v1/sessions/{session.id}"
    answer = {"json": {"bag_id": "bag-000", "label": 1}, "headers": {"X-Request-Id": "in-the-outage"}}
    supervisor.suspend()  # or it would restart Redis
    try:
        [redis] = server.part("redis")
        redis.kill()
        wait_for(lambda: all_gone([redis]))
        for reply in (
            http.post(f"{path}/answers", **answer),
            http.get(f"{path}/next-query"),
            http.get("/readyz"),
        ):
            assert (reply.status_code, reply.headers["Retry-After"]) == (503, "1")
            assert reply.headers["Content-Type"] == "application/problem+json"
        assert http.get("/healthz").status_code == 200
    finally:
        supervisor.resume()
    assert list(session.history()) == []
    assert not session.answer_and_next("bag-000", 1, wait=60).stale
    about_it = [line for line in lines_of(log) if line.get("request_id") == "in-the-outage"]
    assert [line["level"] for line in about_it] == ["warning", "info"]


def test_logs_are_json_with_request_ids_and_no_secrets(server, client, http, log):
    session = client.create_session(model="nsk")
    session.add_bags(witness_pool(bags=3, prefix="patient")[0])
    token = client.issue_token("a-real-name", session=session.id).token
    path = f"/v1/sessions/{session.id}/display"
    reply = server.http(token).get(path, params={"bag_id": "patient-000"})
    server.http("a-wrong-token").get(path)
    server.client(token).session(session.id).answer_and_next("patient-000", 1, wait=60)

    [line] = [line for line in lines_of(log) if line.get("request_id") == reply.headers["X-Request-Id"]]
    assert (line["method"], line["path"], line["status"]) == ("GET", path, 200)
    for secret in (server.token, token, "a-wrong-token", "a-real-name", "patient"):
        assert secret not in log.read_text()
