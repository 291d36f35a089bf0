"""The RQ worker. It runs jobs on threads, since a fork would drop the warm caches after every job."""

import contextlib
import logging
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

import rq
from redis import RedisError
from rq.exceptions import DequeueTimeout
from rq.serializers import JSONSerializer
from threadpoolctl import threadpool_limits

from nextbag_learning import load_solvers
from nextbag_store.connection import REPLY_SECONDS
from nextbag_store.queue import ANY_WORKER, IMPORTS, KINDS
from nextbag_store.store import Store
from nextbag_workers.scheduling import Job, Scheduler
from nextbag_workers.sessions import WarmSessions
from nextbag_workers.tasks import running
from nextbag_workers.upkeep import upkeep

AHEAD = "ahead"
QUIET_SECONDS = 0.02  # answers that come back to back leave no time to prepare anything
IDLE_SECONDS = 1.0
RECONNECT_SECONDS = 0.2
HEARTBEAT_SECONDS = 30
SWITCH_SECONDS = 0.0005  # how long a thread waits for Python's lock; a round takes it hundreds of times
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)

logger = logging.getLogger(__name__)


class ThreadWorker(rq.SimpleWorker):
    # RQ raises the connection's timeout to this; its own would wait seven minutes for a lost host.
    connection_timeout = REPLY_SECONDS

    def __init__(self, sessions: WarmSessions, scheduler: Scheduler, stopping: threading.Event) -> None:
        queue = sessions.store.queue
        self._kinds = {
            queue.queue(kind, each): kind for kind in KINDS for each in (sessions.worker, ANY_WORKER)
        }
        super().__init__(list(self._kinds), connection=queue.redis, serializer=JSONSerializer)
        self._sessions, self._scheduler, self._stopping = sessions, scheduler, stopping
        self._next_heartbeat = 0.0

    def _dequeue(self, seconds: float) -> tuple[rq.job.Job, rq.Queue] | None:
        if not (
            queues := [queue for queue, kind in self._kinds.items() if self._scheduler.has_room_for(kind)]
        ):
            time.sleep(seconds)
            return None
        with contextlib.suppress(DequeueTimeout):
            # Redis takes fractions of a second, though RQ's annotation does not say so.
            return rq.Queue.dequeue_any(queues, seconds, self.connection, serializer=JSONSerializer)  # type: ignore[arg-type]
        return None

    def dequeue_job_and_maintain_ttl(
        self, timeout: int | None, max_idle_time: int | None = None
    ) -> tuple[rq.job.Job, rq.Queue] | None:
        seconds = QUIET_SECONDS
        try:
            while not self._stopping.is_set():
                if found := self._dequeue(seconds):
                    return found
                self.heartbeat()
                is_busy = any(job.kind != IMPORTS for job in self._scheduler.jobs())
                seconds = QUIET_SECONDS if is_busy or self._prepare_ahead() else IDLE_SECONDS
        except RedisError as error:  # RQ would log it as a crash
            logger.warning("Lost Redis: %s", error)
        return None

    def _prepare_ahead(self) -> Job | None:
        """Starts on the session that was used last, among those that are not prepared."""
        for uid, warm in reversed(self._sessions.all().items()):
            if not warm.is_prepared:
                return self._start(AHEAD, uid, warm.prepare_ahead)
        return None

    def _start(self, kind: str, uid: str, work: Callable[[], object]) -> Job:
        def run(job: Job) -> None:
            token = running.set((self._sessions, job))
            try:
                work()
            finally:
                running.reset(token)
                self._sessions.keep_to_budget(uid, {each.session_uid for each in self._scheduler.jobs()})

        return self._scheduler.start(kind, uid, run)

    def execute_job(self, job: rq.job.Job, queue: rq.Queue) -> None:
        """Without RQ's registries. They serve to find lost jobs, which the next read does much sooner."""

        def perform() -> None:
            try:
                job.perform()
            finally:
                self.connection.delete(job.key)

        for other in self._scheduler.jobs():
            if other.kind == AHEAD:
                other.cancel()
        self._start(self._kinds[queue], job.args[0], perform)

    def heartbeat(self, timeout: int | None = None, pipeline: Any = None) -> None:
        """RQ would send one after every job. The claims are what shows that a worker is alive."""
        if time.monotonic() >= self._next_heartbeat:
            self._next_heartbeat = time.monotonic() + HEARTBEAT_SECONDS
            super().heartbeat(timeout, pipeline)

    def request_stop(self, signum: Any, frame: Any) -> None:
        """RQ's own would talk to Redis from a signal handler, and raise in the middle of dequeueing."""
        _stop(self._stopping)

    def subscribe(self) -> None:
        """RQ's remote commands are not used, and their listener would outlive a lost connection."""


def _stop(stopping: threading.Event) -> None:
    stopping.set()
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)


def work(sessions: WarmSessions, stopping: threading.Event) -> None:
    """Works until `stopping` is set, and then finishes the jobs in hand."""
    scheduler = Scheduler(len(KINDS) + 1)
    with upkeep(sessions, scheduler):
        while not stopping.is_set():
            # RQ gives up when Redis goes away; the caches outlast that.
            try:
                ThreadWorker(sessions, scheduler, stopping).work(logging_level="WARNING")
            except RedisError as error:
                logger.warning("Waiting for Redis: %s", error)
            time.sleep(0 if stopping.is_set() else RECONNECT_SECONDS)
        for job in scheduler.jobs():
            if job.kind in (AHEAD, IMPORTS):  # another worker goes on with an import
                job.cancel()
        scheduler.finish()


def run_worker(store: Store, cache_bytes: int, threads: int) -> None:
    """Works until SIGTERM or Ctrl-C. A second signal ends it at once."""
    stopping = threading.Event()
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *arguments: _stop(stopping))
    sys.setswitchinterval(SWITCH_SECONDS)
    load_solvers()
    with threadpool_limits(1):  # the learners have threads of their own
        work(WarmSessions(store, cache_bytes, threads), stopping)
