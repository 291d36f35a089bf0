"""Runs each job on a thread of its own, and has long jobs stand back for short ones.

Nobody knows how long a job will take, so the one that has run for the least time so far goes first.
"""

import contextlib
import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from nextbag_learning import interruptible
from nextbag_store.queue import IMPORTS

TURN_SECONDS = 0.05  # how long a job runs between two looks at the others
PATIENCE_SECONDS = 0.2  # how long it stands back at most, so that no stream of short jobs starves it
GLANCE_SECONDS = 0.005
JOBS_PER_KIND = 32
IMPORTS_AT_ONCE = 3  # each is a process

logger = logging.getLogger(__name__)


class Cancelled(BaseException):
    """Unwinds a job that nobody wants any more. It is no error, so `except Exception` must not see it."""


class Job:
    def __init__(self, scheduler: "Scheduler", kind: str, session_uid: str) -> None:
        self.kind, self.session_uid = kind, session_uid
        self.record_id: str | None = None  # of a job that a caller waits for
        self.import_id: str | None = None
        self.done, self.total = 0, 0
        self._scheduler = scheduler
        self._cancelled = threading.Event()
        self._started = time.monotonic()  # moves on by the time spent waiting
        self._next_look = self._started + TURN_SECONDS

    def cancel(self) -> None:
        self._cancelled.set()

    def advance(self, done: int, total: int) -> None:
        self.done, self.total = done, total
        self.check()

    def check(self) -> None:
        """Called between blocks of work."""
        if self._cancelled.is_set():
            raise Cancelled
        if time.monotonic() >= self._next_look:
            self._stand_back()
            self._next_look = time.monotonic() + TURN_SECONDS

    def rest(self, seconds: float) -> None:
        """For a job that only watches. From then on, nobody stands back for it."""
        self._started = -math.inf
        if self._cancelled.wait(seconds):
            raise Cancelled

    def _stand_back(self) -> None:
        age, deadline = time.monotonic() - self._started, time.monotonic() + PATIENCE_SECONDS
        with self._waiting():
            while (now := time.monotonic()) < deadline:
                if all(now - other._started >= age for other in self._scheduler.jobs()):
                    return
                self._cancelled.wait(GLANCE_SECONDS)

    @contextlib.contextmanager
    def _waiting(self) -> Iterator[None]:
        """Meanwhile the job grows no older, and nobody stands back for it."""
        age, self._started = time.monotonic() - self._started, -math.inf
        try:
            yield
        finally:
            self._started = time.monotonic() - age

    @contextlib.contextmanager
    def holding(self, lock: threading.Lock) -> Iterator[None]:
        with self._waiting():
            while not lock.acquire(timeout=TURN_SECONDS):
                if self._cancelled.is_set():
                    raise Cancelled
        try:
            yield
        finally:
            lock.release()


class Scheduler:
    def __init__(self, kinds: int) -> None:
        self._threads = ThreadPoolExecutor(kinds * JOBS_PER_KIND, "job")
        self._jobs: set[Job] = set()

    def jobs(self) -> list[Job]:
        return list(self._jobs.copy())

    def has_room_for(self, kind: str) -> bool:
        return sum(job.kind == kind for job in self.jobs()) < (
            IMPORTS_AT_ONCE if kind == IMPORTS else JOBS_PER_KIND
        )

    def start(self, kind: str, session_uid: str, work: Callable[[Job], object]) -> Job:
        self._jobs.add(job := Job(self, kind, session_uid))
        self._threads.submit(self._run, job, work)
        return job

    def _run(self, job: Job, work: Callable[[Job], object]) -> None:
        try:
            with contextlib.suppress(Cancelled), interruptible(job.check):
                work(job)
        except Exception:
            logger.exception("A job failed", extra={"job": job.kind, "session_uid": job.session_uid})
        finally:
            self._jobs.remove(job)

    def finish(self) -> None:
        self._threads.shutdown()
