"""What a worker does beside its jobs, on threads that no job can hold up."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from functools import partial

from redis import RedisError

from nextbag_store import jobs
from nextbag_store.queue import CLAIM_MS
from nextbag_workers.importing.watching import look_for_imports
from nextbag_workers.scheduling import Scheduler
from nextbag_workers.sessions import WarmSessions

RENEWALS_PER_CLAIM = 5


def _watch_jobs(sessions: WarmSessions, scheduler: Scheduler) -> None:
    """Shows their progress, and stops those that were cancelled or whose session was deleted."""
    store, under_way = sessions.store, scheduler.jobs()
    deleted = store.deleted_among(list({*sessions.all(), *(job.session_uid for job in under_way)}))
    for uid in deleted:
        sessions.forget(uid)  # its mapped files would keep their disk space
    for job in under_way:
        progress = sessions.worker, job.done, job.total or None
        if job.session_uid in deleted or (
            job.record_id and not jobs.note_progress(store.queue, job.session_uid, job.record_id, *progress)
        ):
            job.cancel()


@contextlib.contextmanager
def upkeep(sessions: WarmSessions, scheduler: Scheduler) -> Iterator[None]:
    queue, stopped = sessions.store.queue, threading.Event()

    def repeat(chore: Callable[[], object]) -> None:
        while not stopped.is_set():
            with contextlib.suppress(RedisError):
                chore()
            stopped.wait(CLAIM_MS / 1000 / RENEWALS_PER_CLAIM)

    def keep_claims() -> None:
        repeat(lambda: queue.claim(sessions.worker, list(sessions.all())))
        with contextlib.suppress(RedisError):
            queue.drop_claims(sessions.worker, list(sessions.all()))

    claims = threading.Thread(target=keep_claims, daemon=True)
    claims.start()
    for chore in (_watch_jobs, look_for_imports):
        threading.Thread(target=repeat, args=[partial(chore, sessions, scheduler)], daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
        claims.join(CLAIM_MS / 1000)
