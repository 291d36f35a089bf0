import hashlib
import uuid
from typing import Any

import orjson
from flask import Response

from nextbag_schemas import limits
from nextbag_schemas.base import PageArgs
from nextbag_schemas.sessions import (
    DEFAULT_SETTINGS,
    NewSession,
    RestoreArgs,
    Session,
    SessionChanges,
    SessionPage,
    changed_settings,
    check_descriptions,
    new_settings,
)
from nextbag_service.auth import for_annotators
from nextbag_service.body import limited_stream
from nextbag_service.context import service
from nextbag_service.replies import Reply
from nextbag_service.routing import BINARY, IDEMPOTENCY_KEY, Blueprint, file_reply, idempotency_key
from nextbag_store import backup, copying, unfinished
from nextbag_store.errors import Conflict
from nextbag_store.model import model_status
from nextbag_store.session import StoredSession

BACKUP_TYPE = "application/x-tar"

routes = Blueprint("Sessions", "A session holds a pool of bags, their labels and a model.", "/v1")


def _describe(session: StoredSession) -> Reply:
    model, info, settings = model_status(session), session.info(), DEFAULT_SETTINGS | session.settings
    return settings | {
        "model_options": {
            name: value for name, value in settings["model_options"].items() if value is not None
        },
        "stopping": DEFAULT_SETTINGS["stopping"]
        | settings["stopping"],  # a rule may be newer than the session
        "id": session.id,
        "created_at": session.created_at(),
        "features": info.get("features"),
        "counts": session.counts(),
        "audit": unfinished.audit_counts(session),
        "model_version": model.model_version,
        "training": model.training,
        "training_error": model.error,
    }


@routes.call("POST", "/sessions", body=NewSession, reply=Session, status=201, parameters=[IDEMPOTENCY_KEY])
def create_session(body: dict[str, Any]) -> Reply:
    """Create a session"""
    store, key = service().store, idempotency_key()
    request_key = (
        hashlib.sha256(orjson.dumps([key, body], option=orjson.OPT_SORT_KEYS)).hexdigest() if key else ""
    )
    session_id = body.pop("id", None) or (request_key or uuid.uuid4().hex)[:12]
    source = store.session(body.pop("pool_from")) if "pool_from" in body else None
    settings = new_settings(body | ({"featurizer": source.settings["featurizer"]} if source else {}))
    check_descriptions(settings, has_bags=bool(source and source.count("bags")))
    try:
        with store.creating(session_id, request_key) as session:
            session.configure(settings)
            if source:
                copying.share_pool(source, session)
    except Conflict:
        if not (earlier := store.made_by(session_id, request_key)):
            raise
        return _describe(earlier)
    return _describe(session)


@routes.call("GET", "/sessions", query=PageArgs, reply=SessionPage)
def list_sessions(args: dict[str, Any]) -> Reply:
    """List the sessions, oldest first"""
    sessions, next_cursor = service().store.sessions(**args)
    return {"sessions": list(map(_describe, sessions)), "next_cursor": next_cursor}


@routes.call("GET", "/sessions/<session>", reply=Session)
@for_annotators
def get_session(session: StoredSession) -> Reply:
    """Get a session's settings, counts and training status"""
    return _describe(session)


@routes.call("PATCH", "/sessions/<session>", body=SessionChanges, reply=Session)
def change_session(changes: dict[str, Any], session: StoredSession) -> Reply:
    """Change settings

    Each setting given is replaced whole. The labels stay, and the model is rebuilt from them.
    """
    if (settings := changed_settings(session.settings, changes)) != DEFAULT_SETTINGS | session.settings:
        check_descriptions(settings, has_bags=session.count("bags") > 0)
        session.configure(settings)
    return _describe(session)


@routes.call("DELETE", "/sessions/<session>", status=204)
def delete_session(session: StoredSession) -> None:
    """Delete a session with its labels, its tokens and the files that no other session shares"""
    service().store.delete(session)


@routes.call("GET", "/sessions/<session>/backup", responses=file_reply(BACKUP_TYPE))
def back_up_session(session: StoredSession) -> Response:
    """Download the whole session, consistently, while labeling goes on"""
    return Response(backup.open_backup(session), content_type=BACKUP_TYPE)


def _check_restored(session_id: str, settings: dict[str, Any]) -> None:
    known = {name: value for name, value in settings.items() if name in DEFAULT_SETTINGS}
    new_settings(NewSession().load(known | {"id": session_id}))


@routes.call(
    "POST",
    "/backups",
    query=RestoreArgs,
    reply=Session,
    status=201,
    parameters=[IDEMPOTENCY_KEY],
    requestBody={"required": True, "content": {"application/octet-stream": BINARY}},
)
def restore_session(args: dict[str, Any]) -> Reply:
    """Restore a session from a backup"""
    stream, key = limited_stream(limits.BACKUP_BYTES), idempotency_key()
    return _describe(backup.restore(service().store, stream, args.get("id"), _check_restored, key))
