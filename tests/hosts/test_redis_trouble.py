"""An operator's own Redis fails over, or fills up."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from redis import Redis, RedisError

from nextbag import NotFound
from nextbag_store.connection import connect
from tests.hosts.relay import Relay
from tests.pools import label_queries, witness_pool
from tests.servers import Server, external_redis, wait_for


@pytest.fixture
def replicated(tmp_path):
    """The one address of a primary and its replica, and a function that makes them change places."""
    with (
        external_redis(tmp_path / "first", "--repl-diskless-sync-delay", 0) as first,
        external_redis(tmp_path / "second", "--replicaof", "127.0.0.1", first) as second,
        Relay(first) as address,
    ):
        old, new = Redis("127.0.0.1", first), Redis("127.0.0.1", second)
        wait_for(lambda: new.info()["master_link_status"] == "up")

        def fail_over():
            old.execute_command("FAILOVER")
            wait_for(lambda: (old.info()["role"], new.info()["role"]) == ("slave", "master"))
            address.target = second

        yield f"redis://127.0.0.1:{address.port}", fail_over


@pytest.mark.parametrize(
    "write",
    [
        lambda redis: redis.set("a", 1),
        lambda redis: redis.eval("return redis.call('SET', 'a', 1)", 0),
        lambda redis: redis.pipeline().set("a", 1).execute(),
        lambda redis: redis.pipeline(transaction=False).set("a", 1).execute(),
    ],
    ids=["command", "script", "transaction", "pipeline"],
)
def test_one_refused_write_moves_every_connection_to_the_new_primary(replicated, write):
    url, fail_over = replicated
    api, worker = connect(url), connect(url, retries=3)
    worker.ping()
    with ThreadPoolExecutor(4) as threads:

        def on_each_connection(command):
            return list(threads.map(lambda _: command(api.pipeline(transaction=False)).execute(), range(4)))

        on_each_connection(lambda pipeline: pipeline.blpop(["nothing"], 0.1))
        fail_over()
        with pytest.raises(RedisError):
            write(api)
        on_each_connection(lambda pipeline: pipeline.blpop(["nothing"], 0.1).set("a", 1))
    assert write(worker)


@pytest.mark.integration
def test_labeling_goes_on_after_a_failover(replicated, tmp_path):
    (url, fail_over), (pool, truth) = replicated, witness_pool()
    with Server(tmp_path / "data", "--workers=1", f"--redis-url={url}") as server:
        session = server.client().create_session(model="nsk")
        session.add_bags(pool)
        label_queries(session, truth, 4)
        fail_over()
        label_queries(session, truth, 4)
        assert not session.next_query(wait=60).stale
        assert session.status().counts.labeled == 8


@pytest.mark.integration
def test_a_full_redis_is_not_ready_until_a_deletion_makes_room(tmp_path):
    with external_redis(tmp_path / "redis") as port:
        redis, url = Redis("127.0.0.1", port), f"redis://127.0.0.1:{port}"
        with Server(tmp_path / "data", "--workers=1", f"--redis-url={url}") as server:
            client, http = server.client(), server.http()
            large = client.create_session("large", model="nsk")
            large.add_bags({f"{number:0500}": [[1.0]] for number in range(20_000)})
            large.next_query(wait=60)
            redis.config_set("maxmemory", redis.info()["used_memory"] - 5_000_000)
            refusal = http.get("/readyz")
            assert (refusal.status_code, "maxmemory" in refusal.text) == (503, True)

            server.stop()
            server.start()  # as an operator might try first
            large.delete()
            with pytest.raises(NotFound):
                client.session("large")
            wait_for(lambda: http.get("/readyz").is_success)
            assert client.create_session().add_bags(witness_pool()[0]).added == 60
