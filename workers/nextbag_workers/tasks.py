"""What RQ calls. A job's arguments are JSON, so it finds the rest through `running`."""

import contextlib
from contextvars import ContextVar
from typing import Any

from nextbag_store import jobs
from nextbag_store.errors import Missing, StoreError, Unavailable
from nextbag_workers.importing.watching import lend_a_hand
from nextbag_workers.reports import REPORTS_BY_NAME, ReportRequest
from nextbag_workers.scheduling import Job
from nextbag_workers.sessions import WarmSessions
from nextbag_workers.warm import WarmSession

running: ContextVar[tuple[WarmSessions, Job]] = ContextVar("running")


def _claimed(uid: str, *arguments: Any) -> WarmSession | None:
    """The session, if it is this worker's. Otherwise the job goes on to the worker that has it."""
    sessions, job = running.get()
    if isinstance(found := sessions.claim(uid), WarmSession):
        return found
    sessions.store.queue.enqueue(job.kind, found, uid, *arguments)
    return None


def train(uid: str) -> None:
    if warm := _claimed(uid):
        with contextlib.suppress(Missing):
            warm.train(running.get()[1])


def report(uid: str, record_id: str, version: int, name: str, arguments: dict[str, Any]) -> None:
    sessions, job = running.get()
    queue, warm = sessions.store.queue, _claimed(uid, record_id, version, name, arguments)
    if not warm or not jobs.note_progress(queue, uid, record_id, sessions.worker, 0, None):
        return
    job.record_id = record_id
    try:
        session = warm.at_least(version, job)
        result = REPORTS_BY_NAME[name](ReportRequest(session, warm.stored, job), **arguments)
        jobs.finish(queue, uid, record_id, result | {"model_version": session.state.version})
    except StoreError as error:
        jobs.finish(queue, uid, record_id, error=error)
    except Exception as error:
        jobs.finish(
            queue, uid, record_id, error=Unavailable(f"The worker failed: {type(error).__name__}: {error}")
        )
        raise


def import_files(uid: str, import_id: str) -> None:
    sessions, job = running.get()
    lend_a_hand(sessions.store, sessions.worker, job, import_id)
