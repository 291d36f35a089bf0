from typing import Any

from flask import Response, current_app

from nextbag_schemas.labels import Classes
from nextbag_schemas.search import INSTANCE_EXPORTS, InstanceArgs, InstanceExportArgs, ScoredInstances
from nextbag_service.auth import for_annotators, own_name
from nextbag_service.replies import ask_worker
from nextbag_service.routing import Blueprint, file_reply
from nextbag_service.views.results import chosen_class, download
from nextbag_store import leases, pool
from nextbag_store.session import StoredSession

ZIP = "application/zip", ".zip"

routes = Blueprint("Instances", "What the model makes of each instance.")


def _may_see_scores(session: StoredSession, bag: int) -> bool:
    """An annotator sees the model's guess only where a query has shown it."""
    name = own_name()
    return name is None or any((lease.bag, lease.annotator) == (bag, name) for lease in leases.live(session))


@routes.call("GET", "/instances", query=InstanceArgs, reply=ScoredInstances)
@for_annotators
def list_instances(args: dict[str, Any], session: StoredSession) -> Any:
    """List a bag's instances with their scores, best first

    With no positive class and no `class`, the scores are for the bag's top class. They are null for an
    audit's open bags and, to an annotator's token, for any bag that it has not leased.
    """
    [number] = pool.numbers_of(session, [args["bag_id"]])
    name = args.get("class_name")
    class_index = None if name is None else chosen_class(Classes(session.settings), name)
    reply = ask_worker(session, "instances", args["wait"], bag=number, class_index=class_index)
    [bag] = pool.read_bags(session, [number])
    scores, places = reply.pop("scores"), bag.record.get("instance_meta")
    if scores and _may_see_scores(session, number):
        order = sorted(range(bag.size), key=scores.__getitem__, reverse=True)
    else:
        order, scores = list(range(bag.size)), [None] * bag.size
    rows = [
        {"index": index, "score": scores[index], "meta": places[index] if places else {}}
        for index in order[: args.get("limit")]
    ]
    return current_app.json.response(reply | {"instances": rows})  # the schema would take 50 times as long


@routes.call(
    "GET",
    "/instances/export",
    query=InstanceExportArgs,
    responses=file_reply(*(content_type for content_type, _ in (*INSTANCE_EXPORTS.values(), ZIP))),
)
def export_instances(args: dict[str, Any], session: StoredSession) -> Response:
    """Download every instance's score and mark: as a table, as GeoJSON, or as Raven or Audacity selections"""
    bag = pool.numbers_of(session, [args.pop("bag_id")])[0] if "bag_id" in args else None
    class_index = chosen_class(Classes(session.settings), args.pop("class_name", None))
    content_type, suffix = (
        ZIP if bag is None and args["format"] != "csv" else INSTANCE_EXPORTS[args["format"]]
    )
    arguments = {"min_score": None} | args | {"bag": bag, "class_index": class_index}
    return download(session, "instance_export", content_type, f"{session.id}-instances{suffix}", arguments)
