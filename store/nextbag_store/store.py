"""The entry to everything stored: finds, makes and deletes sessions."""

import contextlib
import time
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from redis import RedisError

from nextbag_store import jobs, leases
from nextbag_store.blobs import Blobs
from nextbag_store.connection import check_durability, check_server, connect
from nextbag_store.errors import Conflict, Missing
from nextbag_store.files import Files
from nextbag_store.imports import Imports
from nextbag_store.migrations import open_database
from nextbag_store.queue import JobQueue
from nextbag_store.scripts import script
from nextbag_store.session import KEYS, Refused, StoredSession
from nextbag_store.tokens import Tokens

CREATION_SECONDS = 24 * 3600  # how long a restore may take


@dataclass(frozen=True)
class StoreConfig:
    redis_url: str
    queue_url: str  # may be a second Redis, which need not keep anything
    data_dir: Path
    s3_url: str | None = None
    file_cache_bytes: int = 0

    def open_files(self) -> Files:
        if self.s3_url is None:
            return Files(self.data_dir / "files")
        from nextbag_store.s3 import S3Files  # obstore takes a while to load

        return S3Files(self.s3_url, self.data_dir / "file-cache", self.file_cache_bytes)


class Store:
    def __init__(self, config: StoreConfig, retries: int = 0) -> None:
        self.config = config
        self.redis = connect(config.redis_url, retries)
        self.queue = JobQueue(connect(config.queue_url, retries))
        self.blobs = Blobs(self.redis, config.open_files())
        self.imports = Imports(self.blobs, self.queue)
        self.tokens = Tokens(self.redis)

    def check(self, *, confirmed_durable: bool, alone: bool) -> None:
        """Refuses a set-up that could lose labels. A process is `alone` if it runs the whole installation."""
        check_server(self.redis)
        check_server(self.queue.redis)
        check_durability(self.redis, confirmed=confirmed_durable)
        open_database(self.redis, self.by_uid)
        self.blobs.check_shared(may_start_over=alone and not self.redis.exists("nextbag:sessions"))

    def by_uid(self, uid: str) -> StoredSession:
        return StoredSession(self.redis, self.blobs, self.queue, uid)

    def find(self, session_id: str) -> StoredSession | None:
        found = script(self.redis, "find_session")(args=[session_id])
        if not found:
            return None
        return StoredSession(
            self.redis, self.blobs, self.queue, found[0].decode(), session_id, found[1].decode()
        )

    def session(self, session_id: str) -> StoredSession:
        if session := self.find(session_id):
            return session
        raise Missing(f"There is no session {session_id!r:.200}.")

    def sessions(self, cursor: int, limit: int) -> tuple[list[StoredSession], int | None]:
        page = self.redis.zrangebyscore(
            "nextbag:session-order", cursor, "+inf", 0, limit + 1, withscores=True
        )
        found = [session for name, _ in page[:limit] if (session := self.find(name.decode()))]
        return found, int(page[limit][1]) if len(page) > limit else None

    def made_by(self, session_id: str, request_key: str) -> StoredSession | None:
        """The session, if an earlier attempt at the same request has made it."""
        session = self.find(session_id) if request_key else None
        return session if session and session.info().get("request_key") == request_key else None

    @contextlib.contextmanager
    def creating(self, session_id: str, request_key: str = "") -> Iterator[StoredSession]:
        """A session to fill, which appears under its id whole or not at all."""
        taken = Conflict(f"The session {session_id!r} already exists.")
        if self.find(session_id):
            raise taken
        session = self.by_uid(uuid.uuid4().hex)
        with self.redis.pipeline() as pipeline:
            pipeline.zadd("nextbag:unnamed", {session.uid: time.time() + CREATION_SECONDS})
            pipeline.hset(session.key("info"), "request_key", request_key).execute()
        try:
            yield session
        except Exception:
            with contextlib.suppress(RedisError):
                self.delete(session)
            raise
        try:
            session.run("name_session", id=session_id, uid=session.uid)
        except Refused:
            self.delete(session)
            raise taken from None
        session.id = session_id

    def revoke_token(self, token_id: str) -> None:
        """Frees the bags leased under its name, where no other token of that name can answer them."""
        revoked = self.tokens.revoke(token_id)
        namesakes = {token.session_uid for token in self.tokens.all() if token.name == revoked.name}
        for uid in map(bytes.decode, self.redis.hvals("nextbag:sessions")):
            if revoked.name and revoked.session_uid in (None, uid) and namesakes.isdisjoint([None, uid]):
                with contextlib.suppress(Missing):
                    leases.release(self.by_uid(uid), revoked.name)

    def deleted_among(self, uids: Sequence[str]) -> list[str]:
        with self.redis.pipeline(transaction=False) as pipeline:
            for uid in uids:
                pipeline.exists(self.by_uid(uid).key("info"))
            return [uid for uid, exists in zip(uids, pipeline.execute(), strict=True) if not exists]

    def collect(self) -> None:
        """Clears what killed processes left: half-made or half-deleted sessions, and loose files."""
        for uid in self.redis.zrangebyscore("nextbag:unnamed", 0, time.time()):
            self.delete(self.by_uid(uid.decode()))
        self.imports.collect()
        self.blobs.collect()

    def delete(self, session: StoredSession) -> None:
        """Each step frees memory before it uses any, so this works on a Redis that is full."""
        self.tokens.revoke_for(session.uid)
        self.imports.forget(session)
        script(self.redis, "delete_session")(keys=[session.key()], args=[session.uid, *KEYS])
        with contextlib.suppress(RedisError):  # a worker also notices by itself
            jobs.cancel_all(self.queue, session.uid, Missing(f"The session {session.id!r} has been deleted."))
        self.blobs.release(session.key(), session.kept_files())
        self.redis.unlink(session.key("blobs"))
        self.redis.zrem("nextbag:unnamed", session.uid)
