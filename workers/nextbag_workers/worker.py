"""The RQ worker. It does not fork, since a fork would drop the warm caches after every job."""

import contextlib
import logging
import signal
import time
from typing import Any

from redis import RedisError
from rq import Queue, SimpleWorker
from rq.exceptions import DequeueTimeout
from rq.job import Job
from rq.serializers import JSONSerializer
from threadpoolctl import threadpool_limits

from nextbag_store.connection import REPLY_SECONDS
from nextbag_store.store import Store
from nextbag_workers.host import Host
from nextbag_workers.jobs import current_host

QUIET_SECONDS = 0.02  # answers that come back to back leave no time to prepare anything
IDLE_SECONDS = 1.0
RECONNECT_SECONDS = 0.2
HEARTBEAT_SECONDS = 30
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)

logger = logging.getLogger(__name__)


class WarmWorker(SimpleWorker):
    # RQ raises the connection's timeout to this; its own would wait seven minutes for a lost host.
    connection_timeout = REPLY_SECONDS

    def __init__(self, host: Host) -> None:
        super().__init__(host.queues, connection=host.store.queue.redis, serializer=JSONSerializer)
        self._host = host
        self._next_heartbeat = 0.0
        host.run_waiting = self._run_waiting

    def _dequeue(self, queues: list[Queue], timeout: float | None) -> tuple[Job, Queue] | None:
        with contextlib.suppress(DequeueTimeout):
            # Redis takes fractions of a second, though RQ's annotation does not say so.
            return Queue.dequeue_any(queues, timeout, self.connection, serializer=JSONSerializer)  # type: ignore[arg-type]
        return None

    def dequeue_job_and_maintain_ttl(
        self, timeout: int | None, max_idle_time: int | None = None
    ) -> tuple[Job, Queue] | None:
        host = self._host
        try:
            while not host.stopping:
                host.tidy()
                if found := self._dequeue(host.queues, QUIET_SECONDS if host.has_plans else IDLE_SECONDS):
                    return found
                if host.has_plans:
                    host.prepare_ahead()
                else:
                    self.heartbeat()
        except RedisError as error:  # RQ would log it as a crash
            logger.warning("Lost Redis: %s", error)
        return None

    def execute_job(self, job: Job, queue: Queue) -> None:
        """Without RQ's registries. They serve to find lost jobs, which the next read does much sooner."""
        try:
            job.perform()
        except Exception:
            logger.exception("A job failed", extra={"job": job.description})
        self.connection.delete(job.key)

    def heartbeat(self, timeout: int | None = None, pipeline: Any = None) -> None:
        """RQ would send one after every job. The claims are what shows that a worker is alive."""
        if time.monotonic() >= self._next_heartbeat:
            self._next_heartbeat = time.monotonic() + HEARTBEAT_SECONDS
            super().heartbeat(timeout, pipeline)

    def _run_waiting(self, queues: list[Queue]) -> bool:
        if found := self._dequeue(queues, None):
            self.execute_job(*found)
        return found is not None

    def _install_signal_handlers(self) -> None:
        """RQ's raise in the middle of any work that it takes for idleness, and talk to Redis."""

    def subscribe(self) -> None:
        """RQ's remote commands are not used, and their listener would outlive a lost connection."""


def run_worker(store: Store, cache_bytes: int, threads: int) -> None:
    """Works until SIGTERM or Ctrl-C, then finishes the job in hand. A second signal ends it at once."""
    host = Host(store, cache_bytes, threads)
    current_host.set(host)

    def stop(*arguments: object) -> None:
        host.stopping = True
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)

    for number in STOP_SIGNALS:
        signal.signal(number, stop)
    with host.on_duty(), threadpool_limits(1):  # the learners have threads of their own
        while not host.stopping:
            # RQ gives up when Redis goes away; the caches outlast that.
            try:
                WarmWorker(host).work(logging_level="WARNING")
            except RedisError as error:
                logger.warning("Waiting for Redis: %s", error)
            time.sleep(0 if host.stopping else RECONNECT_SECONDS)
