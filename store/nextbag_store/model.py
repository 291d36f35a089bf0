"""The published model: what workers write and readers wait for."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

import orjson

from nextbag_store.queue import POLL_SECONDS
from nextbag_store.session import StoredSession

RETRY_FAILED_MS = 5000  # the cause may have passed: a full disk, an unreachable file store


class ShortlistEntry(TypedDict):
    bag: int
    reason: str
    prediction: NotRequired[str]  # JSON, which the scripts pass on untouched


@dataclass(frozen=True)
class Shortlist:
    """The next bags to ask, in order. `drained` says why an annotator can have no more than these."""

    entries: Sequence[ShortlistEntry]
    drained: Mapping[str, str]
    drained_by_budget: Mapping[str, str]  # the same, should the label budget be full
    stopped: bool
    budget: int | None  # the most bags that may be labeled, half answered or in review
    releases: int  # of the demand that it answers


@dataclass(frozen=True)
class ModelStatus:
    version: int
    model_version: int
    signal: str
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
    result: dict[str, Any] = session.queue.report(session.uid, status.model_version, name, arguments)
    return result | {"stale": result["model_version"] < wanted}
