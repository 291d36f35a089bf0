"""A user's files on their way to a worker, which may be on another host. Small ones share a blob."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TypedDict

import orjson

from nextbag_store.blobs import BLOCK_BYTES, Pins
from nextbag_store.errors import Invalid
from nextbag_store.files import Files

SHARED_BYTES = 8 * 1024**2  # a blob of this size takes no further file
NAME_BYTES = 1024
STEP_BYTES = 255  # the most that file systems allow between two slashes

_NO_STEP = re.compile(r"|\.\.?|[A-Za-z]:")


class Pack(TypedDict):
    index: str
    """A blob that lists, for each of the `blobs`, its files' names and sizes."""
    blobs: list[str]


def safe_name(name: str) -> str:
    """A relative path that cannot leave the folder that it is joined to."""
    steps = [step for step in re.split(r"[/\\]", name) if not _NO_STEP.fullmatch(step)]
    if not steps or re.search("[\x00-\x1f]", name):
        raise Invalid(f"{name!r:.200} cannot be a file's name.")
    if len(name.encode()) > NAME_BYTES or max(len(step.encode()) for step in steps) > STEP_BYTES:
        raise Invalid(f"The name {name!r:.80} is too long.")
    return "/".join(steps)


def write_pack(pins: Pins, files: Iterator[tuple[str, Iterable[bytes]]]) -> tuple[Pack, list[str]]:
    """Takes each file's name and blocks. Also returns the names as they are kept."""
    index: list[list[tuple[str, int]]] = []

    def shared(first: tuple[str, Iterable[bytes]]) -> Iterator[bytes]:
        index.append([])
        written = 0
        for name, blocks in chain([first], files):
            kept, before = safe_name(name), written
            for block in blocks:
                written += len(block)
                yield block
            index[-1].append((kept, written - before))
            if written >= SHARED_BYTES:
                return

    blobs = [pins.write(shared(first)) for first in files]
    names = [name for listed in index for name, _ in listed]
    _check_distinct(names)
    return Pack(index=pins.write([orjson.dumps(index)]), blobs=blobs), names


def _check_distinct(names: list[str]) -> None:
    taken = {name[: slash.start()] for name in names for slash in re.finditer("/", name)}
    for name in names:
        if name in taken:
            raise Invalid(f"Two of the files, or a file and a folder, are named {name!r}.")
        taken.add(name)


def unpack(files: Files, pack: Pack, folder: Path) -> list[str]:
    """Into a scratch folder. Returns the names."""
    with files.open(pack["index"]) as stored:
        index = orjson.loads(stored.read())
    for digest, listed in zip(pack["blobs"], index, strict=True):
        with files.open(digest) as blob:
            for name, size in listed:
                (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
                if len(listed) == 1 and size >= SHARED_BYTES:  # A slide then needs no room of its own.
                    path.hardlink_to(files.folder / digest)
                    continue
                with path.open("xb") as file:
                    file.writelines(
                        blob.read(min(BLOCK_BYTES, left)) for left in range(size, 0, -BLOCK_BYTES)
                    )
    return [name for listed in index for name, _ in listed]
