"""Connections to Redis, and the check that a Redis keeps what it acknowledges."""

import contextlib
from typing import Any

from redis import Redis, ResponseError
from redis.backoff import ConstantBackoff
from redis.retry import Retry

from nextbag_store.errors import Invalid, Unsafe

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


def connect(url: str, retries: int = 0) -> Redis:
    """A retried write can be applied twice, so only callers whose writes are idempotent may retry."""
    try:
        return Redis.from_url(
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


def _listed(settings: dict[str, str]) -> str:
    return ", ".join(f"`{name} {value}`" for name, value in sorted(settings.items()))


def check_server(redis: Redis) -> None:
    server: dict[str, Any] = {}
    with contextlib.suppress(ResponseError):  # the user may not be allowed to ask
        server = redis.info()
    if int(server.get("redis_version", f"{OLDEST_REDIS}").partition(".")[0]) < OLDEST_REDIS:
        raise Unsafe(f"This is Redis {server['redis_version']}. Nextbag needs {OLDEST_REDIS} or later.")
    if server.get("cluster_enabled"):
        raise Unsafe("This Redis is part of a cluster. Nextbag needs one with `cluster-enabled no`.")


def check_durability(redis: Redis, *, confirmed: bool) -> None:
    actual: dict[str, str] = {}
    with contextlib.suppress(ResponseError):
        actual = redis.config_get(*_DURABLE_SETTINGS)
    if wrong := {name: value for name, value in actual.items() if value != _DURABLE_SETTINGS[name]}:
        wanted = {name: _DURABLE_SETTINGS[name] for name in wrong}
        raise Unsafe(f"This Redis could lose labels: it has {_listed(wrong)}. Set {_listed(wanted)}.")
    if len(actual) < len(_DURABLE_SETTINGS) and not confirmed:
        raise Unsafe(
            f"This Redis does not show its settings. Make sure that it has {_listed(_DURABLE_SETTINGS)}, "
            "then confirm that with --redis-is-durable."
        )
