"""Writing users' files."""

import contextlib
import os
import uuid
from collections.abc import Iterator
from pathlib import Path

from nextbag.errors import InputError


@contextlib.contextmanager
def written_whole(target: Path) -> Iterator[Path]:
    """A path to write to. The target appears only once that file is whole and on disk."""
    unfinished = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        yield unfinished
        with unfinished.open("rb+") as file:
            os.fsync(file.fileno())
        unfinished.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}.") from error
    finally:
        unfinished.unlink(missing_ok=True)
