"""Who holds each file. A file is deleted once no session refers to it and no work in hand has it pinned."""

import contextlib
import hashlib
import time
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

from redis import Redis, RedisError

from nextbag_store.errors import Unavailable
from nextbag_store.files import Files
from nextbag_store.scripts import script

PIN_SECONDS = 24 * 3600  # how long the files of a killed upload linger
DELETE_SECONDS = 30
BLOCK_BYTES = 4 * 1024 * 1024

Chunks = Iterable[bytes | memoryview]


class Blobs:
    def __init__(self, redis: Redis, files: Files) -> None:
        self.redis = redis
        self.files = files

    @contextlib.contextmanager
    def pinned(self) -> Iterator["Pins"]:
        pins = Pins(self)
        try:
            yield pins
        finally:
            # A failed clean-up must not turn a stored upload into an error; the pins expire anyway.
            with contextlib.suppress(RedisError, Unavailable):
                self.release(pins.name, pins.digests)

    def release(self, holder: str, digests: Iterable[str]) -> None:
        for digest in digests:
            with self.redis.pipeline() as pipeline:
                pipeline.zrem(f"nextbag:holders:{digest}", holder).sadd(
                    "nextbag:loose-blobs", digest
                ).execute()
            self._collect(digest)

    def collect(self) -> None:
        for digest in self.redis.sscan_iter("nextbag:loose-blobs"):
            self._collect(digest.decode())
        self.files.clear_scratch()

    def _collect(self, digest: str) -> None:
        if script(self.redis, "condemn")(args=[digest, DELETE_SECONDS]):
            self.files.delete(digest)
            with self.redis.pipeline() as pipeline:
                pipeline.srem("nextbag:loose-blobs", digest).delete(f"nextbag:collecting:{digest}").execute()


class Pins:
    """The files that one upload, export or backup is working with."""

    def __init__(self, blobs: Blobs, name: str | None = None) -> None:
        self.name = name or uuid.uuid4().hex
        self.digests: set[str] = set()
        self.files = blobs.files
        self._redis = blobs.redis

    def pin(self, digest: str) -> None:
        self.digests.add(digest)
        while not script(self._redis, "pin")(args=[digest, self.name, PIN_SECONDS]):
            time.sleep(0.05)

    @contextlib.contextmanager
    def scratch_file(self) -> Iterator[Path]:
        path = self.files.scratch / uuid.uuid4().hex
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    def write(self, chunks: Chunks) -> str:
        digest = hashlib.sha256()
        with self.scratch_file() as path:
            with path.open("wb") as file:
                for chunk in chunks:
                    digest.update(chunk)
                    file.write(chunk)
            return self._put(digest.hexdigest(), path)

    def adopt(self, written: Path) -> str:
        with written.open("rb") as file:
            return self._put(hashlib.file_digest(file, "sha256").hexdigest(), written)

    def _put(self, digest: str, written: Path) -> str:
        self.pin(digest)
        self.files.put(digest, written)
        return digest
