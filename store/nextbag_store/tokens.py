"""Issued tokens. Only their hashes are stored."""

import hashlib
import hmac
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass

import orjson
from redis import Redis

from nextbag_store.errors import Missing

_KEY = "nextbag:tokens"
_ID_CHARACTERS = 16


def hash_secret(secret: str) -> str:
    """A plain hash is enough: a secret is 256 random bits, not a password."""
    return hashlib.sha256(secret.encode(errors="surrogateescape")).hexdigest()


def new_secret() -> str:
    return f"nb_{secrets.token_urlsafe(32)}"  # the prefix keeps a leading dash from looking like an option


@dataclass(frozen=True)
class Token:
    digest: str
    role: str
    name: str | None = None
    session: str | None = None
    session_uid: str | None = None
    created_at: int = 0
    request_key: str = ""
    tied_to: str | None = None  # a hash of the installation's token, with which this one ends

    @property
    def id(self) -> str:
        return self.digest[:_ID_CHARACTERS]


class Tokens:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def issue(
        self,
        role: str,
        name: str,
        session: str | None,
        session_uid: str | None,
        request_key: str,
        tied_to: str | None = None,
    ) -> tuple[Token, str]:
        """A secret cannot be shown twice, so a retry replaces the token whose reply was lost."""
        secret, now = new_secret(), int(time.time() * 1000)
        token = Token(hash_secret(secret), role, name, session, session_uid, now, request_key, tied_to)
        self._revoke_where(lambda earlier: bool(request_key) and earlier.request_key == request_key)
        self._redis.hset(_KEY, token.id, orjson.dumps(token))
        return token, secret

    def find(self, digest: str) -> Token | None:
        stored = self._redis.hget(_KEY, digest[:_ID_CHARACTERS])
        token = Token(**orjson.loads(stored)) if stored else None
        return token if token and hmac.compare_digest(token.digest, digest) else None

    def all(self) -> list[Token]:
        tokens = (Token(**orjson.loads(stored)) for stored in self._redis.hvals(_KEY))
        return sorted(tokens, key=lambda token: (token.created_at, token.digest))

    def revoke(self, token_id: str) -> Token:
        if not (stored := self._redis.hget(_KEY, token_id)):
            raise Missing(f"There is no token with the id {token_id!r:.40}.")
        self._redis.hdel(_KEY, token_id)
        return Token(**orjson.loads(stored))

    def revoke_for(self, session_uid: str) -> None:
        self._revoke_where(lambda token: token.session_uid == session_uid)

    def _revoke_where(self, matches: Callable[[Token], bool]) -> None:
        if ids := [token.id for token in self.all() if matches(token)]:
            self._redis.hdel(_KEY, *ids)
