import os
import signal
import stat

import pytest

from nextbag import Client
from nextbag_cli.demo import demo_bags
from tests.pools import label_queries, witness_pool
from tests.servers import NEXTBAG, Server, all_gone, refusal, running, wait_for
from tests.service.wire import head, reply_on, send


def test_answers_and_the_next_question_survive_kill_9_of_everything(tmp_path):
    pool, truth = witness_pool()
    with Server(tmp_path, "--workers=1") as server:
        session = server.client().create_session()
        session.add_bags(pool)
        answered = label_queries(session, truth, 20)
        [before] = session.next_query()
        server.kill()

        server.start()
        redis = server.redis()
        assert redis.delete(*redis.keys("*lease*"), *redis.keys("*model*")) == 4
        assert [answer.bag_id for answer in session.history()] == answered
        assert session.next_query(wait=60).queries[0].bag_id == before.bag_id


@pytest.mark.integration
def test_serve_restarts_its_parts_guards_its_directory_and_leaves_no_orphans(tmp_path):
    pool, truth = witness_pool()
    with Server(tmp_path / ("a long name, " * 9), "--workers=1") as server:
        session = server.client().create_session(model="nsk")
        session.add_bags(pool)
        for part in ("worker", "api", "redis", "queue"):
            [victim] = server.part(part)
            victim.kill()
            label_queries(session, truth, 2)
        assert session.status().counts.labeled == 8
        assert not session.next_query(wait=60).stale

        assert "already using" in refusal("serve", "--port=0", f"--data-dir={server.data_dir}")

        children = server.children()
        server.process.kill()
        wait_for(lambda: all_gone(children))


@pytest.mark.integration
def test_a_request_under_way_at_sigterm_is_finished(tmp_path):
    with Server(tmp_path, "--workers=0") as server:
        session = server.client().create_session(model="nsk")
        session.add_bags({"a": [[1.0]]})
        [api], children = server.part("api"), server.children()

        body, asking = b'{"bag_id": "a", "label": 1}', f"POST /v1/sessions/{session.id}/answers"
        with send(
            server, head(server, asking, f"Content-Length: {len(body)}", "Expect: 100-continue")
        ) as sent:
            assert sent.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"  # so the request is under way
            sent.sendall(body[:5])
            server.process.terminate()
            wait_for(lambda: not any(each.status == "LISTEN" for each in api.net_connections()))
            sent.sendall(body[5:])
            assert reply_on(sent).status == 201
        assert server.process.wait() == 0
        wait_for(lambda: all_gone(children))


def test_the_demo_needs_no_setup_and_stops_on_ctrl_c(monkeypatch, tmp_path):
    for name in ("NEXTBAG_URL", "NEXTBAG_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    with Server(tmp_path, "--workers=1", command="demo", token=None) as server:
        assert stat.S_IMODE((tmp_path / "token").stat().st_mode) == 0o600
        session = Client(data_dir=tmp_path).session("digits")
        truth = {bag.bag_id: holds_a_nine for bag, holds_a_nine in demo_bags()}
        label_queries(session, truth, 40)
        assert sum(truth[bag.bag_id] for bag in session.ranking(20, labeled=False)) >= 17

        children = server.children()
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait() == 0
        wait_for(lambda: all_gone(children))


@pytest.mark.integration
def test_only_a_terminal_is_shown_the_signed_in_link(tmp_path):
    with Server(tmp_path, "--workers=0") as server:
        server.process.terminate()
        assert server.token not in server.announcement + server.process.stdout.read()

    screen, terminal = os.openpty()
    command = (*NEXTBAG, "serve", f"--data-dir={tmp_path}", "--port=0", "--workers=0")
    with running(*command, stdout=terminal, env=server.environment()), os.fdopen(screen) as lines:
        os.close(terminal)
        assert next(line for line in lines if "#" in line).strip().endswith(f"/#token={server.token}")
