"""Reading request bodies, in bounded memory whatever they hold and however they are framed."""

import codecs
import contextlib
import errno
import gc
import json
import tempfile
import traceback
from collections.abc import Callable, Generator, Iterator
from typing import IO, Any, NamedTuple, TypeVar

import msgspec
import orjson
from flask import request
from flask.json.provider import JSONProvider
from marshmallow import ValidationError
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge, RequestTimeout

from nextbag_schemas import limits
from nextbag_schemas.base import Schema
from nextbag_service.context import service
from nextbag_service.errors import from_messages

T = TypeVar("T")

BLOCK_BYTES = limits.MIB  # a body that is larger waits on disk


class JsonLimits(NamedTuple):
    max_bytes: int
    values: int
    containers: int


ORDINARY = JsonLimits(limits.JSON_BODY_BYTES, limits.JSON_BODY_VALUES, limits.JSON_BODY_CONTAINERS)
UPLOAD = JsonLimits(limits.JSON_UPLOAD_BYTES, limits.JSON_UPLOAD_VALUES, limits.JSON_UPLOAD_CONTAINERS)


class FastJson(JSONProvider):
    def dumps(self, obj: Any, **kwargs: Any) -> str:
        return orjson.dumps(obj).decode()

    def loads(self, s: str | bytes, **kwargs: Any) -> Any:
        return orjson.loads(s)


def _check_length(length: int, max_bytes: int, advice: str = "") -> None:
    if length > max_bytes:
        raise RequestEntityTooLarge(f"The body is larger than the limit of {max_bytes:,} bytes.{advice}")


def limited_stream(max_bytes: int) -> IO[bytes]:
    _check_length(request.content_length or 0, max_bytes)
    request.max_content_length = max_bytes
    return request.stream


def _read_block() -> bytes:
    try:
        return request.stream.read(BLOCK_BYTES)
    except BlockingIOError:
        raise RequestTimeout("The body stopped arriving.") from None
    except Exception:  # each server has errors of its own for broken framing
        raise BadRequest("The body broke off, or its chunks are malformed.") from None


def body_blocks(max_bytes: int, advice: str = "") -> Generator[bytes]:
    """Raises at the end if the body is not whole. A chunked one has no length to check beforehand."""
    announced, length = request.content_length or 0, 0
    _check_length(announced, max_bytes, advice)
    while block := _read_block():
        length += len(block)
        _check_length(length, max_bytes, advice)
        yield block
    if length < announced:
        raise BadRequest(f"The body ended after {length:,} of its {announced:,} bytes.")


@contextlib.contextmanager
def spooled_body(max_bytes: int, advice: str = "") -> Iterator[tuple[IO[bytes], int]]:
    """The whole body and its length."""
    files, length = service().store.blobs.files, 0
    with tempfile.SpooledTemporaryFile(BLOCK_BYTES, dir=str(files.scratch)) as spool:
        for block in body_blocks(max_bytes, advice):
            length += len(block)
            if length > BLOCK_BYTES and files.room() < len(block):  # the rest of the disk is for labels
                raise OSError(errno.ENOSPC, "No room for the body")
            spool.write(block)
        spool.seek(0)
        yield spool, length


def in_turn(length: int, work: Callable[[], T]) -> T:
    """Parsed JSON is many times its size, so large documents are worked on one at a time.

    One thread does them all, since the allocator keeps what a thread has freed for that thread.
    """
    if length <= BLOCK_BYTES:
        return work()
    return service().large_json.submit(_leaving_no_garbage, work).result()


def _leaving_no_garbage(work: Callable[[], T]) -> T:
    """An error's frames and marshmallow's cycles would keep a refused document into the next turns."""
    try:
        return work()
    except Exception as error:
        error.__context__ = None
        traceback.clear_frames(error.__traceback__)
        gc.collect()
        raise


def parse_json(content: bytes, name: str, allowed: JsonLimits, advice: str = "") -> Any:
    for what, marks, most in (
        ("lists and objects", b"[{", allowed.containers),
        ("values", b",", allowed.values),
    ):
        if len(content) > most and sum(map(content.count, marks)) > most:
            raise RequestEntityTooLarge(f"{name} holds more than the limit of {most:,} {what}.{advice}")
    try:
        return _parse(content)
    except (ValueError, RecursionError) as error:
        raise BadRequest(f"{name} is not valid JSON in UTF-8: {error}.{advice}") from None


def _parse(content: bytes) -> Any:
    # As text, a body with one emoji would take four times its size. orjson would reserve twelve.
    with contextlib.suppress(msgspec.DecodeError):
        return msgspec.json.decode(content.removeprefix(codecs.BOM_UTF8))
    # Python writes NaN and Infinity into JSON. Reading them lets the error name the bag that holds one.
    value = json.loads(content.decode("utf-8-sig"))
    msgspec.json.encode(value)  # refuses the lone surrogates that json lets in
    return value


def read_json(load: Callable[[Any], T], allowed: JsonLimits, advice: str = "") -> T:
    """What `load` makes of the body, whatever its Content-Type, since `curl -d` calls everything a form."""
    with spooled_body(allowed.max_bytes, advice) as (spool, length):
        return in_turn(length, lambda: load(parse_json(spool.read() or b"{}", "The body", allowed, advice)))


def load_json(schema: Schema, allowed: JsonLimits = ORDINARY) -> Any:
    def load(body: Any) -> Any:
        try:
            return schema.load(body)
        except ValidationError as error:
            raise from_messages(error.normalized_messages(), body) from None

    return read_json(load, allowed)
