"""The RQ worker. It does not fork, since a fork would drop the warm caches after every job."""

import contextlib
import logging
import time

from redis import RedisError
from rq import Queue, SimpleWorker
from rq.exceptions import DequeueTimeout, StopRequested
from rq.job import Job
from rq.serializers import JSONSerializer
from rq.worker import WorkerStatus

from nextbag_store.store import Store
from nextbag_workers.host import Host
from nextbag_workers.jobs import current_host

QUIET_SECONDS = 0.02  # answers that come back to back leave no time to prepare anything
IDLE_SECONDS = 1.0
RECONNECT_SECONDS = 0.2

logger = logging.getLogger(__name__)


class WarmWorker(SimpleWorker):
    def __init__(self, host: Host) -> None:
        super().__init__(host.queues, connection=host.store.queue.redis, serializer=JSONSerializer)
        self._host = host
        self.stopped_on_request = False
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
        while not (found := self._dequeue(host.queues, QUIET_SECONDS if host.has_plans else IDLE_SECONDS)):
            if host.has_plans:
                host.prepare_ahead()
            else:
                self.heartbeat()
                host.tidy()
        return found

    def _run_waiting(self, queues: list[Queue]) -> bool:
        if found := self._dequeue(queues, None):
            self.execute_job(*found)
            self.set_state(WorkerStatus.BUSY)
        return found is not None

    def _shutdown(self) -> None:
        self.stopped_on_request = True
        super()._shutdown()  # type: ignore[no-untyped-call]

    def subscribe(self) -> None:
        """RQ's remote commands are not used, and their listener would outlive a lost connection."""


def run_worker(store: Store, cache_bytes: int) -> None:
    """Works until SIGTERM. RQ gives up when Redis goes away; the caches outlast that."""
    host = Host(store, cache_bytes)
    current_host.set(host)
    host.start()
    with contextlib.suppress(StopRequested):
        while True:
            worker = None
            try:
                worker = WarmWorker(host)
                worker.work(logging_level="WARNING")  # RQ writes three lines for every job otherwise
            except RedisError as error:
                logger.warning("Waiting for Redis: %s", error)
            if worker and worker.stopped_on_request:
                return
            time.sleep(RECONNECT_SECONDS)
