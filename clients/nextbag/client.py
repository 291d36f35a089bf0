"""The way in: sessions, tokens and backups of one Nextbag service."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Self, Unpack
from urllib.parse import quote

from nextbag import replies
from nextbag.errors import InputError, NotFound
from nextbag.local import find_service
from nextbag.session import Session, StrPath
from nextbag.settings import Settings
from nextbag.transport import Transport, given

DEFAULT_RETRY_SECONDS = 30.0
BLOCK_BYTES = 1024**2


class Client:
    """With no arguments, it finds the service that runs on this machine, or NEXTBAG_URL and NEXTBAG_TOKEN.

    A call that meets an outage is tried again for `retry_seconds`, and never applied twice.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        data_dir: StrPath | None = None,
        retry_seconds: float = DEFAULT_RETRY_SECONDS,
    ) -> None:
        self.url, token = find_service(url, token, Path(data_dir) if data_dir else None)
        self._transport = Transport(self.url, token, retry_seconds)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    def create_session(self, id: str | None = None, **settings: Unpack[Settings]) -> Session:
        reply = self._transport.call("POST", "/v1/sessions", json=given(id=id, **settings))
        return Session(self._transport, reply["id"])

    def session(self, id: str) -> Session:
        """Raises NotFound if there is no such session."""
        if "/" in id or not id.strip("."):  # it would name another address of the API
            raise NotFound(f"There is no session {id!r}.", 404)
        session = Session(self._transport, id)
        session.status()
        return session

    def sessions(self) -> Iterator[replies.Status]:
        return map(replies.Status.from_json, self._transport.rows("/v1/sessions", "sessions"))

    def restore(self, path: StrPath, id: str | None = None) -> Session:
        """Makes a session from a file that `Session.backup` wrote, here or on another installation."""
        if not Path(path).is_file():
            raise InputError(f"There is no file {path}.")

        def blocks() -> Iterator[bytes]:
            with Path(path).open("rb") as file:
                yield from iter(partial(file.read, BLOCK_BYTES), b"")

        reply = self._transport.call(
            "POST", "/v1/backups", given(id=id), content=blocks, content_type="application/x-tar"
        )
        return Session(self._transport, reply["id"])

    def issue_token(self, name: str, *, session: str | None = None, admin: bool = False) -> replies.Token:
        """An annotator's token, which can only query and answer in `session` as `name`; or an admin's."""
        body = given(name=name, session=session, role="admin" if admin else "annotator")
        return replies.Token.from_json(self._transport.call("POST", "/v1/tokens", json=body))

    def tokens(self) -> Iterator[replies.Token]:
        return map(replies.Token.from_json, self._transport.rows("/v1/tokens", "tokens"))

    def revoke_token(self, token_id: str) -> None:
        self._transport.call("DELETE", f"/v1/tokens/{quote(token_id, safe='')}")
