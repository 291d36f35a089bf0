"""What was deleted leaves every file of the data directory."""

import contextlib
import logging

import pytest
from redis import Redis

from nextbag import Bag, Media
from nextbag_store import housekeeping
from nextbag_store.housekeeping import erase_from_log
from tests.servers import Server, all_gone, external_redis, files_holding, wait_for

SECRET = "confidential"


def secret_session(client):
    """The word is in everything that a user can name."""
    session = client.create_session(f"{SECRET}-study", classes=[f"{SECRET}-a", f"{SECRET}-b"], model="nsk")
    media = Media("text/plain", f"{SECRET} words".encode())
    session.add_bags(Bag(f"{SECRET}-{at}", [[at]], meta={"note": SECRET}, media=media) for at in range(9))
    client.issue_token(f"{SECRET}-name", session=session.id)
    session.answer(f"{SECRET}-0", f"{SECRET}-a", annotator=f"{SECRET}-name")
    session.answer(f"{SECRET}-8", f"{SECRET}-b", annotator=f"{SECRET}-name")
    return session


def is_rewriting(redis):
    return redis.info()["aof_rewrite_in_progress"]


def start_slow_rewrite(redis, key_seconds=0.2):
    redis.config_set("rdb-key-save-delay", int(key_seconds * 1e6))
    wait_for(lambda: not is_rewriting(redis))
    redis.bgrewriteaof()
    redis.config_set("rdb-key-save-delay", 0)


def kill_everything(server):
    server.kill()
    server.start()


def kill_redis(server):
    [redis] = server.part("redis")
    redis.kill()
    wait_for(lambda: all_gone([redis]))


def test_a_deleted_session_leaves_the_directory_with_no_worker_running(tmp_path):
    with Server(tmp_path, "--workers=0") as server:
        client = server.client()
        client.create_session("kept").add_bags({"kept-bag": [[1.0]]})
        session = secret_session(client)
        assert {path.parts[0] for path in files_holding(tmp_path, SECRET)} == {"redis", "files"}
        session.delete()
        wait_for(lambda: not files_holding(tmp_path, SECRET))
        assert client.session("kept").bag("kept-bag").size == 1


@pytest.mark.integration
@pytest.mark.parametrize("mishap", [kill_everything, kill_redis])
def test_a_deleted_session_leaves_the_directory_after_a_kill(tmp_path, mishap):
    with Server(tmp_path, "--workers=1") as server:
        session = secret_session(server.client())
        session.next_query(wait=60, annotator=f"{SECRET}-name")
        session.export(tmp_path.with_suffix(".csv"))
        wait_for(lambda: server.redis().exists(housekeeping.ERASED))
        start_slow_rewrite(server.redis(), key_seconds=10)
        [unfinished] = wait_for(lambda: list((tmp_path / "redis").glob("temp-*")))
        session.delete()
        mishap(server)
        wait_for(lambda: not files_holding(tmp_path, SECRET))
        assert not unfinished.exists()


@pytest.mark.integration
def test_serve_erases_before_it_stops_and_not_again_when_it_starts(tmp_path):
    with Server(tmp_path, "--workers=0") as server:
        session = secret_session(server.client())
        wait_for(lambda: server.redis().exists(housekeeping.ERASED))
        server.redis().set(housekeeping.TURN, 1)  # so that the API does not get to it first
        session.delete()
        server.stop()
        assert files_holding(tmp_path, SECRET) == []
        logs = sorted((tmp_path / "redis").rglob("*.aof"))
        server.start()
    assert sorted((tmp_path / "redis").rglob("*.aof")) == logs


@contextlib.contextmanager
def redis_after_a_deletion(folder, *settings):
    with external_redis(folder, *settings) as port:
        redis = Redis("127.0.0.1", port)
        redis.mset({"secret": SECRET, "other": 1})

        def delete():
            redis.pipeline().delete("secret").incr(housekeeping.ERASURES).execute()

        yield redis, delete


def test_a_rewrite_that_began_before_the_deletion_does_not_count(tmp_path):
    with redis_after_a_deletion(tmp_path) as (redis, delete):
        start_slow_rewrite(redis)
        delete()
        assert erase_from_log(redis)
        assert files_holding(tmp_path, SECRET) == []
        assert erase_from_log(redis)
        assert redis.info()["aof_rewrites"] == 2


def test_a_full_redis_is_erased_once(tmp_path):
    with redis_after_a_deletion(tmp_path) as (redis, delete):
        delete()
        redis.config_set("maxmemory", 1)
        assert erase_from_log(redis) and erase_from_log(redis)
        assert (files_holding(tmp_path, SECRET), redis.info()["aof_rewrites"]) == ([], 1)


@pytest.mark.parametrize(
    "forbidding",
    [
        ("--rename-command", "BGREWRITEAOF", ""),
        ("--user", "default", "on", "nopass", "~*", "+@all", "-@dangerous"),
    ],
)
def test_the_operator_of_a_redis_that_forbids_rewrites_is_told_once(caplog, tmp_path, forbidding):
    with redis_after_a_deletion(tmp_path, *forbidding) as (redis, delete):
        erase_from_log(redis)
        assert caplog.records == []
        delete()
        erase_from_log(redis)
        erase_from_log(redis)
        [(_, level, message)] = caplog.record_tuples
        assert (level, "BGREWRITEAOF" in message) == (logging.WARNING, True)
