"""The RQ queues, and the claims that keep a session on the worker that has it warm.

Nothing here has to survive: any read that finds the model behind asks for training again.
"""

import time
import uuid
from collections.abc import Sequence
from typing import Any

import orjson
from redis import Redis
from rq import Queue
from rq.serializers import JSONSerializer

from nextbag_store.errors import Conflict, Invalid, Missing, StoreError, Unavailable
from nextbag_store.scripts import script

CLAIM_MS = 2000
REPEAT_MS = 500  # the same request is queued at most this often
POLL_SECONDS = 0.25
JOB_SECONDS = 600  # how long a job or its result waits to be picked up
DEATH_MEMORY_SECONDS = 600
NO_WORKER_SECONDS = 10
MAX_WORKERS_PER_REPORT = 3

# In order of priority. Lookups are the reports quick enough to run in the middle of training.
KINDS = TRAINING, LOOKUPS, REPORTS = "training", "lookups", "reports"
ANY_WORKER = ""
_LOOKUP_NAMES = {"ranking", "predict", "model"}
_ERRORS = {error.__name__: error for error in (Conflict, Invalid, Missing)}


def _claim_key(uid: str) -> str:
    return f"nextbag:claim:{uid}"


def kind_of_report(name: str) -> str:
    return LOOKUPS if name in _LOOKUP_NAMES else REPORTS


class JobQueue:
    def __init__(self, redis: Redis) -> None:
        self.redis = redis

    def queue(self, kind: str, worker: str = ANY_WORKER) -> Queue:
        name = f"nextbag-{kind}-{worker}" if worker else f"nextbag-{kind}"
        return Queue(name, connection=self.redis, serializer=JSONSerializer)

    def enqueue(self, kind: str, worker: str, *args: Any) -> None:
        queue = self.queue(kind, worker)
        with self.redis.pipeline() as pipeline:
            queue.enqueue_call(
                "nextbag_workers.jobs.train" if kind == TRAINING else "nextbag_workers.jobs.report",
                args,
                timeout=-1,
                ttl=JOB_SECONDS,
                description=kind,
                pipeline=pipeline,
            )
            pipeline.expire(queue.key, JOB_SECONDS).execute()  # a dead worker's queue goes away

    def depth(self, kind: str) -> int:
        return sum(self.queue(kind, worker).count for worker in [ANY_WORKER, *self.workers()])

    def request_training(self, uid: str, reason: object) -> None:
        keys = [_claim_key(uid), f"nextbag:requested:{uid}:{reason}"]
        worker = script(self.redis, "route")(keys=keys, args=[REPEAT_MS])
        if worker is not None:
            self.enqueue(TRAINING, worker.decode(), uid)

    def report(self, uid: str, version: int, name: str, arguments: dict[str, Any]) -> Any:
        """Has a worker compute something from a model of at least this version, and waits for it."""
        kind = kind_of_report(name)
        for _ in range(MAX_WORKERS_PER_REPORT):
            mailbox = f"nextbag:result:{uuid.uuid4().hex}"
            self.enqueue(kind, self._holder(uid), uid, mailbox, version, name, arguments)
            if (reply := self._await(kind, uid, mailbox)) is None:
                continue
            if "error" in reply:
                raise _ERRORS.get(reply["kind"], Unavailable)(reply["error"])
            return reply["result"]
        raise Unavailable("No worker finished this request. Check that workers are running, and their logs.")

    def _await(self, kind: str, uid: str, mailbox: str) -> Any:
        """The reply, or None once the job must have been lost with its worker or its queue."""
        started = time.monotonic()
        while True:
            if reply := self.redis.blpop([mailbox], POLL_SECONDS):
                return orjson.loads(reply[1])
            workers, waited = self.workers(), time.monotonic() - started
            if not workers and waited > NO_WORKER_SECONDS:
                raise Unavailable("No worker is running.")
            if waited > CLAIM_MS / 1000 and self._is_lost(kind, uid, mailbox, workers):
                return None

    def _is_lost(self, kind: str, uid: str, mailbox: str, workers: Sequence[str]) -> bool:
        may_be_queued = any(self.queue(kind, worker).count for worker in (ANY_WORKER, self._holder(uid)))
        if started_by := self.redis.get(f"{mailbox}:started"):
            return started_by.decode() not in workers
        return not may_be_queued

    def start_report(self, mailbox: str, worker: str) -> None:
        self.redis.set(f"{mailbox}:started", worker, ex=24 * 3600)

    def deliver(self, mailbox: str, result: Any = None, error: StoreError | None = None) -> None:
        reply = {"kind": type(error).__name__, "error": str(error)} if error else {"result": result}
        with self.redis.pipeline() as pipeline:
            pipeline.rpush(mailbox, orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY))
            pipeline.expire(mailbox, JOB_SECONDS).expire(f"{mailbox}:started", 5).execute()

    def _holder(self, uid: str) -> str:
        return (self.redis.get(_claim_key(uid)) or b"").decode()

    def claim(self, worker: str, uids: Sequence[str]) -> list[str]:
        """Says that the worker is alive, claims each session that is free, and returns who holds each."""
        holders = script(self.redis, "claim")(keys=list(map(_claim_key, uids)), args=[worker, CLAIM_MS])
        return [holder.decode() for holder in holders]

    def resign(self, worker: str, uids: Sequence[str]) -> None:
        """Hands the sessions over at once, rather than when the claims run out."""
        script(self.redis, "resign")(keys=list(map(_claim_key, uids)), args=[worker])

    def workers(self) -> list[str]:
        now_ms = self.redis.time()[0] * 1000
        return [name.decode() for name in self.redis.zrangebyscore("nextbag:workers", now_ms, "+inf")]

    def begin_attempt(self, uid: str, version: int) -> int:
        """How many earlier attempts at this version never ended, each most likely with its worker."""
        key = f"nextbag:attempts:{uid}:{version}"
        with self.redis.pipeline() as pipeline:
            return int(pipeline.incr(key).expire(key, DEATH_MEMORY_SECONDS, nx=True).execute()[0]) - 1

    def end_attempt(self, uid: str, version: int) -> None:
        self.redis.delete(f"nextbag:attempts:{uid}:{version}")
