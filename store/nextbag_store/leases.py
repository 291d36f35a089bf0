"""Handing bags to annotators, so that no two get the same one by accident. `allotment.lua` decides."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

from nextbag_store.errors import Unavailable
from nextbag_store.model import ModelStatus, await_signal, request_catch_up
from nextbag_store.session import StoredSession

# A current model only has to list more bags, which is worth even an impatient caller's wait.
REFILL_SECONDS = 3.0
SPARE_BAGS = 3  # for annotators who arrive before the next model does


class LeasedQuery(TypedDict):
    bag: int
    reason: str
    expires_at: int
    prediction: NotRequired[str]  # JSON
    instance: NotRequired[int]


@dataclass(frozen=True)
class Leased:
    status: str
    queries: Sequence[LeasedQuery]
    model_version: int
    stale: bool


@dataclass(frozen=True)
class Lease:
    bag: int
    annotator: str
    expires_at: int


@dataclass(frozen=True)
class Wish:
    size: int
    without: frozenset[int]


@dataclass(frozen=True)
class ShortlistRequest:
    """What a worker must rank and explain, so that everyone who has asked lately can be served."""

    wishes: Sequence[Wish]
    started: frozenset[int]  # leased or voted on: not to be chosen, and what the chosen should differ from
    to_explain: Sequence[int]
    leased: Sequence[int]


@dataclass(frozen=True)
class BudgetStatus:
    is_full: bool
    voted: int  # open bags that wait for another annotator
    half_answered: int  # those of them that hold a place in the budget


def lease(
    session: StoredSession,
    annotator: str,
    n: int,
    wait: float,
    seconds: int | None = None,
    tab: str | None = None,
) -> Leased:
    request = {"annotator": annotator, "n": n, "seconds": seconds, "tab": tab}
    started, version, last_attempt = time.monotonic(), 0, False
    while True:
        reply = session.run("lease", **request, version=version or None, last_attempt=last_attempt)
        model = ModelStatus(**reply["model"])
        if "status" in reply:
            return Leased(reply["status"], list(reply["queries"]), model.model_version, reply["stale"])
        if last_attempt:
            raise Unavailable("No worker has chosen the next bags yet.")

        version = version or model.version
        if model.model_version < version or model.failed:
            request_catch_up(session, model)
            deadline = started + wait
        else:
            session.queue.request_training(session.uid, f"{model.signal}:{hash(annotator)}")
            deadline = started + max(wait, REFILL_SECONDS)
        last_attempt = model.failed or time.monotonic() >= deadline
        if not last_attempt:
            await_signal(session, model, deadline)


def _leases(reply: Any) -> list[Lease]:
    return [Lease(**lease) for lease in reply["leases"]]


def live(session: StoredSession) -> list[Lease]:
    return _leases(session.run("list_leases"))


def renew(
    session: StoredSession,
    annotator: str,
    bags: Sequence[int] | None,
    seconds: int | None,
    tab: str | None,
    retake: bool,
) -> list[Lease]:
    return _leases(
        session.run("renew", annotator=annotator, bags=bags, seconds=seconds, tab=tab, retake=retake)
    )


def release(
    session: StoredSession, annotator: str, bags: Sequence[int] | None = None, tab: str | None = None
) -> list[Lease]:
    released = _leases(session.run("release", annotator=annotator, bags=bags, tab=tab))
    if released:  # the shortlist may have been chosen around these bags
        session.queue.request_training(session.uid, f"released:{released[0].expires_at}")
    return released


def shortlist_request(session: StoredSession) -> ShortlistRequest:
    reply = session.run("shortlist_request", spare=SPARE_BAGS)
    return ShortlistRequest(
        [Wish(wish["size"], frozenset(map(int, wish["without"]))) for wish in reply["wishes"]],
        frozenset(map(int, reply["started"])),
        list(reply["to_explain"]),
        [lease.bag for lease in _leases(reply)],
    )


def budget_status(session: StoredSession) -> BudgetStatus:
    return BudgetStatus(**session.run("budget_status"))
