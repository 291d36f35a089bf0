"""Reading request bodies, within their limits."""

import json
from typing import Any

import orjson
from flask import g, request
from flask.json.provider import JSONProvider
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge

from nextbag_schemas import limits


class FastJson(JSONProvider):
    def dumps(self, obj: Any, **kwargs: Any) -> str:
        return orjson.dumps(obj).decode()

    def loads(self, s: str | bytes, **kwargs: Any) -> Any:
        return orjson.loads(s)


def limit_body(max_bytes: int, advice: str = "") -> None:
    request.max_content_length = max_bytes
    if (request.content_length or 0) > max_bytes:
        raise RequestEntityTooLarge(
            f"The body is larger than the limit of {max_bytes:,} bytes. {advice}".strip()
        )


def parse_json(content: bytes) -> Any:
    try:
        return orjson.loads(content)
    except orjson.JSONDecodeError as error:
        refusal = BadRequest(f"The body is not valid JSON: {error}")
    # Python writes NaN and Infinity into JSON. Reading them lets the error name the bag that holds one.
    try:
        value = json.loads(content)
        orjson.dumps(value)
    except (ValueError, TypeError, RecursionError):
        raise refusal from None
    return value


def read_json(max_bytes: int = limits.JSON_BODY_BYTES, advice: str = "") -> Any:
    """Whatever the Content-Type says, since `curl -d` calls everything a form."""
    limit_body(max_bytes, advice)
    content = request.get_data(cache=False)
    if len(content) >= max_bytes:  # a chunked body has no length to check beforehand
        raise RequestEntityTooLarge(
            f"The body is larger than the limit of {max_bytes:,} bytes. {advice}".strip()
        )
    g.body = parse_json(content) if content else {}
    return g.body
