"""The Flask application."""

import logging
import re
import time
import uuid
from collections.abc import Sequence

from flask import Flask, Response, g, request
from flask_cors import CORS

from nextbag_service.auth import authorize
from nextbag_service.body import FastJson
from nextbag_service.context import Service
from nextbag_service.errors import register_error_handlers
from nextbag_service.openapi import Api
from nextbag_service.views import (
    answers,
    bags,
    events,
    health,
    imports,
    instances,
    jobs,
    media,
    pages,
    progress,
    queries,
    results,
    search,
    sessions,
    tokens,
)
from nextbag_store.store import Store
from nextbag_store.tokens import hash_secret

_REQUEST_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
_SAFE_HEADERS = {
    # Uploaded media are served from this origin; the sandbox keeps any script in them from running.
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}

logger = logging.getLogger("nextbag_service.requests")


def _start_request() -> None:
    given = request.headers.get("X-Request-Id", "")
    g.request_id = given if _REQUEST_ID.fullmatch(given) else uuid.uuid4().hex
    g.started = time.perf_counter()


def _with_request_id(record: logging.LogRecord) -> bool:
    record.request_id = g.get("request_id")
    return True


def _finish_request(response: Response) -> Response:
    for name, value in _SAFE_HEADERS.items():
        response.headers.setdefault(name, value)
    response.headers["X-Request-Id"] = g.request_id
    # The query string stays out of the log: it holds users' bag ids and names.
    details = {
        "request_id": g.request_id,
        "method": request.method,
        "path": request.path,
        "status": response.status_code,
        "ms": round(1000 * (time.perf_counter() - g.started), 1),
    }
    logger.log(logging.WARNING if response.status_code == 500 else logging.INFO, "request", extra=details)
    return response


def create_app(store: Store, admin_token: str, allowed_origins: Sequence[str] = ()) -> Flask:
    app = Flask("nextbag_service", static_folder=None)
    app.json = FastJson(app)
    app.logger.addFilter(_with_request_id)
    app.url_map.strict_slashes = app.url_map.merge_slashes = False  # or Flask redirects, in HTML
    app.extensions["nextbag"] = Service(store, hash_secret(admin_token))
    app.before_request(_start_request)
    app.before_request(authorize)
    app.after_request(_finish_request)
    if allowed_origins:
        # flask-cors reads an origin with special characters as a pattern.
        origins = [url if url == "*" else re.escape(url.rstrip("/")) + r"\Z" for url in allowed_origins]
        exposed = [
            "Retry-After",
            "X-Request-Id",
            "Content-Disposition",
            "Content-Range",
            "Nextbag-Model-Version",
            "Nextbag-Stale",
        ]
        CORS(app, resources="/v1/.*", origins=origins, expose_headers=exposed, max_age=600)

    api = Api(app)
    for views in (
        sessions,
        bags,
        media,
        imports,
        queries,
        answers,
        search,
        results,
        instances,
        progress,
        events,
        jobs,
        tokens,
        health,
    ):
        api.register_blueprint(views.routes)
    api.register_blueprint(media.linked_routes)
    app.register_blueprint(pages.routes)
    register_error_handlers(app)
    return app
