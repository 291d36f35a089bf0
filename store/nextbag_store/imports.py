"""Imports of uploaded files. They are in the durable Redis, so they outlive every process."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import msgspec
from redis import OutOfMemoryError, RedisError

from nextbag_store.blobs import Blobs
from nextbag_store.errors import Conflict, Missing
from nextbag_store.import_state import CANCELLED, ENDED, WAITING, ImportState, Problem
from nextbag_store.queue import ANY_WORKER, IMPORTS, JobQueue
from nextbag_store.session import StoredSession

WAITING_SECONDS = 24 * 3600  # for a decision after a preview
KEPT_SECONDS = 7 * 24 * 3600  # once it has ended

_UNENDED = "nextbag:imports"  # set of the ids of those that still hold files
_UNNAMED = "nextbag:unnamed"

T = TypeVar("T")


def _key(import_id: str) -> str:
    return f"nextbag:import:{import_id}"


def _problems_key(import_id: str) -> str:
    return f"nextbag:import-problems:{import_id}"


def _digests(state: ImportState) -> set[str]:
    return {state.pack["index"], *state.pack["blobs"]}


def now() -> int:
    return int(time.time() * 1000)


class Imports:
    def __init__(self, blobs: Blobs, queue: JobQueue) -> None:
        self._redis, self._blobs, self._queue = blobs.redis, blobs, queue

    def add(self, session: StoredSession, state: ImportState) -> ImportState:
        """Takes over files that the caller has pinned. Repeating it for the same id changes nothing."""
        if earlier := self.find(state.id):
            return earlier
        with self._redis.pipeline() as pipeline:
            pipeline.set(_key(state.id), msgspec.json.encode(state)).sadd(_UNENDED, state.id)
            for digest in _digests(state):
                pipeline.zadd(f"nextbag:holders:{digest}", {_key(state.id): "+inf"})
            pipeline.zadd(session.key("imports"), {state.id: state.created_at}).execute()
        self.enqueue(state)
        return state

    def enqueue(self, state: ImportState, worker: str = ANY_WORKER) -> None:
        with contextlib.suppress(RedisError):  # The workers also look for imports that want them.
            self._queue.enqueue(IMPORTS, worker, state.session_uid, state.id)

    def find(self, import_id: str) -> ImportState | None:
        stored = self._redis.get(_key(import_id))
        return msgspec.json.decode(stored, type=ImportState) if stored else None

    def get(self, session: StoredSession, import_id: str) -> ImportState:
        if (state := self.find(import_id)) is None or state.session_uid != session.uid:
            raise Missing(f"There is no import {import_id!r:.40}.")
        return state

    def of(self, session: StoredSession) -> list[ImportState]:
        """Newest first."""
        return list(self._found(self._redis.zrevrange(session.key("imports"), 0, -1)))

    def unended(self) -> list[ImportState]:
        return list(self._found(self._redis.smembers(_UNENDED)))

    def _found(self, import_ids: list[bytes]) -> Iterator[ImportState]:
        return filter(None, (self.find(import_id.decode()) for import_id in import_ids))

    def problems(self, state: ImportState, limit: int = 0) -> list[Problem]:
        stored = self._redis.lrange(_problems_key(state.id), 0, limit - 1)
        return [msgspec.json.decode(each, type=Problem) for each in stored]

    def change(self, import_id: str, edit: Callable[[ImportState], T]) -> T:
        """Atomically: `edit` runs again if anyone else got there first."""

        def attempt(pipeline: Any) -> tuple[ImportState, T]:
            if (state := self.find(import_id)) is None:
                raise Missing("The import's session has been deleted.")
            was = state.round, state.status
            outcome = edit(state)
            pipeline.multi()
            if was[1] not in ENDED:
                self._save(pipeline, state, is_new_round=state.round != was[0])
            return state, outcome

        state, outcome = self._redis.transaction(attempt, _key(import_id), value_from_callable=True)
        if state.status in ENDED:
            self._let_go(state)
        result: T = outcome
        return result

    def _save(self, pipeline: Any, state: ImportState, *, is_new_round: bool) -> None:
        problems, state.new_problems, state.changed_at = state.new_problems, [], now()
        if is_new_round:
            pipeline.delete(_problems_key(state.id))
        for problem in problems:  # What ended the import comes first.
            push = pipeline.lpush if problem.kind == "error" else pipeline.rpush
            push(_problems_key(state.id), msgspec.json.encode(problem))
        if state.status in ENDED:
            state.preview = None
        pipeline.set(_key(state.id), msgspec.json.encode(state))

    def cancel(self, import_id: str) -> None:
        self.change(import_id, lambda state: setattr(state, "status", CANCELLED))

    def restart(self, import_id: str, options: dict[str, Any]) -> None:
        """Reads the same files with other options."""

        def start_over(state: ImportState) -> ImportState:
            if state.status != WAITING:
                raise Conflict(
                    f"The import is {state.status}. Its options can be changed only after a preview."
                )
            before = msgspec.structs.replace(state)
            state.start_over(options)
            return before

        before = self.change(import_id, start_over)
        self.drop_preview(before)
        self.enqueue(before)

    def make_preview(self, state: ImportState) -> StoredSession:
        """A session that no list shows, and that is cleared away like one that was never finished."""
        uid, name = state.preview_uid, f"~{state.preview_uid}"
        preview = StoredSession(self._redis, self._blobs, self._queue, uid)
        with self._redis.pipeline() as pipeline:
            pipeline.zadd(_UNNAMED, {uid: time.time() + 2 * WAITING_SECONDS})
            pipeline.hset(preview.key("info"), "id", name).hset("nextbag:sessions", name, uid).execute()
        preview.settings_json = preview.info().get("settings", "")
        return preview

    def drop_preview(self, state: ImportState) -> None:
        if state.options.get("preview"):
            with contextlib.suppress(OutOfMemoryError):  # It then goes at its own time.
                self._redis.zadd(_UNNAMED, {state.preview_uid: 0}, xx=True)

    def _let_go(self, state: ImportState) -> None:
        self._blobs.release(_key(state.id), _digests(state))
        self.drop_preview(state)
        for key in (_key(state.id), _problems_key(state.id)):
            self._redis.expire(key, KEPT_SECONDS, nx=True)
        self._redis.srem(_UNENDED, state.id)

    def forget(self, session: StoredSession) -> None:
        """With a session that is being deleted."""
        for state in self.of(session):
            self._let_go(state)
            self._redis.unlink(_key(state.id), _problems_key(state.id))
        self._redis.unlink(session.key("imports"))

    def collect(self) -> None:
        """Ends what nobody came back to, and finishes what killed processes left."""
        for state in self.unended():
            session = StoredSession(self._redis, self._blobs, self._queue, state.session_uid)
            if not session.exists():
                self.forget(session)
            elif state.status in ENDED:
                self._let_go(state)
            elif state.status == WAITING and now() - state.changed_at > 1000 * WAITING_SECONDS:
                self.cancel(state.id)
