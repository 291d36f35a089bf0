"""Brings what an earlier release stored in Redis up to today's format. Each step is safe to run again."""

from collections.abc import Callable

import orjson
from redis import Redis

from nextbag_store.format import FORMAT_VERSION, check_format
from nextbag_store.session import StoredSession

_KEY = "nextbag:format"
STEP_BAGS = 1000


def _index_for_leasing(session: StoredSession) -> None:
    """Format 2 looks up the audit and the started bags in Redis. The log and the labels stay as they are."""
    bags = [int(bag) for bag in session.redis.hkeys(session.key("standing"))]
    for start in range(0, len(bags), STEP_BAGS):
        session.run("reindex", bags=bags[start : start + STEP_BAGS])
    samples = [event.get("sample") for event in session.events() if event["kind"] == "audit"]
    with session.redis.pipeline() as pipeline:
        pipeline.delete(session.key("audit"), session.key("model"))
        if samples and samples[-1]:
            pipeline.rpush(session.key("audit"), *(bag for bag, _ in orjson.loads(samples[-1])))
        pipeline.execute()


_FROM_VERSION = {1: _index_for_leasing}


def open_database(redis: Redis, by_uid: Callable[[str], StoredSession]) -> None:
    """Writes nothing to a database that is up to date, so that a full one can be opened and emptied."""
    if not redis.exists(_KEY):
        redis.set(_KEY, FORMAT_VERSION, nx=True)
    found = redis.get(_KEY).decode()
    check_format(found, "The data in Redis")
    for version in range(int(found), FORMAT_VERSION):
        for uid in redis.hvals("nextbag:sessions"):
            _FROM_VERSION[version](by_uid(uid.decode()))
        redis.set(_KEY, version + 1)
        redis.incr("nextbag:erasures")  # what the earlier release deleted is still in Redis's own log
