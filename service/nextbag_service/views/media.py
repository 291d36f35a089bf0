import hashlib
import io
from functools import partial
from typing import Any

from flask import Response, request
from werkzeug.exceptions import UnsupportedMediaType
from werkzeug.wsgi import FileWrapper

from nextbag_schemas import limits
from nextbag_schemas.bags import BagArgs
from nextbag_schemas.media import LinkArgs, MediaInfo, NewMedia, PartArgs, SpectrogramArgs, TileArgs
from nextbag_service.auth import for_annotators, public
from nextbag_service.body import UPLOAD, body_blocks, load_json
from nextbag_service.errors import bad_field
from nextbag_service.media import links, spectrogram
from nextbag_service.media.tiles import jpeg, open_pyramid
from nextbag_service.replies import Reply
from nextbag_service.routing import BINARY, Blueprint, file_reply
from nextbag_store import media, pool
from nextbag_store.errors import Invalid, Missing
from nextbag_store.files import Files
from nextbag_store.media import Parts, Place
from nextbag_store.session import StoredSession

TILED = "image/tiff"
BLOCK_BYTES = limits.MIB

routes = Blueprint("Media", "What annotators look at or listen to.")
linked_routes = Blueprint("Media links", "For players that can send no token.", "/v1")

_FILE = file_reply(*(name for name in limits.MEDIA_TYPES if name != TILED))[200]
_FILE_OR_RANGE = {200: _FILE, 206: _FILE | {"description": "The range that was asked for."}}


def _file_body(*content_types: str) -> dict[str, Any]:
    forms = {name: {"schema": BINARY["schema"]} for name in content_types}
    return {"required": True, "content": forms | {content_types[0]: BINARY}}  # one example is enough


def _check(files: Files, bag_id: str, place: Place) -> None:
    if place["content_type"] == "text/plain" and place["size"] > limits.MEDIA_BYTES:
        raise bad_field("data", f"A text has at most {limits.MEDIA_BYTES:,} bytes.", bag_id)
    if place["content_type"] == TILED:
        try:
            open_pyramid(files, media.parts_of(place)).overview()
        except Invalid as error:
            raise bad_field("data", str(error), bag_id) from None


def _find(session: StoredSession, bag_id: str) -> tuple[int, Place]:
    [bag] = pool.numbers_of(session, [bag_id])
    return bag, media.place_of(session, bag, f"Bag {bag_id!r}")


def _parts(session: StoredSession, bag_id: str, content_type: str, kind: str) -> Parts:
    _, place = _find(session, bag_id)
    if not place["content_type"].startswith(content_type):
        raise Missing(f"The media of bag {bag_id!r} is no {kind}.")
    return media.parts_of(place)


def _send(files: Files, place: Place) -> Response:
    parts = media.parts_of(place)
    if place["content_type"] == TILED:
        return Response(open_pyramid(files, parts).overview(), mimetype="image/jpeg")
    file = io.BufferedReader(media.MediaReader(files, parts), BLOCK_BYTES)
    if not request.range:
        file.peek()  # while a failure can still become an error reply
    response = Response(
        FileWrapper(file, BLOCK_BYTES), mimetype=place["content_type"], direct_passthrough=True
    )
    response.content_length = parts.size
    response.set_etag(hashlib.sha256(repr(parts).encode()).hexdigest())
    return response.make_conditional(request, accept_ranges=True, complete_length=parts.size)  # type: ignore[return-value]


@routes.call("PUT", "/media", query=BagArgs, status=204, requestBody=_file_body(*limits.MEDIA_TYPES))
def put_media(args: dict[str, Any], session: StoredSession) -> None:
    """Attach the body to a bag, as its picture, recording or text"""
    if request.mimetype not in limits.MEDIA_TYPES:
        raise UnsupportedMediaType(f"Content-Type must be one of: {', '.join(limits.MEDIA_TYPES)}.")
    blocks = body_blocks(limits.MEDIA_FILE_BYTES)
    file = media.MediaFile(bag_id=args["bag_id"], content_type=request.mimetype, data=blocks)
    media.add(session, [file], partial(_check, session.blobs.files))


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
    """Attach a picture, a recording or a text to each of some bags

    Each file is given as base64, or as the parts that were sent beforehand.
    """
    files = load_json(NewMedia(), UPLOAD)["media"]
    for file in files:
        if "parts" in file:
            file["data"] = Parts(tuple(file["parts"]), file.get("start", 0), file["size"])
    media.add(session, files, partial(_check, session.blobs.files))


@routes.call(
    "PUT", "/media/parts", query=PartArgs, status=204, requestBody=_file_body("application/octet-stream")
)
def put_media_part(args: dict[str, Any], session: StoredSession) -> None:
    """Send one part of a file

    Each part but a file's last has 32 MiB. One that is not attached to a bag within a day is deleted.
    """
    media.add_part(session, args["sha256"], body_blocks(limits.MEDIA_BYTES))


@routes.call("GET", "/media/parts", query=PartArgs, status=204)
def find_media_part(args: dict[str, Any], session: StoredSession) -> None:
    """Ask whether a part has arrived, to resume an upload"""
    if not media.has_part(session, args["sha256"]):
        raise Missing("The session has no such part.")


@routes.call("GET", "/media", query=BagArgs, responses=_FILE_OR_RANGE)
@for_annotators
def get_media(args: dict[str, Any], session: StoredSession) -> Response:
    """Download a bag's media, or a range of it

    Of a tiled picture, this gives an overview as JPEG.
    """
    return _send(session.blobs.files, _find(session, args["bag_id"])[1])


@linked_routes.call("GET", "/media", query=LinkArgs, responses=_FILE_OR_RANGE, security=[])
@public
def get_linked_media(args: dict[str, Any]) -> Response:
    """Download the media that a link names, or a range of it"""
    session, bag = links.follow(args["sig"])
    return _send(session.blobs.files, media.place_of(session, bag, "The link's bag"))


@routes.call("GET", "/media/info", query=BagArgs, reply=MediaInfo)
@for_annotators
def get_media_info(args: dict[str, Any], session: StoredSession) -> Reply:
    """Get the size of a bag's media, and a link to it"""
    bag, place = _find(session, args["bag_id"])
    files, parts = session.blobs.files, media.parts_of(place)
    info: Reply = {**place, "url": links.link_to(session, bag)}
    if place["content_type"] == TILED:
        return info | vars(open_pyramid(files, parts))
    return info | spectrogram.describe(files, parts) if place["content_type"].startswith("audio/") else info


@routes.call("GET", "/media/tile", query=TileArgs, responses=file_reply("image/jpeg"))
@for_annotators
def get_tile(args: dict[str, Any], session: StoredSession) -> Response:
    """Download one tile of a slide or a large photograph"""
    pyramid = open_pyramid(session.blobs.files, _parts(session, args["bag_id"], TILED, "tiled picture"))
    return Response(pyramid.tile(args["level"], args["column"], args["row"]), mimetype="image/jpeg")


@routes.call("GET", "/media/spectrogram", query=SpectrogramArgs, responses=file_reply("image/jpeg"))
@for_annotators
def get_spectrogram(args: dict[str, Any], session: StoredSession) -> Response:
    """Draw a stretch of a recording"""
    parts = _parts(session, args["bag_id"], "audio/", "recording")
    picture = spectrogram.draw(session.blobs.files, parts, args["start"], args["end"], args.get("hertz"))
    return Response(jpeg(picture), mimetype="image/jpeg")
