from dataclasses import asdict
from typing import Any

from flask import Response

from nextbag_schemas import limits
from nextbag_schemas.bags import BagArgs, BagListArgs, BagPage, Display, NewMedia, Uploaded
from nextbag_schemas.labels import Classes
from nextbag_service.auth import for_annotators
from nextbag_service.body import UPLOAD, load_json
from nextbag_service.intake import BAGS_BODY, receiving_bags
from nextbag_service.replies import Reply, page_of, with_bags
from nextbag_service.routing import Blueprint, file_reply
from nextbag_store import media, pool, uploads
from nextbag_store.session import StoredSession

routes = Blueprint("Bags", "The pool, and what annotators see of it.")


@routes.call("POST", "/bags", reply=Uploaded, status=201, requestBody=BAGS_BODY)
def add_bags(session: StoredSession) -> Reply:
    """Add bags, at any point in a campaign

    All or nothing, and sending the same bags again changes nothing. The npz form holds `instances` (n, d),
    `offsets` (bags + 1) and `bag_ids`, and optionally `labels`, `groups` and `details`: the bytes of a JSON
    list that gives each bag's `label`, `group`, `meta` and `instance_meta`.
    """
    with receiving_bags(session, limits.BAGS_PER_UPLOAD) as intake:
        return asdict(uploads.add_bags(session, intake.bags, intake.labels(Classes(session.settings))))


@routes.call("GET", "/bags", query=BagListArgs, reply=BagPage)
def list_bags(args: dict[str, Any], session: StoredSession) -> Reply:
    """List bags in upload order"""
    numbers = (
        pool.numbers_of(session, [args["bag_id"]]) if "bag_id" in args else range(session.counts()["bags"])
    )
    page = page_of("bags", numbers, args["cursor"], args["limit"])
    return page | {"bags": with_bags(session, [{"bag": number} for number in page["bags"]])}


@routes.call("GET", "/display", query=BagArgs, reply=Display)
@for_annotators
def get_display(args: dict[str, Any], session: StoredSession) -> Reply:
    """Get all that is needed to draw one bag, without its label"""
    return with_bags(session, [{"bag": pool.numbers_of(session, [args["bag_id"]])[0]}])[0]


@routes.call(
    "POST",
    "/media",
    status=204,
    requestBody={
        "required": True,
        "content": {"application/json": {"schema": NewMedia, "example": NewMedia.example}},
    },
)
def add_media(session: StoredSession) -> None:
    """Attach a picture, an audio clip or a text to each of some bags"""
    media.add(session, load_json(NewMedia(), UPLOAD)["media"])


@routes.call("GET", "/media", query=BagArgs, responses=file_reply(*limits.MEDIA_TYPES))
@for_annotators
def get_media(args: dict[str, Any], session: StoredSession) -> Response:
    """Download a bag's media"""
    content_type, data = media.read(session, args["bag_id"])
    return Response(data, mimetype=content_type)
