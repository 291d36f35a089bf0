from typing import Any

import orjson

from nextbag_schemas.base import DEFAULT_WAIT_SECONDS, WaitArgs
from nextbag_schemas.progress import AuditDrawn, NewAudit, Progress
from nextbag_service.replies import Reply, ask_worker
from nextbag_service.routing import IDEMPOTENCY_KEY, Blueprint, idempotency_key
from nextbag_store.session import StoredSession

routes = Blueprint("Progress", "How good the model is, and when to stop.")


@routes.call("GET", "/progress", query=WaitArgs, reply=Progress)
def get_progress(args: dict[str, Any], session: StoredSession) -> Reply:
    """Get the campaign's history, stopping advice, audit figures and the team's tallies"""
    return ask_worker(session, "progress", **args) | {"counts": session.counts()}


@routes.call("POST", "/audit", body=NewAudit, reply=AuditDrawn, status=201, parameters=[IDEMPOTENCY_KEY])
def start_audit(body: dict[str, Any], session: StoredSession) -> Reply:
    """Draw an audit sample

    Its bags are asked next, with the reason `audit`, and are kept out of training with their whole groups.
    """
    key, info = idempotency_key(), session.info()
    if key and info.get("audit_key") == key and "audit" in info:
        return {"size": info["audit"]}
    sample = ask_worker(session, "audit_sample", DEFAULT_WAIT_SECONDS, **body)["sample"]
    session.set_audit(orjson.dumps(sample).decode(), request_key=key)
    return {"size": len(sample)}


@routes.call("DELETE", "/audit", status=204)
def end_audit(session: StoredSession) -> None:
    """End the audit, and let the model learn from its labels

    Progress keeps its figures, under `past_audits`.
    """
    session.set_audit(None)
