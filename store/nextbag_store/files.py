"""Immutable files, each named by the SHA-256 of its content."""

import contextlib
import os
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

ABANDONED_SECONDS = 35  # how long a pin or a scratch file lasts once its process stops renewing it
RESERVE_BYTES = 128 * 1024**2
RESERVE_SHARE = 0.05  # of a disk too small for that


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


class Files:
    """In a directory, which several hosts may share."""

    cache_bytes: float = float("inf")  # how much of them this host may keep on its own disk

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.scratch = folder / "scratch"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.scratch.mkdir(exist_ok=True)
        self._being_written: set[Path] = set()

    def open(self, digest: str) -> BinaryIO:
        return (self.folder / digest).open("rb")

    def read(self, digest: str, start: int, size: int) -> bytes:
        with (self.folder / digest).open("rb") as file:
            file.seek(start)
            return file.read(size)

    def size(self, digest: str) -> int:
        return (self.folder / digest).stat().st_size

    def room(self) -> float:
        """Files leave the last of the disk to Redis, which can neither label nor delete on a full one."""
        usage = shutil.disk_usage(self.folder)
        return usage.free - min(RESERVE_BYTES, RESERVE_SHARE * usage.total)

    @contextlib.contextmanager
    def scratch_file(self) -> Iterator[Path]:
        """A path at which to make a file, or a folder."""
        path = self.scratch / uuid.uuid4().hex
        self._being_written.add(path)
        try:
            yield path
        finally:
            self._being_written.discard(path)
            _remove(path)

    def put(self, digest: str, written: Path) -> None:
        """Moves a scratch file into place, durably: Redis may name it as soon as this returns."""
        try:
            _sync(self.folder / digest)  # never replaced: over NFS, that would break other hosts' maps of it
        except FileNotFoundError:
            _sync(written)
            written.replace(self.folder / digest)
        _sync(self.folder)

    def delete(self, digest: str) -> None:
        (self.folder / digest).unlink(missing_ok=True)

    def touch_scratch(self) -> None:
        for path in self._being_written.copy():
            with contextlib.suppress(OSError):
                os.utime(path)

    def clear_scratch(self) -> None:
        """Removes what killed processes left half written."""
        for path in self.scratch.iterdir():
            with contextlib.suppress(FileNotFoundError):
                os.utime(self.scratch)  # the file server's clock, which other hosts share
                if self.scratch.stat().st_mtime - path.stat().st_mtime > ABANDONED_SECONDS:
                    _remove(path)
