"""The worker's side of an import."""

import contextlib
import dataclasses
import subprocess
import sys
from functools import partial
from pathlib import Path

import orjson
from redis import RedisError

from nextbag_store.errors import Missing, Unavailable
from nextbag_store.import_state import WAITING, ImportState
from nextbag_store.queue import IMPORTS
from nextbag_store.store import Store
from nextbag_workers.scheduling import Job, Scheduler
from nextbag_workers.sessions import WarmSessions

LOOK_SECONDS = 0.1


def lend_a_hand(store: Store, worker: str, job: Job, import_id: str) -> None:
    def join(state: ImportState) -> ImportState | None:
        return state if state.join(worker) else None

    job.import_id = import_id
    with contextlib.suppress(Missing):
        if (joined := store.imports.change(import_id, join)) is None:
            return
        died = False
        try:
            with store.blobs.pinned() as pins, pins.scratch_file() as folder:
                died = _run_process(store, worker, job, joined, folder)
        finally:
            _leave(store, worker, joined, died)


def _run_process(store: Store, worker: str, job: Job, joined: ImportState, folder: Path) -> bool:
    """Says whether it crashed."""
    order = {"store": dataclasses.asdict(store.config), "worker": worker, "folder": folder}
    order |= {"import_id": joined.id, "round": joined.round}
    command = [sys.executable, "-P", "-m", __package__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) as process:
        assert process.stdin is not None
        try:
            process.stdin.write(orjson.dumps(order, default=str, option=orjson.OPT_APPEND_NEWLINE))
            while process.poll() is None and _is_wanted(store, worker, joined):
                job.rest(LOOK_SECONDS)
            return bool(process.poll())
        finally:
            process.kill()


def _is_wanted(store: Store, worker: str, joined: ImportState) -> bool:
    state = store.imports.find(joined.id)
    return state is not None and state.is_held_by(worker, joined.round)


def _leave(store: Store, worker: str, joined: ImportState, died: bool) -> None:
    def leave(state: ImportState) -> bool:
        if state.round == joined.round:
            state.leave(worker, died=died)
        return state.round == joined.round and state.status == WAITING

    is_shown = False
    with contextlib.suppress(RedisError):  # `look_for_imports` makes up for it
        try:
            is_shown = store.imports.change(joined.id, leave)
        finally:
            if not is_shown:
                store.imports.drop_preview(joined)


def look_for_imports(sessions: WarmSessions, scheduler: Scheduler) -> None:
    """This is how an import spreads over the workers, and how it goes on when one of them is lost."""
    store, worker = sessions.store, sessions.worker
    for state in filter(lambda state: state.is_active, store.imports.unended()):
        alive = store.queue.workers()
        if worker not in alive:  # It would be taken for lost itself.
            return
        is_here = any(job.kind == IMPORTS and job.import_id in (None, state.id) for job in scheduler.jobs())
        with contextlib.suppress(Missing, Unavailable, OSError):
            for lost in state.hands.keys() - alive:
                store.imports.change(state.id, partial(ImportState.leave, worker=lost, died=True))
            if worker in state.hands and not is_here:
                store.imports.change(state.id, partial(ImportState.leave, worker=worker, died=False))
        if state.wants(worker) and not is_here and scheduler.has_room_for(IMPORTS):
            store.imports.enqueue(state, worker)
