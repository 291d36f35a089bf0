"""A whole session as one tar stream: `session.json`, `session.sha256`, then each `files/<digest>`."""

import hashlib
import json
import os
import tarfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import chain
from typing import IO, Any

import orjson

from nextbag_store import media
from nextbag_store.blobs import BLOCK_BYTES, Pins
from nextbag_store.copying import read_contents, replay
from nextbag_store.errors import Invalid, Missing, Unavailable, Unsafe
from nextbag_store.files import Files
from nextbag_store.format import FORMAT_VERSION, check_format
from nextbag_store.session import Refused, StoredSession
from nextbag_store.store import Store
from nextbag_store.tar_members import PlainMember

MANIFEST = "session.json"
CHECKSUM = "session.sha256"
MANIFEST_BYTES = 2 * 1024**3


def _digests(manifest: Mapping[str, Any]) -> set[str]:
    segments = [event["segment"] for event in manifest["events"] if event["kind"] == "bags"]
    features = {digest for segment in segments for digest in segment["blobs"].values()}
    return features | media.blobs_of(place for _, place in manifest["media"])


def _header(name: str, size: int) -> bytes:
    header = tarfile.TarInfo(name)
    header.size = size
    return header.tobuf()


def _padding(size: int) -> bytes:
    return bytes(-size % tarfile.BLOCKSIZE)


def _member(name: str, content: bytes) -> bytes:
    return _header(name, len(content)) + content + _padding(len(content))


def _checksum(manifest: bytes) -> bytes:
    return f"{hashlib.sha256(manifest).hexdigest()}  {MANIFEST}\n".encode()


def _file_member(files: Files, digest: str) -> Iterator[bytes]:
    """Breaks off at a damaged file, so that nobody relies on a backup that cannot be restored."""
    found = hashlib.sha256()
    with files.open(digest) as file:
        size = os.fstat(file.fileno()).st_size
        yield _header(f"files/{digest}", size)
        while block := file.read(BLOCK_BYTES):
            found.update(block)
            yield block
    if found.hexdigest() != digest:
        raise Unavailable(f"The stored file {digest} is damaged.")
    yield _padding(size)


def _stream(session: StoredSession) -> Iterator[bytes]:
    with session.blobs.pinned() as pins:
        manifest = {"format": FORMAT_VERSION, "id": session.id} | read_contents(session, pins)
        encoded = orjson.dumps(manifest)
        yield _member(MANIFEST, encoded) + _member(CHECKSUM, _checksum(encoded))
        for digest in sorted(_digests(manifest)):
            yield from _file_member(session.blobs.files, digest)
        yield bytes(2 * tarfile.BLOCKSIZE)


def open_backup(session: StoredSession) -> Iterator[bytes]:
    """Takes the snapshot at once, while a failure can still become an error reply."""
    stream = _stream(session)
    return chain([next(stream)], stream)


def restore(
    store: Store,
    stream: IO[bytes],
    session_id: str | None,
    check: Callable[[str, dict[str, Any]], None],
    request_key: str = "",
) -> StoredSession:
    """`check` is given the session's id and each of its settings, and raises if the API would refuse them."""
    try:
        with (
            tarfile.open(fileobj=stream, mode="r|", bufsize=64 * 1024, tarinfo=PlainMember) as archive,
            store.blobs.pinned() as pins,
        ):
            manifest = _read_manifest(archive)
            session_id = session_id or manifest["id"]
            for event in manifest["events"]:
                if event["kind"] == "settings":
                    check(session_id, orjson.loads(event["settings"]))
            if restored := store.made_by(session_id, request_key):
                return restored
            with store.creating(session_id, request_key) as session:
                _read_files(archive, pins, _digests(manifest))
                replay(session, manifest)
            return session
    except Unsafe as error:
        raise Invalid(str(error)) from error
    except (tarfile.TarError, LookupError, TypeError, ValueError, RecursionError, Missing, Refused) as error:
        raise Invalid(f"This is not a whole Nextbag backup: {error}") from error


def _content(archive: tarfile.TarFile, member: tarfile.TarInfo | None) -> IO[bytes]:
    if member is None or not (content := archive.extractfile(member)):
        raise ValueError("a file is missing from it")
    return content


def _read_manifest(archive: tarfile.TarFile) -> dict[str, Any]:
    member = archive.next()
    if member is None or member.name != MANIFEST or member.size > MANIFEST_BYTES:
        raise ValueError(f"it does not start with {MANIFEST}")
    encoded = _content(archive, member).read()
    manifest: dict[str, Any] = json.loads(encoded)  # orjson would reserve twelve times its size
    check_format(manifest["format"], "The backup")
    if _content(archive, archive.next()).read(tarfile.BLOCKSIZE) != _checksum(encoded):
        raise ValueError(f"{MANIFEST} is damaged")
    if manifest["events"][0]["kind"] != "settings":
        raise ValueError("its log does not start with the settings")
    return manifest


def _read_files(archive: tarfile.TarFile, pins: Pins, digests: set[str]) -> None:
    for digest in sorted(digests):
        if pins.write(iter(partial(_content(archive, archive.next()).read, BLOCK_BYTES), b"")) != digest:
            raise ValueError(f"the file {digest} is damaged")
