"""Every failure leaves as application/problem+json."""

import errno
import logging
from collections.abc import Iterator
from http import HTTPStatus
from itertools import islice
from typing import Any

from flask import Flask, Response, g, jsonify
from marshmallow import ValidationError
from redis import RedisError
from werkzeug.exceptions import HTTPException

from nextbag_store.errors import Conflict, Invalid, Missing, StoreError

PROBLEM_TYPE = "application/problem+json"
RETRY_AFTER_SECONDS = 1
LISTED_FAULTS = 100

_STATUSES = {Missing: 404, Conflict: 409, Invalid: 422}

logger = logging.getLogger(__name__)


class BadBag(Exception):
    def __init__(self, bag_id: str, field: str, message: str) -> None:
        super().__init__(message)
        self.fault = {"bag_id": bag_id, "field": field, "message": message}


def _problem(status: int, detail: str, **more: Any) -> Response:
    response = jsonify({"title": HTTPStatus(status).phrase, "status": status, "detail": detail} | more)
    response.status_code, response.content_type = status, PROBLEM_TYPE
    if status == HTTPStatus.SERVICE_UNAVAILABLE:
        response.headers["Retry-After"] = str(RETRY_AFTER_SECONDS)
    return response


def _faults(messages: Any, sent: Any, field: str = "", bag_id: Any = None) -> Iterator[dict[str, str]]:
    """Walks marshmallow's messages beside the body, to name the bag that each is about."""
    if isinstance(sent, dict):
        bag_id = sent.get("bag_id", bag_id)
    if not isinstance(messages, dict):
        about = {"bag_id": bag_id[:200]} if isinstance(bag_id, str) else {}
        yield {"field": field.lstrip(".") or "body", "message": " ".join(map(str, messages))} | about
        return
    for key, inner in messages.items():
        is_inside = key in sent if isinstance(sent, dict) else isinstance(sent, list) and isinstance(key, int)
        step = f"[{key}]" if isinstance(key, int) else "" if key == "_schema" else f".{key[:200]}"
        yield from _faults(inner, sent[key] if is_inside else None, field + step, bag_id)


def _invalid(faults: list[dict[str, str]]) -> Response:
    first = faults[0]
    bag = f"Bag {first['bag_id']!r}, " if "bag_id" in first else ""
    others = " There are more faults; see `errors`." if len(faults) > 1 else ""
    return _problem(422, f"{bag}{first['field']}: {first['message']}{others}", errors=faults)


def _validation_failed(error: ValidationError) -> Response:
    messages = error.normalized_messages()
    return _invalid(list(islice(_faults(messages, g.get("body")), LISTED_FAULTS)))


def _http_error(error: HTTPException) -> Response:
    response = _problem(error.code or 500, error.description or "")
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    return response


def _redis_failed(error: RedisError) -> Response:
    logger.warning("Redis failed: %s", error)
    return _problem(503, "The database is not available. Try again shortly.")


def _disk_failed(error: OSError) -> Response:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return _problem(507, "The server's disk is full. Nothing was stored.")
    if isinstance(error, BlockingIOError | ConnectionError):
        return _problem(408, "The request's body stopped arriving.")
    logger.error("A file could not be used", exc_info=error)
    return _problem(503, f"The server could not use a file: {error.strerror}.")


def register_error_handlers(app: Flask) -> None:
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(ValidationError, _validation_failed)
    app.register_error_handler(BadBag, lambda error: _invalid([error.fault]))
    app.register_error_handler(
        StoreError, lambda error: _problem(_STATUSES.get(type(error), 503), str(error))
    )
    app.register_error_handler(RedisError, _redis_failed)
    app.register_error_handler(OSError, _disk_failed)
