"""Work that a caller waits for. While it lasts it has a record, which shows its progress.

A job is wanted for as long as its record is there: a worker that finds the record gone stops.
"""

import time
import uuid
from dataclasses import dataclass
from typing import Any

import orjson

from nextbag_store.errors import Conflict, Invalid, Missing, StoreError, Unavailable
from nextbag_store.queue import ANY_WORKER, CLAIM_MS, JOB_SECONDS, LOOKUPS, POLL_SECONDS, REPORTS, JobQueue
from nextbag_store.scripts import script

NO_WORKER_SECONDS = 10
MAX_WORKERS_PER_JOB = 3
REPLY_SECONDS = 30  # how long a reply waits for a caller that has gone

_LOOKUP_NAMES = {"ranking", "predict", "model", "search", "instances"}
_ERRORS = {error.__name__: error for error in (Conflict, Invalid, Missing)}


@dataclass(frozen=True)
class JobRecord:
    id: str
    name: str
    created_at: int
    worker: str | None = None
    done: int = 0
    total: int | None = None


def kind_of(name: str) -> str:
    return LOOKUPS if name in _LOOKUP_NAMES else REPORTS


def _records_key(uid: str) -> str:
    return f"nextbag:jobs:{uid}"


def _mailbox(job_id: str) -> str:
    return f"nextbag:result:{job_id}"


def run(queue: JobQueue, uid: str, version: int, name: str, arguments: dict[str, Any]) -> Any:
    """Has a worker compute something from a model of at least this version, and waits for it."""
    for _ in range(MAX_WORKERS_PER_JOB):
        job = JobRecord(uuid.uuid4().hex, name, int(time.time() * 1000))
        with queue.redis.pipeline() as pipeline:
            pipeline.hset(_records_key(uid), job.id, orjson.dumps(job))
            pipeline.expire(_records_key(uid), JOB_SECONDS).execute()
        queue.enqueue(kind_of(name), queue.claimant(uid), uid, job.id, version, name, arguments)
        if (reply := _await(queue, uid, job)) is None:
            continue
        if "error" in reply:
            raise _ERRORS.get(reply["kind"], Unavailable)(reply["error"])
        return reply["result"]
    raise Unavailable("No worker finished this request. Check that workers are running, and their logs.")


def _await(queue: JobQueue, uid: str, job: JobRecord) -> Any:
    """The reply, or None once the job must have been lost with its worker or its queue."""
    started = time.monotonic()
    while not (reply := queue.redis.blpop([_mailbox(job.id)], POLL_SECONDS)):
        workers, waited = queue.workers(), time.monotonic() - started
        if not workers and waited > NO_WORKER_SECONDS:
            finish(queue, uid, job.id, error=Unavailable("No worker is running."))
        if waited > CLAIM_MS / 1000 and _is_lost(queue, uid, job, workers):
            queue.redis.hdel(_records_key(uid), job.id)
            last_word = queue.redis.lpop(_mailbox(job.id))
            return last_word and orjson.loads(last_word)
    return orjson.loads(reply[1])


def _is_lost(queue: JobQueue, uid: str, job: JobRecord, workers: list[str]) -> bool:
    queued = sum(queue.queue(kind_of(job.name), each).count for each in (ANY_WORKER, queue.claimant(uid)))
    if not (stored := queue.redis.hget(_records_key(uid), job.id)):
        return True
    worker = orjson.loads(stored)["worker"]
    return worker not in workers if worker else not queued


def note_progress(queue: JobQueue, uid: str, job_id: str, worker: str, done: int, total: int | None) -> bool:
    """Returns whether the job is still wanted."""
    progress = orjson.dumps({"worker": worker, "done": done, "total": total})
    return bool(
        script(queue.redis, "note_progress")(keys=[_records_key(uid)], args=[job_id, progress, JOB_SECONDS])
    )


def finish(
    queue: JobQueue, uid: str, job_id: str, result: Any = None, error: StoreError | None = None
) -> bool:
    """Hands the caller the result or the error. Returns False if the job had ended already."""
    reply = {"kind": type(error).__name__, "error": str(error)} if error else {"result": result}
    arguments = [job_id, orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY), REPLY_SECONDS]
    return bool(script(queue.redis, "finish_job")(keys=[_records_key(uid), _mailbox(job_id)], args=arguments))


def under_way(queue: JobQueue, uid: str) -> list[JobRecord]:
    records = (JobRecord(**orjson.loads(stored)) for stored in queue.redis.hvals(_records_key(uid)))
    return sorted(records, key=lambda job: (job.created_at, job.id))


def cancel(queue: JobQueue, uid: str, job_id: str) -> None:
    if not finish(queue, uid, job_id, error=Conflict("The job was cancelled.")):
        raise Missing(f"There is no job {job_id!r:.40}; it may have finished.")


def cancel_all(queue: JobQueue, uid: str, reason: StoreError) -> None:
    for job in under_way(queue, uid):
        finish(queue, uid, job.id, error=reason)
