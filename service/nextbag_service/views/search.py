import mimetypes
from pathlib import PurePath
from typing import IO, Any

import numpy as np
from flask import request

from nextbag_schemas import limits
from nextbag_schemas.predictions import Ranking
from nextbag_schemas.search import Example, ExampleArgs, SearchArgs
from nextbag_service.auth import for_annotators, own_name
from nextbag_service.body import BLOCK_BYTES, limited_stream, load_json
from nextbag_service.errors import bad_field
from nextbag_service.intake import NPZ_TYPE, receiving_bags
from nextbag_service.intake.checks import FLOAT32
from nextbag_service.replies import NO_PREDICTION, Reply, ask_worker, with_bags
from nextbag_service.routing import BINARY, Blueprint
from nextbag_store import pool
from nextbag_store.blobs import Pins
from nextbag_store.segments import IncomingBags, write_segment
from nextbag_store.session import StoredSession

SUFFIX_CHARACTERS = 16
EXAMPLE_BODY = {
    "required": True,
    "content": {
        "application/json": {"schema": Example, "example": Example.example},
        "multipart/form-data": {"schema": {"type": "object", "properties": {"file": BINARY["schema"]}}},
        NPZ_TYPE: {"schema": BINARY["schema"]},
    },
}

routes = Blueprint("Search", "Finding bags by words, or by an example.")


def _matches(session: StoredSession, args: dict[str, Any], **sought: Any) -> Reply:
    page = ask_worker(session, "search", labeled=args.pop("labeled", None), **args, **sought)
    return page | {"bags": with_bags(session, [NO_PREDICTION | row for row in page["bags"]], own_name())}


@routes.call("GET", "/search", query=SearchArgs, reply=Ranking)
@for_annotators
def search_pool(args: dict[str, Any], session: StoredSession) -> Reply:
    """Find bags by words, or more like a bag or one of its instances

    Best first. `score` says how well a bag matches, and its key instance is the one that does. The model's
    guess is never shown, nor are an audit's open bags. An annotator's token sees only its own labels.
    """
    if "q" in args:
        words = args.pop("q")
        return _matches(session, args, by="words", words=words)
    bag_id, instance = args.pop("like"), args.pop("instance", None)
    [number] = pool.numbers_of(session, [bag_id])
    [(segment, position)] = pool.locate(session, [number])
    if instance is not None and instance >= (size := segment.size(position)):
        raise bad_field("instance", f"There is no instance {instance}; the bag has 0 to {size - 1}.", bag_id)
    return _matches(session, args, by="bag", bag=number, instance=instance)


def _sent_instances(session: StoredSession, pins: Pins) -> Reply:
    if request.mimetype == NPZ_TYPE:
        with receiving_bags(session, 1) as intake:
            return {"by": "segment", "segment": write_segment(pins, intake.bags).entry}
    rows, features = load_json(Example())["instances"], int(session.info().get("features", 0))
    if features not in (0, rows.shape[1]):
        raise bad_field(
            "instances", f"Has {rows.shape[1]} features, where the session's bags have {features}."
        )
    bags = IncomingBags([{"bag_id": "example"}], np.array([0, len(rows)]), rows.shape[1], FLOAT32, [rows])
    return {"by": "segment", "segment": write_segment(pins, bags).entry}


def _sent_file(pins: Pins) -> Reply:
    """As a form's part, or as the whole body. Only the ending of its name is used."""
    content: IO[bytes] = limited_stream(limits.EXAMPLE_BYTES)
    suffix = mimetypes.guess_extension(request.mimetype) or ""
    if request.mimetype == "multipart/form-data":
        parts = [part for _, part in request.files.items(multi=True)]
        if len(parts) != 1:
            raise bad_field("file", f"Send exactly one file, not {len(parts)}.")
        content, suffix = parts[0].stream, PurePath(parts[0].filename or "").suffix
    suffix = suffix if suffix[1:].isalnum() and len(suffix) <= SUFFIX_CHARACTERS else ""
    return {"by": "file", "blob": pins.write(iter(lambda: content.read(BLOCK_BYTES), b"")), "suffix": suffix}


@routes.call("POST", "/search", query=ExampleArgs, reply=Ranking, requestBody=EXAMPLE_BODY)
@for_annotators
def search_by_example(args: dict[str, Any], session: StoredSession) -> Reply:
    """Find bags like an example from outside the pool

    Send instances, or a picture, a crop, a recording or a document for the session's featurizer. Nothing is
    kept. The reply is as for a search by a bag.
    """
    is_file = request.mimetype.startswith(("multipart/", "image/", "audio/"))
    with session.blobs.pinned() as pins:
        return _matches(session, args, **(_sent_file(pins) if is_file else _sent_instances(session, pins)))
