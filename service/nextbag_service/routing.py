"""flask-smorest's blueprint, taught this API's habits: examples, error bodies and a bound on waiting."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NoReturn

import flask_smorest
from flask import Request, request
from marshmallow import RAISE, ValidationError
from webargs.flaskparser import FlaskParser
from werkzeug.exceptions import BadRequest

from nextbag_schemas import limits
from nextbag_schemas.base import Schema
from nextbag_service.auth import View
from nextbag_service.body import read_json
from nextbag_service.context import service
from nextbag_store.errors import Unavailable

SESSION_PATH = "/v1/sessions/<session>"
BINARY = {"schema": {"type": "string", "format": "binary"}, "example": "(the file's bytes)"}
IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "Sending the same request again with the same key changes nothing.",
    "schema": {"type": "string", "maxLength": limits.NAME_CHARACTERS},
}


class _Parser(FlaskParser):
    # A misspelt `annotator` would silently make two people one.
    DEFAULT_UNKNOWN_BY_LOCATION = {"json": RAISE, "query": RAISE}  # noqa: RUF012

    def load_json(self, req: Request, schema: Any) -> Any:
        return read_json()

    def handle_error(self, error: ValidationError, *args: Any, **kwargs: Any) -> NoReturn:
        [messages] = error.messages_dict.values()
        raise ValidationError(messages)


class Blueprint(flask_smorest.Blueprint):  # type: ignore[misc]
    ARGUMENTS_PARSER = _Parser()

    def __init__(self, name: str, description: str, prefix: str = SESSION_PATH) -> None:
        super().__init__(name, __name__, url_prefix=prefix, description=description)

    def call(
        self,
        method: str,
        path: str,
        *,
        query: type[Schema] | None = None,
        body: type[Schema] | None = None,
        reply: type[Schema] | None = None,
        status: int = 200,
        **doc: Any,
    ) -> Callable[[View], View]:
        """Declares a route. The view gets the query string's arguments, then the body's, then the path's."""

        def register(view: View) -> View:
            wrapped = self.response(status, reply, example=reply and reply.example)(view)
            if body:
                wrapped = self.arguments(body, example=body.example)(wrapped)
            if query:
                wrapped = self.arguments(query, location="query")(wrapped)
            self.route(path, methods=[method])(self.doc(operationId=view.__name__, **doc)(wrapped))
            return view

        return register


def file_reply(*content_types: str) -> Mapping[int, Any]:
    return {200: {"description": "The file.", "content": dict.fromkeys(content_types, BINARY)}}


def idempotency_key() -> str:
    key = request.headers.get("Idempotency-Key", "")
    if len(key) > limits.NAME_CHARACTERS:
        raise BadRequest(f"The Idempotency-Key is longer than {limits.NAME_CHARACTERS} characters.")
    return key


@contextlib.contextmanager
def waiting() -> Iterator[None]:
    """Surrounds any wait for a worker, so that waiting requests never take the last thread."""
    room = service().waiting_room
    if not room.acquire(blocking=False):
        raise Unavailable("Too many requests are waiting for a worker.")
    try:
        yield
    finally:
        room.release()
