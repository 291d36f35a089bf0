"""Every failure leaves as application/problem+json."""

import errno
from collections.abc import Iterator
from http import HTTPStatus
from itertools import islice
from typing import Any

import orjson
from flask import Flask, Response, current_app
from marshmallow import ValidationError
from redis import OutOfMemoryError, RedisError
from werkzeug.exceptions import HTTPException

from nextbag_schemas import limits
from nextbag_store.errors import Conflict, Forbidden, Invalid, Missing, StoreError

PROBLEM_TYPE = "application/problem+json"
RETRY_AFTER_SECONDS = 1
LISTED_FAULTS = 100

_STATUSES = {Forbidden: 403, Missing: 404, Conflict: 409, Invalid: 422}


class Faults(Exception):
    """Fields of a request that cannot be used, each with the bag that it is about."""

    def __init__(self, faults: list[dict[str, str]]) -> None:
        super().__init__(faults)
        self.faults = faults


def bad_field(field: str, message: str, bag_id: str | None = None) -> Faults:
    return Faults([_fault(field, message, bag_id)])


def from_messages(messages: Any, sent: Any = None, field: str = "", bag_id: str | None = None) -> Faults:
    return Faults(list(islice(_faults(messages, sent, field, bag_id), LISTED_FAULTS)))


def problem_body(status: int, detail: str, **more: Any) -> bytes:
    return orjson.dumps({"title": HTTPStatus(status).phrase, "status": status, "detail": detail} | more)


def _problem(status: int, detail: str, **more: Any) -> Response:
    response = Response(problem_body(status, detail, **more), status, content_type=PROBLEM_TYPE)
    if status == HTTPStatus.SERVICE_UNAVAILABLE:
        response.headers["Retry-After"] = str(RETRY_AFTER_SECONDS)
    return response


def _fault(field: str, message: str, bag_id: Any) -> dict[str, str]:
    about = {"bag_id": bag_id[: limits.BAG_ID_CHARACTERS]} if isinstance(bag_id, str) else {}
    return {"field": field, "message": message} | about


def _faults(messages: Any, sent: Any, field: str, bag_id: Any) -> Iterator[dict[str, str]]:
    """Walks marshmallow's messages beside the body, to name the bag that each is about."""
    if isinstance(sent, dict):
        bag_id = sent.get("bag_id", bag_id)
    if not isinstance(messages, dict):
        yield _fault(field.removeprefix(".") or "body", " ".join(map(str, messages)), bag_id)
        return
    for key, inner in messages.items():
        is_inside = key in sent if isinstance(sent, dict) else isinstance(sent, list) and isinstance(key, int)
        step = f"[{key}]" if isinstance(key, int) else "" if key == "_schema" else f".{key[:200]}"
        yield from _faults(inner, sent[key] if is_inside else None, field + step, bag_id)


def _invalid(error: Faults) -> Response:
    faults, first = error.faults, error.faults[0]
    bag = f"Bag {first['bag_id']!r}, " if "bag_id" in first else ""
    others = " There are more faults; see `errors`." if len(faults) > 1 else ""
    return _problem(422, f"{bag}{first['field']}: {first['message']}{others}", errors=faults)


def _validation_failed(error: ValidationError) -> Response:
    return _invalid(from_messages(error.normalized_messages()))


def _http_error(error: HTTPException) -> Response:
    response = _problem(error.code or 500, error.description or "")
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    return response


def _redis_failed(error: RedisError) -> Response:
    current_app.logger.warning("Redis failed: %s", error)
    if isinstance(error, OutOfMemoryError):
        return _problem(503, "The database is out of memory. Delete a session, or raise Redis's maxmemory.")
    return _problem(503, "The database is not available. Try again shortly.")


def _disk_failed(error: OSError) -> Response:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return _problem(507, "The server's disk is full. Nothing was stored.")
    current_app.logger.error("A file could not be used", exc_info=error)
    return _problem(503, f"The server could not use a file: {error.strerror}.")


def register_error_handlers(app: Flask) -> None:
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(ValidationError, _validation_failed)
    app.register_error_handler(Faults, _invalid)
    app.register_error_handler(
        StoreError, lambda error: _problem(_STATUSES.get(type(error), 503), str(error))
    )
    app.register_error_handler(RedisError, _redis_failed)
    app.register_error_handler(OSError, _disk_failed)
    app.register_error_handler(MemoryError, lambda error: _problem(503, "The server is short of memory."))
