"""flask-smorest's blueprint, taught this API's habits: examples, and strict arguments."""

from collections.abc import Callable, Mapping
from typing import Any

import flask_smorest
from flask import request
from webargs.flaskparser import FlaskParser
from werkzeug.exceptions import BadRequest

from nextbag_schemas import limits
from nextbag_schemas.base import Schema
from nextbag_service.auth import ViewFunction
from nextbag_service.body import load_json
from nextbag_service.errors import bad_field

SESSION_PATH = "/v1/sessions/<session>"
BINARY = {"schema": {"type": "string", "format": "binary"}, "example": "(the file's bytes)"}
IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "Sending the same request again with the same key changes nothing.",
    "schema": {"type": "string", "maxLength": limits.NAME_CHARACTERS},
}


def _query_arguments() -> dict[str, str]:
    """HTTP clients write None as an empty value. But an empty `bag_id` must not pick every bag."""
    for name, values in request.args.lists():
        if len(values) > 1:
            raise bad_field(name, "Given more than once.")
    return {name: value for name, value in request.args.items() if value or name == "bag_id"}


class _Parser(FlaskParser):
    """Unknown fields are refused: a misspelt `annotator` would silently make two people one."""

    def parse(self, argmap: Any, *args: Any, location: str | None = None, **kwargs: Any) -> Any:
        return argmap.load(_query_arguments()) if location == "query" else load_json(argmap)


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
    ) -> Callable[[ViewFunction], ViewFunction]:
        """Declares a route. The view gets the query string's arguments, then the body's, then the path's."""

        # flask-smorest would let these take the place of the query's parameters.
        doc["x-headers"] = doc.pop("parameters", [])

        def register(view: ViewFunction) -> ViewFunction:
            wrapped = self.response(status, reply, example=reply and reply.example)(view)
            if body:
                wrapped = self.arguments(body(), example=body.example)(wrapped)
            if query:
                wrapped = self.arguments(query(), location="query")(wrapped)
            self.route(path, methods=[method])(self.doc(operationId=view.__name__, **doc)(wrapped))
            return view

        return register


def file_reply(*content_types: str) -> Mapping[int, Any]:
    """A generated client goes by the first type that it knows, and would take any other for text or JSON."""
    forms = dict.fromkeys(("application/octet-stream", *content_types), BINARY)
    return {200: {"description": "The file.", "content": forms}}


def idempotency_key() -> str:
    key = request.headers.get("Idempotency-Key", "")
    if len(key) > limits.NAME_CHARACTERS:
        raise BadRequest(f"The Idempotency-Key is longer than {limits.NAME_CHARACTERS} characters.")
    return key
