"""The sessions that one worker keeps warm, and how they share its time and memory."""

import contextlib
import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from redis import RedisError
from rq import Queue

from nextbag_learning import Learner, interruptible
from nextbag_store.errors import Missing, StoreError, Unavailable
from nextbag_store.queue import ANY_WORKER, CLAIM_MS, KINDS, REPORTS, TRAINING, kind_of_report
from nextbag_store.store import Store
from nextbag_workers.reports import REPORTS_BY_NAME, ReportRequest
from nextbag_workers.warm import WarmSession

RENEWALS_PER_CLAIM = 5
TURN_SECONDS = 0.05  # a job may run this long before other sessions' training gets a turn
GLANCE_SECONDS = 0.002  # how often long work looks for waiting jobs
TIDY_SECONDS = 5
MOST_NESTED_JOBS = 4
COUNTED_SHARE = 0.8  # of the budget; Python's own objects and the allocator's gaps take the rest
THREAD_BYTES = 8 * 2**20  # the blocks that a thread works on, which the allocator keeps for it
LEARNER_SHARE = 0.7  # of the budget; models and the replayed log need room too

logger = logging.getLogger(__name__)


class _RealWorkArrived(BaseException):
    """Abandons preparing ahead. It is no error, so `except Exception` must not see it."""


