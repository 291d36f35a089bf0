from typing import Any

from nextbag_schemas.base import PageArgs
from nextbag_schemas.tokens import Caller, IssuedToken, NewToken, TokenPage
from nextbag_service.auth import caller, for_annotators
from nextbag_service.context import service
from nextbag_service.replies import Reply, page_of
from nextbag_service.routing import IDEMPOTENCY_KEY, Blueprint, idempotency_key
from nextbag_store.tokens import Token, hash_secret

routes = Blueprint("Tokens", "Who may do what.", "/v1")


@routes.call("GET", "/me", reply=Caller)
@for_annotators
def get_caller() -> Token:
    """Get the role, name and session of the token sent"""
    return caller()


@routes.call("POST", "/tokens", body=NewToken, reply=IssuedToken, status=201, parameters=[IDEMPOTENCY_KEY])
def issue_token(body: dict[str, Any]) -> Reply:
    """Issue a token"""
    store = service().store
    request_key = idempotency_key() and f"{idempotency_key()}:{sorted(body.items())}"
    session_uid = store.session(body["session"]).uid if "session" in body else None
    tied_to = hash_secret(service().admin_digest) if body.get("tied") else None
    token, secret = store.tokens.issue(
        body["role"], body["name"], body.get("session"), session_uid, request_key, tied_to
    )
    return vars(token) | {"id": token.id, "token": secret}


@routes.call("GET", "/tokens", query=PageArgs, reply=TokenPage)
def list_tokens(args: dict[str, Any]) -> Reply:
    """List the issued tokens"""
    return page_of("tokens", service().store.tokens.all(), **args)


@routes.call("DELETE", "/tokens/<token_id>", status=204)
def revoke_token(token_id: str) -> None:
    """Revoke a token; its answers stay, and its bags go to other annotators"""
    service().store.revoke_token(token_id)
