"""Handing bags to annotators, so that no two get the same one by accident."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict

from nextbag_store.errors import Unavailable
from nextbag_store.model import ModelStatus, ShortlistEntry, await_signal, request_catch_up
from nextbag_store.session import StoredSession

# A current model only has to list more bags, which is worth even an impatient caller's wait.
REFILL_SECONDS = 3.0


class LeasedQuery(ShortlistEntry):
    expires_at: int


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
class Demand:
    """Who holds what, and how many more bags each annotator who asked lately needs."""

    leases: Sequence[Lease]
    needs: Mapping[str, int]
    releases: int  # how many leases have ever been given back


class _FirstAttempt(TypedDict, total=False):
    version: int
    signal: str


def lease(session: StoredSession, annotator: str, n: int, wait: float, seconds: int | None = None) -> Leased:
    settings, started = session.settings, time.monotonic()
    first: _FirstAttempt = {}
    last_attempt = False
    while True:
        reply = session.run(
            "lease",
            annotator=annotator,
            n=n,
            seconds=seconds or settings["lease_seconds"],
            extend=seconds is not None,
            answers_per_bag=settings["answers_per_bag"],
            last_attempt=last_attempt,
            **first,
        )
        model = ModelStatus(**reply["model"])
        if "status" in reply:
            return Leased(reply["status"], list(reply["queries"]), model.model_version, reply["stale"])
        if last_attempt:
            raise Unavailable("No worker has chosen the next bags yet.")

        first = first or {"version": model.version, "signal": model.signal}
        if model.model_version < first["version"] or model.failed:
            request_catch_up(session, model)
            deadline = started + wait
        else:
            session.queue.request_training(session.uid, f"{model.signal}:{annotator}")
            deadline = started + max(wait, REFILL_SECONDS)
        last_attempt = model.failed or time.monotonic() >= deadline
        if not last_attempt:
            await_signal(session, model, deadline)


def demand(session: StoredSession) -> Demand:
    reply = session.run("demand")
    return Demand([Lease(**lease) for lease in reply["leases"]], reply["needs"], reply["releases"])


def renew(session: StoredSession, annotator: str, bags: Sequence[int] | None, seconds: int) -> list[Lease]:
    reply = session.run("change_leases", annotator=annotator, bags=bags, seconds=seconds)
    return [Lease(**lease) for lease in reply["leases"]]


def release(session: StoredSession, annotator: str, bags: Sequence[int] | None) -> list[Lease]:
    released = renew(session, annotator, bags, seconds=0)
    if released:  # the shortlist may have been chosen around these bags
        session.queue.request_training(session.uid, f"released:{released[0].expires_at}")
    return released
