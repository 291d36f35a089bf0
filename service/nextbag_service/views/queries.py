from collections.abc import Sequence
from typing import Any

import orjson

from nextbag_schemas.base import PageArgs
from nextbag_schemas.queries import LeaseChoice, LeasePage, Leases, Queries, QueryArgs, Renewal
from nextbag_service.auth import acting_as, for_annotators, require_admin_for
from nextbag_service.context import service
from nextbag_service.replies import NO_PREDICTION, Reply, page_of, with_bags
from nextbag_service.routing import Blueprint
from nextbag_store import leases, pool
from nextbag_store.session import StoredSession

routes = Blueprint("Queries", "Which bag to label next, and who has which.")


def lease_queries(
    session: StoredSession,
    annotator: str,
    n: int,
    wait: float,
    seconds: int | None = None,
    tab: str | None = None,
) -> Reply:
    with service().waiting_room.seat(session.uid) as seated:
        leased = leases.lease(session, annotator, n, wait if seated else 0, seconds, tab)
    rows = [
        (orjson.loads(query["prediction"]) if "prediction" in query else NO_PREDICTION)
        | {"bag": query["bag"], "reason": query["reason"], "lease_expires_at": query["expires_at"]}
        | {"instance": query.get("instance")}
        for query in leased.queries
    ]
    asks_instances = session.settings.get("ask") == "instances"
    queries = [_with_question(query, asks_instances) for query in with_bags(session, rows, annotator)]
    return vars(leased) | {"queries": queries}


def _with_question(query: Reply, asks_instances: bool) -> Reply:
    """An audit or a second opinion can be about a whole bag. If no worker has chosen, any instance does."""
    instance = query["instance"]
    if asks_instances and instance is None and query["reason"] not in ("audit", "second_opinion"):
        marked = {mark["instance"] for mark in query["marks"]}
        instance = next((index for index in range(query["size"]) if index not in marked), None)
    places = query["instance_meta"]
    return query | {
        "instance": instance,
        "asked_meta": places[instance] if places and instance is not None else None,
    }


@routes.call("GET", "/next-query", query=QueryArgs, reply=Queries)
@for_annotators
def next_query(args: dict[str, Any], session: StoredSession) -> Reply:
    """Get the bags whose labels would teach the model most

    The reply reflects every acknowledged write, waiting up to `wait` seconds for the model. An annotator who
    asks again gets the same open bags, and nobody else gets them until the lease ends.
    """
    seconds = args.get("lease_seconds")
    require_admin_for("lease_seconds", seconds)
    annotator = acting_as(args.get("annotator"))
    return lease_queries(session, annotator, args["n"], args["wait"], seconds, args.get("tab"))


def _show(session: StoredSession, shown: Sequence[leases.Lease]) -> list[Reply]:
    return with_bags(session, [vars(lease) | {"annotator": lease.annotator or None} for lease in shown])


def _chosen(session: StoredSession, body: dict[str, Any]) -> tuple[str, list[int] | None]:
    annotator = acting_as(body.get("annotator"))
    return annotator, pool.numbers_of(session, body["bag_ids"]) if "bag_ids" in body else None


@routes.call("GET", "/leases", query=PageArgs, reply=LeasePage)
def list_leases(args: dict[str, Any], session: StoredSession) -> Reply:
    """List the open leases, soonest to end first"""
    page = page_of("leases", leases.live(session), **args)
    return page | {"leases": _show(session, page["leases"])}


@routes.call("POST", "/leases/renew", body=Renewal, reply=Leases)
@for_annotators
def renew_leases(body: dict[str, Any], session: StoredSession) -> Reply:
    """Keep bags for longer

    The reply lists the leases that were renewed. One that has already ended is not among them, unless
    `retake` got it back.
    """
    require_admin_for("lease_seconds", "lease_seconds" in body)
    annotator, bags = _chosen(session, body)
    renewed = leases.renew(
        session, annotator, bags, body.get("lease_seconds"), body.get("tab"), body["retake"]
    )
    return {"leases": _show(session, renewed)}


@routes.call("POST", "/leases/release", body=LeaseChoice, reply=Leases)
@for_annotators
def release_leases(body: dict[str, Any], session: StoredSession) -> Reply:
    """Give bags back unanswered"""
    return {"leases": _show(session, leases.release(session, *_chosen(session, body), body.get("tab")))}
