"""Who is calling, and what they may do. A route needs an admin's token unless it says otherwise."""

import hmac
from collections.abc import Callable
from typing import Any, TypeVar

from flask import current_app, g, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, Unauthorized

from nextbag_service.context import service
from nextbag_store.events import NO_NAME
from nextbag_store.session import StoredSession
from nextbag_store.tokens import Token, hash_secret

ViewFunction = TypeVar("ViewFunction", bound=Callable[..., Any])


def public(view: ViewFunction) -> ViewFunction:
    view.__dict__["open_to"] = "anyone"
    return view


def for_annotators(view: ViewFunction) -> ViewFunction:
    view.__dict__["open_to"] = "annotator"
    return view


def _identify() -> Token:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not secret.strip():
        problem = "Send a token in the header `Authorization: Bearer ...`."
    else:
        digest = hash_secret(secret.strip())
        if hmac.compare_digest(digest, service().admin_digest):
            return Token(digest, role="admin")
        token = service().store.tokens.find(digest)
        if token and token.tied_to in (None, hash_secret(service().admin_digest)):
            return token
        problem = "The token is wrong or has been revoked."
    raise Unauthorized(problem, www_authenticate=WWWAuthenticate("Bearer"))


def authorize() -> None:
    """Runs before every view, and hands it the session in place of the session's id."""
    if request.endpoint is None or request.view_args is None or request.method == "OPTIONS":
        return
    open_to = getattr(current_app.view_functions[request.endpoint], "open_to", "admin")
    if open_to == "anyone":
        return
    g.caller = token = _identify()
    session_id = request.view_args.get("session")
    if token.role != "admin" and (open_to != "annotator" or session_id not in (None, token.session)):
        raise Forbidden(f"This token can only query and answer in the session {token.session!r}.")
    if session_id is not None:
        session: StoredSession = service().store.session(session_id)
        if token.session_uid not in (None, session.uid):
            raise Forbidden("This token is for an earlier session of the same id.")
        request.view_args["session"] = session


def caller() -> Token:
    token: Token = g.caller
    return token


def own_name() -> str | None:
    """The only name that the caller may act under; None for an admin, who may use any."""
    return None if caller().role == "admin" else caller().name


def acting_as(given: str | None) -> str:
    name = own_name()
    if name and given not in (None, name):
        raise Forbidden(f"This token can only act as {name!r}.")
    return name or given or NO_NAME


def require_admin_for(what: str, used: object) -> None:
    if used and caller().role != "admin":
        raise Forbidden(f"Only an admin's token can use {what}.")
