"""The published model: what workers write and readers wait for."""

import time
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

import orjson

from nextbag_store import jobs
from nextbag_store.queue import POLL_SECONDS
from nextbag_store.session import StoredSession

RETRY_FAILED_MS = 5000  # the cause may have passed: a full disk, an unreachable file store


class Shortlist(TypedDict):
    """What a worker publishes. `allotment.lua` decides who may have which bag."""

    chosen: list[int]  # the best of the bags that nobody has started, in order
    reason: NotRequired[str]
    instances: NotRequired[dict[str, int]]  # by bag: the one to ask about
    left_over: NotRequired[list[int]]  # every other open bag, where the model has no more to choose from
    predictions: dict[str, str]  # by bag; JSON, which the scripts pass on untouched
    held_back: list[int]  # bags that have joined the audit's groups
    stopped: bool


@dataclass(frozen=True)
class ModelStatus:
    version: int
    model_version: int
    signal: str
    last_deletion: int  # no report may come from a version that still has a deleted bag
    failed_version: int = 0
    failed_ms_ago: int = 0
    error: str | None = None

    @property
    def failed(self) -> bool:
        return self.failed_version >= self.version

    @property
    def training(self) -> bool:
        return self.model_version < self.version and not self.failed


def publish(session: StoredSession, version: int, shortlist: Shortlist) -> int:
    """Returns Redis's time in milliseconds, the clock of the log."""
    return int(session.run("publish", version=version, shortlist=orjson.dumps(shortlist).decode())["now"])


def publish_failure(session: StoredSession, version: int, error: str) -> None:
    session.run("publish", version=version, error=error)


def request_catch_up(session: StoredSession, status: ModelStatus) -> None:
    """The whole of crash recovery: whoever finds the model behind asks for it."""
    if status.training or (status.failed and status.failed_ms_ago > RETRY_FAILED_MS):
        session.queue.request_training(session.uid, status.version)


def model_status(session: StoredSession) -> ModelStatus:
    status = ModelStatus(**session.run("model_status"))
    request_catch_up(session, status)
    return status


def await_signal(session: StoredSession, status: ModelStatus, deadline: float) -> None:
    milliseconds = 1000 * min(POLL_SECONDS, deadline - time.monotonic())
    session.redis.xread({session.key("model-signals"): status.signal}, block=max(1, int(milliseconds)))


def report(session: StoredSession, name: str, wait: float, **arguments: Any) -> dict[str, Any]:
    """Asks a worker about a model that includes every write so far or, past `wait`, about the last one."""
    deadline = time.monotonic() + wait
    status = model_status(session)
    wanted = status.version
    while status.model_version < wanted and not status.failed and time.monotonic() < deadline:
        await_signal(session, status, deadline)
        status = model_status(session)
    version = max(status.model_version, status.last_deletion)
    result: dict[str, Any] = jobs.run(session.queue, session.uid, version, name, arguments)
    return result | {"stale": result["model_version"] < wanted}
