"""Who holds each file. A file is deleted once no session refers to it and no work in hand has it pinned."""

import contextlib
import errno
import hashlib
import os
import time
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

from redis import Redis, RedisError

from nextbag_store.errors import Unavailable, Unsafe
from nextbag_store.files import Files
from nextbag_store.scripts import script

PIN_SECONDS = 24 * 3600  # how long the files of a killed upload linger
DELETE_SECONDS = 30  # how long a file that is being deleted cannot be pinned
BLOCK_BYTES = 4 * 1024 * 1024

_MARKER = "nextbag:shared-file"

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
            with contextlib.suppress(RedisError, Unavailable, OSError):
                self.release(pins.name, pins.digests)

    def check_shared(self, *, may_start_over: bool) -> None:
        """The first process stores a file of random content. A host that cannot see it has other files."""
        if not self.redis.exists(_MARKER):
            self._mark(replace=False)
        try:
            self.files.open(self.redis.get(_MARKER).decode()).close()
        except FileNotFoundError:
            if not may_start_over:
                raise Unsafe(
                    "The features and media that belong with this Redis are not here. "
                    "Give every host the same shared --data-dir, or the same --s3-url."
                ) from None
            self._mark(replace=True)

    def _mark(self, *, replace: bool) -> None:
        content = uuid.uuid4().hex.encode()
        digest = hashlib.sha256(content).hexdigest()
        with self.files.scratch_file() as path:
            path.write_bytes(content)
            self.files.put(digest, path)
        self.redis.set(_MARKER, digest, nx=not replace)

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
        asked_at = time.monotonic()
        condemned = script(self.redis, "condemn")(args=[digest, DELETE_SECONDS])
        # After a long stall the bar may have lifted, and the file be someone's again.
        if condemned and time.monotonic() - asked_at < DELETE_SECONDS / 3:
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

    def scratch_file(self) -> contextlib.AbstractContextManager[Path]:
        return self.files.scratch_file()

    def write(self, chunks: Chunks) -> str:
        digest, room = hashlib.sha256(), self.files.room()
        with self.scratch_file() as path:
            with path.open("wb") as file:
                for chunk in chunks:
                    if (room := room - memoryview(chunk).nbytes) < 0:
                        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self.files.folder))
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
