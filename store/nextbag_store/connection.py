"""Connections to Redis, and the check that a Redis keeps what it acknowledges."""

from typing import Any

from redis import Redis, ResponseError
from redis.backoff import ConstantBackoff
from redis.retry import Retry

from nextbag_store.errors import Unsafe

REPLY_SECONDS = 20  # above the longest blocking read and the largest upload's script
CONNECT_SECONDS = 2
RETRY_SECONDS = 0.1
MAX_CONNECTIONS = 4096  # one for each waiting request

_DURABLE_SETTINGS = {
    "appendonly": "yes",
    "appendfsync": "always",
    "no-appendfsync-on-rewrite": "no",
    "maxmemory-policy": "noeviction",
}


def connect(url: str, retries: int = 0) -> Redis:
    """A retried write can be applied twice, so only callers whose writes are idempotent may retry."""
    return Redis.from_url(
        url,
        socket_timeout=REPLY_SECONDS,
        socket_connect_timeout=CONNECT_SECONDS,
        max_connections=MAX_CONNECTIONS,
        retry=Retry(ConstantBackoff(RETRY_SECONDS), retries),
    )


def check_durability(redis: Redis, *, confirmed: bool) -> None:
    wanted = ", ".join(f"`{name} {value}`" for name, value in _DURABLE_SETTINGS.items())
    try:
        actual: dict[str, Any] = {}
        for name in _DURABLE_SETTINGS:
            actual |= redis.config_get(name)
    except ResponseError:
        actual = {}
    for name, value in _DURABLE_SETTINGS.items():
        if actual.get(name, value) != value:
            raise Unsafe(
                f"This Redis could lose labels: it has `{name} {actual[name]}`. Set `{name} {value}`."
            )
    if len(actual) < len(_DURABLE_SETTINGS) and not confirmed:
        raise Unsafe(
            f"This Redis does not show its settings. Make sure that it has {wanted}, "
            "then confirm that with --redis-is-durable."
        )
