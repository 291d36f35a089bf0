"""One stored session: its keys, its log and its settings."""

import contextlib
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
import orjson
from redis import Redis, RedisError

from nextbag_store.blobs import Blobs, Pins
from nextbag_store.errors import Conflict, Missing, Unavailable
from nextbag_store.events import Event
from nextbag_store.queue import JobQueue
from nextbag_store.scripts import script

LOG_PAGE = 5000

# Beside these, "blobs" is the set of the files that the session keeps.
KEYS = (
    "info",  # hash: public id, settings, feature count
    "log",  # list of events
    "refs",  # hash: a caller's own id for an answer -> answer id
    "media",  # hash: bag -> the place of its file
    # Kept in step with the log by the scripts:
    "counts",  # hash
    "segments",  # sorted set, by the number of the first bag
    "bag-numbers",  # hash: bag id -> number in upload order, or "<upload>:<position>"
    "uploads",  # hash: a large upload -> the number of its first bag
    "standing",  # hash: bag -> its answers that are not undone
    "states",  # hash: bag -> labeled, review, excluded or deleted
    "labels",  # hash: bag -> label
    "review",  # sorted set of bags
    "dismissed",  # set of "bag:instance": those that were asked about, and got a no
    "audit",  # list of the running audit's bags, in the order to ask them
    "voted",  # sorted set of the open bags that have a vote, oldest first
    "half-answered",  # set of those among them that hold a place in the label budget
    "annotators",  # set of names, each with a set "seen:<its SHA-1>" of the open bags that they answered
    "history",  # sorted set of answer ids
    "undone",  # set of answer ids
    # Can be deleted at any time without loss:
    "leases",  # sorted set: bag and annotator, by expiry
    "leased-queries",  # hash: what the annotator was told about the bag
    "askers",  # hash: annotator -> how many bags they need
    "model",  # hash: version, shortlist, failure
    "model-signals",  # stream that waiting readers block on
)


class Refused(Exception):
    """A script's reason for changing nothing, for its caller to put into words."""

    def __init__(self, cause: str, detail: Any) -> None:
        super().__init__(cause)
        self.cause = cause
        self.detail = detail


@dataclass
class StoredSession:
    """Keys, jobs and caches go by `uid`, so a deleted and recreated id inherits nothing."""

    redis: Redis
    blobs: Blobs
    queue: JobQueue
    uid: str
    id: str = ""
    settings_json: str = ""

    @property
    def settings(self) -> dict[str, Any]:
        return dict(orjson.loads(self.settings_json))

    def key(self, name: str = "") -> str:
        return f"nextbag:session:{self.uid}:{name}"

    def run(self, name: str, **request: Any) -> Any:
        # For a million ids, orjson would reserve 250 MB.
        given = msgspec.json.encode({field: value for field, value in request.items() if value is not None})
        reply = orjson.loads(script(self.redis, name)(keys=[self.key()], args=[given]))
        if reply.get("refused") == "deleted":
            raise Missing(f"The session {self.id!r} has been deleted.")
        if reply.get("refused") == "unpinned":
            raise Unavailable("The upload took too long, and its files were cleared away. Send it again.")
        if "refused" in reply:
            raise Refused(reply["refused"], reply.get("detail"))
        return reply

    def write(self, name: str, **request: Any) -> Any:
        """Runs a script that appends to the log, and has the model follow."""
        reply = self.run(name, **request)
        if self.id:
            # The write is durable by now. If the job is lost, the next read asks for it again.
            with contextlib.suppress(RedisError):
                self.queue.request_training(self.uid, reply["version"])
        return reply

    def exists(self) -> bool:
        return bool(self.redis.exists(self.key("info")))

    def version(self) -> int:
        return int(self.redis.llen(self.key("log")))

    def created_at(self) -> int:
        first = self.redis.lindex(self.key("log"), 0)
        return int(orjson.loads(first)["at"]) if first else 0

    def info(self) -> dict[str, str]:
        return {name.decode(): value.decode() for name, value in self.redis.hgetall(self.key("info")).items()}

    def count(self, name: str) -> int:
        return int(self.redis.hget(self.key("counts"), name) or 0)

    def counts(self) -> dict[str, Any]:
        stored = {name.decode(): int(count) for name, count in self.redis.hgetall(self.key("counts")).items()}
        totals = {name: stored.get(name, 0) for name in ("labeled", "review", "excluded")}
        # A deleted bag leaves one empty instance in its place, so that the others keep their numbers.
        totals |= {name: stored.get(name, 0) - stored.get("deleted", 0) for name in ("bags", "instances")}
        classes = {
            name: stored.get(f"class:{index}", 0) for index, name in enumerate(self.settings["classes"])
        }
        return totals | {"classes": classes}

    def events(self, after: int = 0, limit: int = sys.maxsize) -> Iterator[Event]:
        for start in range(after, after + limit, LOG_PAGE):
            page = self.redis.lrange(self.key("log"), start, min(start + LOG_PAGE, after + limit) - 1)
            yield from map(orjson.loads, page)
            if len(page) < LOG_PAGE:
                return

    def kept_files(self) -> set[str]:
        return {digest.decode() for digest in self.redis.smembers(self.key("blobs"))}

    def pin_files(self, pins: Pins) -> None:
        """Keeps every file that the session has named so far, even if it is deleted meanwhile."""
        for digest in self.kept_files():
            pins.pin(digest)
        if not self.exists():
            raise Missing(f"The session {self.id!r} has been deleted.")

    def configure(self, settings: Mapping[str, Any], at: int | None = None) -> None:
        settings_json = orjson.dumps(settings).decode()
        try:
            self.write(
                "configure",
                before=self.settings_json,
                settings=settings_json,
                multi_label=settings["multi_label"],
                needs_empty_pool=bool(self.id) and settings["featurizer"] != self.settings["featurizer"],
                at=at,
            )
        except Refused as refusal:
            if refusal.cause == "has_bags":
                raise Conflict("featurizer: it cannot change once the session has bags.") from None
            raise Conflict("Someone else changed the settings at the same moment. Try again.") from None
        self.settings_json = settings_json

    def set_audit(self, sample_json: str | None, request_key: str = "", at: int | None = None) -> None:
        try:
            self.write("set_audit", sample=sample_json, request_key=request_key, at=at)
        except Refused:
            raise Conflict("The session already has an audit sample. End that audit first.") from None
