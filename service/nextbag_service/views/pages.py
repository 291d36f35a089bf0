"""The labeling page and the API reference: static files that hold no data, so they need no token."""

from importlib.resources import files

from flask import Blueprint, Response, current_app, jsonify, send_from_directory

from nextbag_service.auth import public
from nextbag_service.openapi import openapi_document

_OWN_FILES_ONLY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
# With Trusted Types and no policy, the browser refuses to parse any string as markup.
PAGE_POLICY = (
    f"{_OWN_FILES_ONLY}; style-src 'self'; img-src 'self' blob:; media-src 'self'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
# Swagger UI sets styles from script and embeds its icons.
REFERENCE_POLICY = f"{_OWN_FILES_ONLY}; style-src 'self' 'unsafe-inline'; img-src 'self' data:"

routes = Blueprint("pages", __name__)


def _send(package: str, folder: str, name: str, policy: str) -> Response:
    response = send_from_directory(str(files(package) / folder), name)
    response.headers["Content-Security-Policy"] = policy
    return response


@routes.get("/")
@public
def page() -> Response:
    return _send("nextbag_service", "page", "index.html", PAGE_POLICY)


@routes.get("/page/<path:name>")
@public
def page_file(name: str) -> Response:
    return _send("nextbag_service", "page", name, PAGE_POLICY)


@routes.get("/docs")
@public
def reference() -> Response:
    return _send("nextbag_service", "reference", "index.html", REFERENCE_POLICY)


@routes.get("/docs/<name>")
@public
def reference_file(name: str) -> Response:
    if name == "start.js":
        return _send("nextbag_service", "reference", name, REFERENCE_POLICY)
    return _send("flask_swagger_ui", "dist", name, REFERENCE_POLICY)


@routes.get("/openapi.json")
@public
def specification() -> Response:
    return jsonify(openapi_document(current_app))
