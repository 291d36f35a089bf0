from dataclasses import asdict
from typing import Any

from marshmallow import ValidationError

from nextbag_schemas import limits
from nextbag_schemas.bags import (
    BagArgs,
    BagListArgs,
    BagPage,
    Display,
    Labeled,
    NewLabels,
    Uploaded,
)
from nextbag_schemas.labels import Classes
from nextbag_schemas.sessions import check_descriptions
from nextbag_service.auth import for_annotators, own_name
from nextbag_service.errors import bad_field
from nextbag_service.intake import BAGS_BODY, receiving_bags
from nextbag_service.replies import Reply, page_of, with_bags
from nextbag_service.routing import Blueprint
from nextbag_store import deletion, pool, uploads
from nextbag_store.errors import Missing
from nextbag_store.events import Label
from nextbag_store.session import StoredSession

routes = Blueprint("Bags", "The pool, and what annotators see of it.")


@routes.call("POST", "/bags", reply=Uploaded, status=201, requestBody=BAGS_BODY)
def add_bags(session: StoredSession) -> Reply:
    """Add bags, at any point in a campaign

    All or nothing, and sending the same bags again changes nothing. The npz form holds `instances` (n, d),
    `offsets` (bags + 1) and `bag_ids`, and optionally `labels`, `groups` and `details`: the bytes of a JSON
    list that gives each bag's `label`, `group`, `meta` and `instance_meta`. Sparse instances come as
    `data`, `indices`, `indptr` and `shape`, in SciPy's CSR form.
    """
    check_descriptions(session.settings, has_bags=True)
    with receiving_bags(session, limits.BAGS_PER_UPLOAD) as intake:
        return asdict(uploads.add_bags(session, intake.bags, intake.labels(Classes(session.settings))))


@routes.call("GET", "/bags", query=BagListArgs, reply=BagPage)
def list_bags(args: dict[str, Any], session: StoredSession) -> Reply:
    """List bags in upload order"""
    numbers = pool.numbers_of(session, [args["bag_id"]]) if "bag_id" in args else range(session.count("bags"))
    page = page_of("bags", numbers, args["cursor"], args["limit"])
    return page | {"bags": with_bags(session, [{"bag": number} for number in page["bags"]])}


@routes.call("DELETE", "/bags", query=BagArgs, status=204)
def delete_bag(args: dict[str, Any], session: StoredSession) -> None:
    """Delete a bag with its answers and its media

    This cannot be undone. A session that shares the bag through `pool_from` keeps it.
    """
    deletion.delete_bag(session, args["bag_id"])


@routes.call("POST", "/labels", body=NewLabels, reply=Labeled, status=201)
def add_labels(body: dict[str, Any], session: StoredSession) -> Reply:
    """Add labels from elsewhere to bags that are already there

    They count as labels that came with the bags: they need no second opinion, and never overrule an answer.
    """
    classes, labels = Classes(session.settings), dict[str, Label]()
    for given in body["labels"]:
        try:
            label = classes.parse(given["label"])
        except ValidationError as error:
            raise bad_field("label", error.messages[0], given["bag_id"]) from None
        if labels.setdefault(given["bag_id"], label) != label:
            raise bad_field("label", "The bag is given two different labels.", given["bag_id"])
    return {"labeled": uploads.add_labels(session, labels)}


@routes.call("GET", "/display", query=BagArgs, reply=Display)
@for_annotators
def get_display(args: dict[str, Any], session: StoredSession) -> Reply:
    """Get all that is needed to draw one bag, without its label"""
    for shown in with_bags(session, [{"bag": pool.numbers_of(session, [args["bag_id"]])[0]}], own_name()):
        return shown
    raise Missing(f"Bag {args['bag_id']!r} has just been deleted.")
