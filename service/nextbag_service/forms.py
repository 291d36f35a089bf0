"""A multipart body, whose files stream to the store and are never whole in memory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from flask import request
from marshmallow import fields
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge
from werkzeug.sansio import multipart

from nextbag_schemas import limits
from nextbag_schemas.base import Schema
from nextbag_service.body import BLOCK_BYTES, body_blocks
from nextbag_service.errors import bad_field
from nextbag_service.routing import BINARY
from nextbag_store.blobs import Pins
from nextbag_store.packs import Pack, write_pack


class Form(NamedTuple):
    pack: Pack
    names: list[str]
    options: dict[str, Any]


def form_body(options: type[Schema]) -> dict[str, Any]:
    """For the API's description."""
    files = fields.List(fields.String(metadata={"format": "binary"}), required=True)
    schema = options.from_dict({"files": files}, name=f"{options.__name__}Form")
    form = {"schema": schema, "example": {"files": [BINARY["example"]]}}
    return {"required": True, "content": {"multipart/form-data": form}}


def read_form(pins: Pins, schema: Schema) -> Form:
    """The files are the parts named `files`, and every other part is an option."""
    texts: dict[str, list[str]] = defaultdict(list)
    pack, names = write_pack(pins, _files(texts))
    if not names:
        raise bad_field("files", "Send at least one file, in a part of this name and with a filename.")
    given: dict[str, Any] = {}
    for name, values in texts.items():
        is_list = isinstance(schema.fields.get(name), fields.List)
        if len(values) > 1 and not is_list:
            raise bad_field(name, "Given more than once.")
        given[name] = values if is_list else values[0]
    return Form(pack, names, schema.load(given))


def _files(texts: dict[str, list[str]]) -> Iterator[tuple[str, Iterable[bytes]]]:
    events, room = _events(), limits.FORM_TEXT_BYTES
    for part in events:
        if isinstance(part, multipart.File) and part.filename:
            if part.name == "labels":  # A table of labels may be sent in its option's place.
                texts["labels"].append(part.filename)
            elif part.name != "files":
                raise bad_field(part.name or "files", "Files go in parts named `files`.")
            yield part.filename, _data(events)
        elif isinstance(part, multipart.Field | multipart.File):
            text = b""
            for block in _data(events):
                text += block
                if (room := room - len(block)) < 0:
                    raise RequestEntityTooLarge(
                        f"The options are larger than {limits.FORM_TEXT_BYTES:,} bytes."
                    )
            if text:  # A form sends its empty fields too.
                texts[part.name or ""].append(text.decode(errors="replace"))


def _data(events: Iterator[multipart.Event]) -> Iterator[bytes]:
    for event in events:
        assert isinstance(event, multipart.Data)
        yield event.data
        if not event.more_data:
            return


def _events() -> Iterator[multipart.Event]:
    if request.mimetype != "multipart/form-data" or not (boundary := request.mimetype_params.get("boundary")):
        raise BadRequest("Send the files as multipart/form-data.")
    decoder = multipart.MultipartDecoder(
        boundary.encode(), 2 * BLOCK_BYTES, max_parts=limits.FILES_PER_IMPORT
    )
    blocks = body_blocks(limits.IMPORT_BYTES)
    try:
        while not isinstance(event := decoder.next_event(), multipart.Epilogue):
            if isinstance(event, multipart.NeedData):
                decoder.receive_data(next(blocks, None))
            else:
                yield event
    except ValueError as error:
        raise BadRequest(f"The form is malformed, or ends early: {error}") from None
    except RequestEntityTooLarge:
        raise RequestEntityTooLarge(
            f"A form takes up to {limits.FILES_PER_IMPORT:,} parts and {limits.IMPORT_BYTES:,} bytes."
        ) from None