class Host:
    def __init__(self, store: Store, cache_bytes: int, threads: int = 1) -> None:
        self.store = store
        self.name = uuid.uuid4().hex
        queues = {kind: [store.queue.queue(kind, each) for each in (self.name, ANY_WORKER)] for kind in KINDS}
        self.queues = [queue for kind in KINDS for queue in queues[kind]]
        self._urgent_queues = [queue for queue in self.queues if queue not in queues[REPORTS]]
        self.run_waiting: Callable[[list[Queue]], bool] = lambda queues: False
        self.stopping = False
        self._counted_bytes = COUNTED_SHARE * cache_bytes - threads * THREAD_BYTES
        self._new_learner = partial(Learner, cache_bytes=int(cache_bytes * LEARNER_SHARE), threads=threads)
        self._warm: dict[str, WarmSession] = {}  # least recently used first
        self._sizes: dict[str, int] = {}
        self._computing: list[str] = []  # sessions whose learner is further up the stack
        self._deferred: dict[tuple[str, str], tuple[Any, ...]] = {}  # jobs that need such a learner
        self._unprepared: dict[str, None] = {}
        self._preparing = False
        self._nested_jobs = 0
        self._next_glance = self._next_tidy = 0.0

    @contextlib.contextmanager
    def on_duty(self) -> Iterator[None]:
        """Keeps the claims and clears away loose files meanwhile, on threads that no job can hold up."""
        off_duty = threading.Event()
        claims = threading.Thread(target=self._keep_claims, args=[off_duty], daemon=True)
        claims.start()
        threading.Thread(target=self._keep_collecting, args=[off_duty], daemon=True).start()
        try:
            yield
        finally:
            off_duty.set()
            claims.join(CLAIM_MS / 1000)

    def _keep_claims(self, off_duty: threading.Event) -> None:
        while not off_duty.is_set():
            with contextlib.suppress(RedisError):
                self.store.queue.claim(self.name, list(self._warm))
            off_duty.wait(CLAIM_MS / 1000 / RENEWALS_PER_CLAIM)
        with contextlib.suppress(RedisError):
            self.store.queue.resign(self.name, list(self._warm))

    def _keep_collecting(self, off_duty: threading.Event) -> None:
        while not off_duty.wait(TIDY_SECONDS):
            with contextlib.suppress(OSError, RedisError, Unavailable):
                self.store.collect()

    def train(self, uid: str) -> None:
        if uid in self._computing:
            self._deferred[uid, TRAINING] = (TRAINING, self.name, uid)
        elif warm := self._own(uid, TRAINING):
            with contextlib.suppress(Missing), self._working_on(uid):
                warm.catch_up()
            self._unprepared[uid] = None
            self._requeue_deferred()

    def report(self, uid: str, mailbox: str, version: int, name: str, arguments: dict[str, Any]) -> None:
        queue, kind, job = self.store.queue, kind_of_report(name), (mailbox, version, name, arguments)
        if not (warm := self._own(uid, kind, *job)):
            return
        queue.start_report(mailbox, self.name)
        if uid in self._computing and not warm.has_model_of(version):
            self._deferred[uid, mailbox] = (kind, self.name, uid, *job)
            return
        try:
            with self._working_on(uid):
                if not warm.has_model_of(version):
                    warm.catch_up()
                view = warm.latest()
                request = ReportRequest(view, self.store.blobs, self._between_slices)
                result = REPORTS_BY_NAME[name](request, **arguments)
            queue.deliver(mailbox, result | {"model_version": view.state.version})
        except StoreError as error:
            queue.deliver(mailbox, error=error)
        except Exception as error:
            queue.deliver(mailbox, error=Unavailable(f"The worker failed: {type(error).__name__}: {error}"))
            raise
        finally:
            self._requeue_deferred()

    def _own(self, uid: str, kind: str, *arguments: Any) -> WarmSession | None:
        """The session, if it is this worker's. Otherwise the job goes on to the worker that has it."""
        [holder] = self.store.queue.claim(self.name, [uid])
        if holder != self.name:
            self._forget(uid)
            self.store.queue.enqueue(kind, holder, uid, *arguments)
            return None
        warm = self._warm.pop(uid, None)
        self._warm[uid] = warm or WarmSession(self.store.by_uid(uid), self._new_learner)
        return self._warm[uid]

    @contextlib.contextmanager
    def _working_on(self, uid: str) -> Iterator[None]:
        self._computing.append(uid)
        self._next_glance = time.monotonic() + (0 if self._preparing else TURN_SECONDS)
        try:
            with interruptible(self._pause):
                yield
        finally:
            self._computing.pop()
            self._keep_to_budget(uid)

    def _keep_to_budget(self, uid: str) -> None:
        if uid in self._warm:
            self._sizes[uid] = self._warm[uid].nbytes
        for coldest in list(self._warm):
            # A mapped file keeps its disk space even after the S3 cache has evicted it.
            mapped = sum(warm.feature_bytes for warm in self._warm.values())
            if (
                sum(self._sizes.values()) <= self._counted_bytes
                and mapped <= self.store.blobs.files.cache_bytes
            ):
                return
            if coldest != uid and coldest not in self._computing:
                self._forget(coldest)

    def _forget(self, uid: str) -> None:
        for kept in (self._warm, self._sizes, self._unprepared):
            kept.pop(uid, None)

    def _pause(self) -> None:
        """Called by a learner in the middle of long work, so one huge session cannot starve the others."""
        if time.monotonic() < self._next_glance:
            return
        if self._preparing:
            if self.stopping or self.store.queue.redis.exists(*(queue.key for queue in self.queues)):
                raise _RealWorkArrived
        else:
            self._give_way(self._urgent_queues)
        self._next_glance = time.monotonic() + GLANCE_SECONDS

    def _give_way(self, queues: list[Queue]) -> None:
        deadline = time.monotonic() + TURN_SECONDS
        self._nested_jobs += 1
        try:
            while self._nested_jobs <= MOST_NESTED_JOBS and self.run_waiting(queues):
                if time.monotonic() > deadline:
                    return
        finally:
            self._nested_jobs -= 1

    def _between_slices(self) -> None:
        """Called by a long report while its learner is at rest, so even its own session may train."""
        uid = self._computing.pop()
        try:
            self._requeue_deferred()
            self._give_way(self._urgent_queues if self._computing else self.queues)
        finally:
            self._computing.append(uid)

    def _requeue_deferred(self) -> None:
        for key in [key for key in self._deferred if key[0] not in self._computing]:
            self.store.queue.enqueue(*self._deferred.pop(key))

    @property
    def has_plans(self) -> bool:
        return bool(self._unprepared)

    def prepare_ahead(self) -> None:
        uid, _ = self._unprepared.popitem()
        if uid not in self._warm:
            return
        self._preparing = True
        try:
            with self._working_on(uid):
                self._warm[uid].prepare_ahead()
        except _RealWorkArrived:
            self._unprepared[uid] = None
        except Missing:
            self._forget(uid)
        except Exception:  # the real round will meet the same fault, and report it
            logger.warning("Could not prepare ahead", exc_info=True, extra={"session_uid": uid})
        finally:
            self._preparing = False

    def tidy(self) -> None:
        """Lets go of deleted sessions, whose mapped files would otherwise keep their disk space."""
        if time.monotonic() < self._next_tidy:
            return
        self._next_tidy = time.monotonic() + TIDY_SECONDS
        for uid in self.store.deleted_among(list(self._warm)):
            self._forget(uid)
