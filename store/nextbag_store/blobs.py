"""Who keeps each file. A file is deleted once no session refers to it and no work in hand has it pinned."""

import contextlib
import errno
import hashlib
import os
import threading
import time
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

from redis import Redis, RedisError

from nextbag_store.errors import Unavailable, Unsafe
from nextbag_store.files import ABANDONED_SECONDS, Files
from nextbag_store.scripts import script

RENEW_SECONDS = 5
DELETE_SECONDS = 30  # how long a file that is being deleted cannot be pinned
BLOCK_BYTES = 4 * 1024 * 1024

_MARKER = "nextbag:shared-file"

Chunks = Iterable[bytes | memoryview]


class Blobs:
    def __init__(self, redis: Redis, files: Files) -> None:
        self.redis = redis
        self.files = files
        self._in_use: set[Pins] = set()
        self._renewer: threading.Thread | None = None
        self._starting = threading.Lock()

    def _keep_renewing(self) -> None:
        """Pins and scratch files last only while their process lives, so no deleted data lingers in them."""
        while True:
            time.sleep(RENEW_SECONDS)
            self.files.touch_scratch()
            for pins in self._in_use.copy():
                with contextlib.suppress(RedisError):
                    pins.renew()

    def keep_alive(self) -> None:
        with self._starting:
            if not self._renewer:  # not before it is needed, since gunicorn forks
                self._renewer = threading.Thread(target=self._keep_renewing, daemon=True)
                self._renewer.start()

    @contextlib.contextmanager
    def pinned(self) -> Iterator["Pins"]:
        self._in_use.add(pins := Pins(self))
        try:
            yield pins
        finally:
            self._in_use.discard(pins)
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

    def release(self, keeper: str, digests: Iterable[str]) -> None:
        for digest in digests:
            script(self.redis, "release_file")(args=[digest, keeper])
            self._collect(digest)

    def collect(self) -> None:
        for digest in self.redis.sscan_iter("nextbag:loose-blobs"):
            self._collect(digest.decode())
        self.files.clear_scratch()

    def _collect(self, digest: str) -> None:
        asked_at = time.monotonic()
        may_delete = script(self.redis, "begin_file_deletion")(args=[digest, DELETE_SECONDS])
        # After a long stall the bar may have lifted, and the file be someone's again.
        if may_delete and time.monotonic() - asked_at < DELETE_SECONDS / 3:
            self.files.delete(digest)
            with self.redis.pipeline(transaction=False) as pipeline:  # a full Redis refuses transactions
                pipeline.srem("nextbag:loose-blobs", digest).delete(f"nextbag:collecting:{digest}").execute()


class Pins:
    """The files that one upload, export or backup is working with."""

    def __init__(self, blobs: Blobs, name: str | None = None) -> None:
        self.name = name or uuid.uuid4().hex
        self.digests: set[str] = set()
        self.files = blobs.files
        self._redis = blobs.redis
        blobs.keep_alive()

    def pin(self, digest: str) -> None:
        self.digests.add(digest)
        while not script(self._redis, "pin")(args=[digest, self.name, ABANDONED_SECONDS]):
            time.sleep(0.05)

    def renew(self) -> None:
        until = self._redis.time()[0] + ABANDONED_SECONDS
        with self._redis.pipeline(transaction=False) as pipeline:
            for digest in self.digests.copy():
                pipeline.zadd(f"nextbag:holders:{digest}", {self.name: until}, xx=True)
            pipeline.execute()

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
