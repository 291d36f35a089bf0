"""Makes what was deleted leave the disks. Every API and worker process does this, so any one is enough."""

import logging
import threading
import time
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from redis import Redis, RedisError, ResponseError

from nextbag_store.errors import Unavailable
from nextbag_store.store import Store

ERASURES = "nextbag:erasures"  # counts deletions; each raises it in its last step
ERASED = "nextbag:erased"  # the count that Redis's log was last rewritten for
TURN = "nextbag:erasing"  # spaces the rewrites out, however many processes ask

ROUND_SECONDS = 5
AFTER_FAILURE_SECONDS = 30
REWRITE_SECONDS = 3600
POLL_SECONDS = 0.05

# A Redis at `maxmemory` refuses a plain SET, and that is just when people delete.
_SET_EVEN_IF_FULL = "#!lua flags=allow-oom\nreturn redis.call('SET', KEYS[1], unpack(ARGV))"

logger = logging.getLogger(__name__)


def keep_house(store: Store, file_cache: Path | None) -> None:
    """Returns at once, and goes on for as long as the process."""

    def rounds() -> None:
        chores: list[Callable[[], None]] = [store.collect, lambda: _erase_in_turn(store.redis)]
        if file_cache:
            chores.append(lambda: _sweep(store.redis, file_cache))
        while True:
            for chore in chores:
                try:
                    chore()
                except (OSError, RedisError, Unavailable) as error:
                    logger.debug("Housekeeping is put off: %s", error)
                except Exception:
                    logger.exception("Housekeeping failed")
            time.sleep(ROUND_SECONDS)

    threading.Thread(target=rounds, name="housekeeping", daemon=True).start()


def _sweep(redis: Redis, file_cache: Path) -> None:
    """Whoever deletes a file from S3 can remove only their own host's copy."""
    cached = [path for path in file_cache.iterdir() if path.is_file()]
    with redis.pipeline(transaction=False) as pipeline:
        for path in cached:
            pipeline.exists(f"nextbag:holders:{path.name}")
        for path, is_held in zip(cached, pipeline.execute(), strict=True):
            if not is_held:
                path.unlink(missing_ok=True)


def _set(redis: Redis, key: str, *arguments: object) -> bool:
    return bool(redis.eval(_SET_EVEN_IF_FULL, 1, key, *arguments))


def _unerased(redis: Redis) -> int | None:
    """A log that was never rewritten for us may hold what an earlier release deleted."""
    erasures, erased = redis.mget(ERASURES, ERASED)
    return None if erased == (erasures or b"0") else int(erasures or 0)


def _erase_in_turn(redis: Redis) -> None:
    is_my_turn = _unerased(redis) is not None and _set(redis, TURN, 1, "NX", "EX", ROUND_SECONDS - 1)
    if is_my_turn and not erase_from_log(redis):
        _set(redis, TURN, 1, "EX", AFTER_FAILURE_SECONDS)


def erase_from_log(redis: Redis, seconds: float = REWRITE_SECONDS) -> bool:
    """Has Redis write its log anew if anything was deleted since the last time. Says whether that is done."""
    deadline = time.monotonic() + seconds
    while (erasures := _unerased(redis)) is not None:
        if time.monotonic() > deadline:
            return False
        try:
            if _rewrite(redis, deadline):
                return _set(redis, ERASED, erasures)
        except ResponseError as error:
            if erasures:
                _warn(erasures, str(error))
            return False
    return True


def _rewrite(redis: Redis, deadline: float) -> bool:
    """False if it is worth another try. A rewrite that is already running shows the data as it was."""
    before = redis.info()
    if _is_rewriting(before):
        time.sleep(POLL_SECONDS)
        return False
    try:
        redis.bgrewriteaof()
    except ResponseError as error:
        if "in progress" in str(error):
            return False
        raise
    while _is_rewriting(after := redis.info()):
        if time.monotonic() > deadline:
            return False
        time.sleep(POLL_SECONDS)
    if after.get("aof_last_bgrewrite_status") != "ok":
        raise ResponseError("The rewrite failed. Redis's own log says why.")
    return bool(after.get("run_id") == before.get("run_id"))  # a restart ends a rewrite without a trace


def _is_rewriting(info: dict[str, object]) -> bool:
    return bool(info.get("aof_rewrite_in_progress") or info.get("aof_rewrite_scheduled"))


@lru_cache(1)
def _warn(erasures: int, cause: str) -> None:
    """Once for each deletion."""
    logger.warning("Deleted data stays in Redis's log until BGREWRITEAOF succeeds there: %s", cause)
