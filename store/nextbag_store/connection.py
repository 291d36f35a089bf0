"""Connections to Redis, and the check that a Redis keeps what it acknowledges."""

import contextlib
from typing import Any

import redis.exceptions as failures
from redis import Connection, ConnectionPool, Redis, ResponseError
from redis.backoff import ConstantBackoff
from redis.retry import Retry

from nextbag_store.errors import Invalid, Unavailable, Unsafe

REPLY_SECONDS = 20  # above the longest blocking read and the largest upload's script
CONNECT_SECONDS = 2
RETRY_SECONDS = 0.1
MAX_CONNECTIONS = 4096  # one for each waiting request
OLDEST_REDIS = 7

_DURABLE_SETTINGS = {
    "appendonly": "yes",
    "appendfsync": "always",
    "no-appendfsync-on-rewrite": "no",
    "maxmemory-policy": "noeviction",
}
_NAMES_IN_INFO = {"appendonly": "aof_enabled", "maxmemory-policy": "maxmemory_policy"}

# A script that declares no flags is refused wherever a write would be, though this one writes nothing.
_LIKE_A_WRITE = "#!lua\nreturn 1"


class _FailoverPool(ConnectionPool):  # type: ignore[misc]
    """After a failover the address leads to the new primary, but open connections stay with the old one."""

    def __init__(self, connection_class: Any = Connection, **options: Any) -> None:
        pool = self

        class LeavingReplicas(connection_class):  # type: ignore[misc]
            def read_response(self, *arguments: Any, **keywords: Any) -> Any:
                try:
                    return super().read_response(*arguments, **keywords)
                except failures.ReadOnlyError as error:
                    self.disconnect()
                    pool.disconnect(inuse_connections=False)
                    raise failures.ConnectionError(str(error)) from error

        super().__init__(LeavingReplicas, **options)


def connect(url: str, retries: int = 0) -> Redis:
    """A retried write can be applied twice, so only callers whose writes are idempotent may retry."""
    try:
        pool = _FailoverPool.from_url(
            url,
            socket_timeout=REPLY_SECONDS,
            socket_connect_timeout=CONNECT_SECONDS,
            max_connections=MAX_CONNECTIONS,
            retry=Retry(ConstantBackoff(RETRY_SECONDS), retries),
        )
    except ValueError:  # its message may quote the password
        raise Invalid(
            "A Redis URL has the form redis://:password@host:port, or rediss:// for TLS. "
            "Percent-encode any / ? # in the password."
        ) from None
    return Redis.from_pool(pool)


def _listed(settings: dict[str, str]) -> str:
    return ", ".join(f"`{name} {value}`" for name, value in sorted(settings.items()))


def _info(redis: Redis) -> dict[str, Any]:
    try:
        return dict(redis.info())
    except ResponseError:  # the user may not be allowed to ask
        return {}


def check_writable(redis: Redis) -> None:
    try:
        redis.eval(_LIKE_A_WRITE, 0)
    except failures.OutOfMemoryError:
        raise Unavailable(
            "Redis has reached its `maxmemory`. Delete a session, or raise the limit."
        ) from None


def check_server(redis: Redis) -> None:
    server = _info(redis)
    if int(server.get("redis_version", f"{OLDEST_REDIS}").partition(".")[0]) < OLDEST_REDIS:
        raise Unsafe(f"This is Redis {server['redis_version']}. Nextbag needs {OLDEST_REDIS} or later.")
    if server.get("cluster_enabled"):
        raise Unsafe("This Redis is part of a cluster. Nextbag needs one with `cluster-enabled no`.")


def check_durability(redis: Redis, *, confirmed: bool) -> None:
    info = _info(redis)
    actual = {
        name: {0: "no", 1: "yes"}.get(info[shown], info[shown])
        for name, shown in _NAMES_IN_INFO.items()
        if shown in info
    }
    with contextlib.suppress(ResponseError):
        actual |= redis.config_get(*_DURABLE_SETTINGS)
    if wrong := {name: value for name, value in actual.items() if value != _DURABLE_SETTINGS[name]}:
        wanted = {name: _DURABLE_SETTINGS[name] for name in wrong}
        raise Unsafe(f"This Redis could lose labels: it has {_listed(wrong)}. Set {_listed(wanted)}.")
    if len(actual) < len(_DURABLE_SETTINGS) and not confirmed:
        raise Unsafe(
            f"This Redis does not show its settings. Make sure that it has {_listed(_DURABLE_SETTINGS)}, "
            "then confirm that with --redis-is-durable."
        )
