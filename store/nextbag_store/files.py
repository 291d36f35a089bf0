"""Immutable files, each named by the SHA-256 of its content."""

import contextlib
import os
import time
from pathlib import Path

ABANDONED_SECONDS = 24 * 3600


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class Files:
    """In a directory, which several hosts may share."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.scratch = folder / "scratch"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.scratch.mkdir(exist_ok=True)

    def path(self, digest: str) -> Path:
        return self.folder / digest

    def put(self, digest: str, written: Path) -> None:
        """Moves a scratch file into place, durably: Redis may name it as soon as this returns."""
        _sync(written)
        written.replace(self.folder / digest)
        _sync(self.folder)

    def delete(self, digest: str) -> None:
        (self.folder / digest).unlink(missing_ok=True)

    def clear_scratch(self) -> None:
        """Removes what killed processes left half written."""
        for path in self.scratch.iterdir():
            with contextlib.suppress(FileNotFoundError):
                if time.time() - path.stat().st_mtime > ABANDONED_SECONDS:
                    path.unlink()
