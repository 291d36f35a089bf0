"""The RQ queues, and the claims that keep a session on the worker that has it warm.

Nothing here has to survive: any read that finds the model behind asks for training again.
"""

from collections.abc import Sequence
from typing import Any

from redis import Redis
from rq import Queue
from rq.serializers import JSONSerializer

from nextbag_store.scripts import script

CLAIM_MS = 2000
REPEAT_MS = 500  # the same request is queued at most this often
POLL_SECONDS = 0.25
JOB_SECONDS = 600  # how long a job or its result waits to be picked up
DEATH_MEMORY_SECONDS = 600

# A worker has room for so many jobs of each kind, so that no crowd of one kind keeps out the others.
KINDS = TRAINING, LOOKUPS, REPORTS, IMPORTS = "training", "lookups", "reports", "imports"
_TASKS = {TRAINING: "train", LOOKUPS: "report", REPORTS: "report", IMPORTS: "import_files"}
ANY_WORKER = ""


def _claim_key(uid: str) -> str:
    return f"nextbag:claim:{uid}"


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
                f"nextbag_workers.tasks.{_TASKS[kind]}",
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
        worker = script(self.redis, "find_claimant")(keys=keys, args=[REPEAT_MS])
        if worker is not None:
            self.enqueue(TRAINING, worker.decode(), uid)

    def claimant(self, uid: str) -> str:
        return (self.redis.get(_claim_key(uid)) or b"").decode()

    def claim(self, worker: str, uids: Sequence[str]) -> list[str]:
        """Says that the worker is alive, claims each session that is free, and returns who has each."""
        claimants = script(self.redis, "claim")(keys=list(map(_claim_key, uids)), args=[worker, CLAIM_MS])
        return [claimant.decode() for claimant in claimants]

    def drop_claims(self, worker: str, uids: Sequence[str]) -> None:
        """Hands the sessions over at once, rather than when the claims run out."""
        script(self.redis, "drop_claims")(keys=list(map(_claim_key, uids)), args=[worker])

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
