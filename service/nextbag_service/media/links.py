"""Addresses that give one bag's media without a token, since a browser's player can send none.

A link is signed with the hash of the token that asked for it, so it dies with that token.
"""

from itsdangerous import BadData, URLSafeTimedSerializer
from werkzeug.exceptions import Forbidden

from nextbag_service.auth import caller
from nextbag_service.context import service
from nextbag_store.session import StoredSession
from nextbag_store.tokens import Token

LINK_SECONDS = 7 * 24 * 3600
_OWNER = "owner"  # stands for the service's own token, whose hash may be guessable and must not show


def _signer(token: Token) -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(token.digest, salt="media-link")


def link_to(session: StoredSession, bag: int) -> str:
    token = caller()
    signed_by = _OWNER if token.digest == service().admin_digest else token.id
    # Label Studio's player adds a parameter of its own to any address that has no `sig`.
    return f"v1/media?sig={signed_by}.{_signer(token).dumps([session.uid, bag])}"


def follow(link: str) -> tuple[StoredSession, int]:
    signed_by, _, signed = link.partition(".")
    store = service().store
    tokens = {token.id: token for token in store.tokens.all()} | {
        _OWNER: Token(service().admin_digest, "admin")
    }
    try:
        uid, bag = _signer(token := tokens[signed_by]).loads(signed, max_age=LINK_SECONDS)
        if token.role == "admin" or token.session_uid == uid:
            return store.by_uid(uid), bag
    except (KeyError, BadData, TypeError, ValueError):
        pass
    raise Forbidden("This link is wrong or too old, or its token has been revoked.")
