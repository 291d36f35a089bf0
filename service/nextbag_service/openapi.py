"""The OpenAPI document. `make docs` writes it to `openapi.yaml`."""

from importlib.metadata import version
from typing import Any

import flask_smorest
from flask import Flask

from nextbag_schemas.base import Problem
from nextbag_service.errors import PROBLEM_TYPE

_PATH_EXAMPLES = {
    "import_id": "5f0c2a9be1d4",
    "job_id": "5f0c2a9be1d4",
    "session": "apples",
    "answer": 17,
    "token_id": "4f1c09b2a7d3",
}


class Api(flask_smorest.Api):  # type: ignore[misc]
    ERROR_SCHEMA = Problem
    DEFAULT_ERROR_RESPONSE_NAME = "Problem"

    def __init__(self, app: Flask) -> None:
        app.config.update(API_TITLE="Nextbag", API_VERSION=version("nextbag"), OPENAPI_VERSION="3.1.0")
        description = "Active learning for multiple-instance data: label the bags that teach the model most."
        super().__init__(app, spec_kwargs={"info": {"description": description}, "security": [{"token": []}]})
        self.spec.components.security_scheme("token", {"type": "http", "scheme": "bearer"})
        app.extensions["nextbag-api"] = self

    def _register_responses(self) -> None:
        content = {PROBLEM_TYPE: {"schema": Problem, "example": Problem.example}}
        self.spec.components.response("Problem", {"description": "What went wrong.", "content": content})


def openapi_document(app: Flask) -> dict[str, Any]:
    document: dict[str, Any] = app.extensions["nextbag-api"].spec.to_dict()
    for path in document["paths"].values():
        for parameter in path.get("parameters", ()):
            parameter["example"] = _PATH_EXAMPLES[parameter["name"]]
        for operation in path.values():
            if "responses" in operation:
                if headers := operation.pop("x-headers", None):
                    operation["parameters"] = [*operation.get("parameters", ()), *headers]
                # Python names this status differently from one version to the next; `default` covers it.
                operation["responses"].pop("422", None)
    return document
