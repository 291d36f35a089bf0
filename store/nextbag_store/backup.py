"""A whole session as one tar stream: `session.json`, then `files/<digest>` for each file that it names.

The log only grows and files never change, so a prefix of the log is a consistent backup.
"""

import tarfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import chain, groupby
from typing import IO, Any

import orjson

from nextbag_store import answers, media, uploads
from nextbag_store.blobs import BLOCK_BYTES, Pins
from nextbag_store.errors import Invalid, Missing, Unsafe
from nextbag_store.format import FORMAT_VERSION, check_format
from nextbag_store.segments import Segment
from nextbag_store.session import Refused, StoredSession
from nextbag_store.store import Store

MANIFEST = "session.json"
MANIFEST_BYTES = 2 * 1024**3
REPLAY_STEP = 1000
_ANSWER_FIELDS = ("bag_id", "annotator", "action", "needed", "label", "ref", "uploaded", "at")


def _digests(manifest: Mapping[str, Any]) -> set[str]:
    segments = [event["segment"] for event in manifest["events"] if event["kind"] == "bags"]
    features = {digest for segment in segments for digest in segment["blobs"].values()}
    return features | {place["blob"] for _, place in manifest["media"]}


def _header(name: str, size: int) -> bytes:
    header = tarfile.TarInfo(name)
    header.size = size
    return header.tobuf()


def _padding(size: int) -> bytes:
    return bytes(-size % tarfile.BLOCKSIZE)


def _stream(session: StoredSession) -> Iterator[bytes]:
    with session.blobs.pinned() as pins:
        places = list(media.places(session).items())  # before the log, so that it has each of their bags
        manifest = {
            "format": FORMAT_VERSION,
            "id": session.id,
            "media": places,
            "events": list(session.events()),
        }
        session.pin_files(pins)
        encoded = orjson.dumps(manifest)
        yield _header(MANIFEST, len(encoded)) + encoded + _padding(len(encoded))
        for digest in sorted(_digests(manifest)):
            path = session.blobs.files.path(digest)
            size = path.stat().st_size
            with path.open("rb") as file:
                yield _header(f"files/{digest}", size)
                yield from iter(partial(file.read, BLOCK_BYTES), b"")
            yield _padding(size)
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
) -> StoredSession:
    """`check` is given the session's id and each of its settings, and raises if the API would refuse them."""
    try:
        with (
            tarfile.open(fileobj=stream, mode="r|", bufsize=64 * 1024) as archive,
            store.blobs.pinned() as pins,
        ):
            manifest = _read_manifest(archive)
            session_id = session_id or manifest["id"]
            for event in manifest["events"]:
                if event["kind"] == "settings":
                    check(session_id, orjson.loads(event["settings"]))
            with store.creating(session_id) as session:
                _read_files(archive, pins, _digests(manifest))
                _replay(session, manifest)
            return session
    except Unsafe as error:
        raise Invalid(str(error)) from error
    except (tarfile.TarError, LookupError, TypeError, ValueError, Missing, Refused) as error:
        raise Invalid(f"This is not a whole Nextbag backup: {error}") from error


def _content(archive: tarfile.TarFile, member: tarfile.TarInfo | None) -> IO[bytes]:
    if member is None or member.type != tarfile.REGTYPE or not (content := archive.extractfile(member)):
        raise ValueError("a file is missing from it")
    return content


def _read_manifest(archive: tarfile.TarFile) -> dict[str, Any]:
    member = archive.next()
    if member is None or member.name != MANIFEST or member.size > MANIFEST_BYTES:
        raise ValueError(f"it does not start with {MANIFEST}")
    manifest: dict[str, Any] = orjson.loads(_content(archive, member).read())
    check_format(manifest["format"], "The backup")
    if manifest["events"][0]["kind"] != "settings":
        raise ValueError("its log does not start with the settings")
    return manifest


def _read_files(archive: tarfile.TarFile, pins: Pins, digests: set[str]) -> None:
    for digest in sorted(digests):
        if pins.write(iter(partial(_content(archive, archive.next()).read, BLOCK_BYTES), b"")) != digest:
            raise ValueError(f"the file {digest} is damaged")


def _replay(session: StoredSession, manifest: Mapping[str, Any]) -> None:
    """Through the same scripts as the first time, so the labels come from the one rule."""
    for kind, run in groupby(manifest["events"], lambda event: event["kind"]):
        events = list(run)
        if kind == "answer":
            for start in range(0, len(events), REPLAY_STEP):
                step: Any = [
                    {name: event[name] for name in _ANSWER_FIELDS if name in event}
                    for event in events[start : start + REPLAY_STEP]
                ]
                answers.record(session, step)
        else:
            for event in events:
                _replay_event(session, event)
    media.point(session, dict(manifest["media"]))
    if list(session.events()) != manifest["events"]:
        raise ValueError("its log contradicts itself")


def _replay_event(session: StoredSession, event: Mapping[str, Any]) -> None:
    match event["kind"]:
        case "settings":
            session.configure(orjson.loads(event["settings"]), event["at"])
        case "bags":
            uploads.register(session, Segment(session.blobs.files, event["segment"]), event["at"])
        case "undo":
            answers.undo(session, event["answer"], at=event["at"])
        case "audit":
            session.set_audit(event.get("sample"), at=event["at"])
