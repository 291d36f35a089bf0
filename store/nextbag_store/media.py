"""What annotators look at or listen to. Small files share a blob, and a large one is cut into several."""

import io
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate, chain
from pathlib import Path
from typing import IO, Any, NamedTuple, NotRequired, TypedDict

import orjson

from nextbag_store.blobs import BLOCK_BYTES, Pins
from nextbag_store.errors import Conflict, Invalid, Missing
from nextbag_store.files import Files
from nextbag_store.pool import numbers_of
from nextbag_store.session import Refused, StoredSession

POINT_STEP = 10_000
PART_BYTES = 32 * 1024**2  # of each of a file's blobs but the last; stored places count on it
RESUME_SECONDS = 24 * 3600  # how long an interrupted upload can be resumed


class Parts(NamedTuple):
    """A file that was sent beforehand: `size` bytes of these blobs, from `start` on."""

    blobs: Sequence[str]
    start: int
    size: int


class MediaFile(TypedDict):
    bag_id: str
    content_type: str
    data: bytes | Parts | Path | IO[bytes] | Generator[bytes]


class Place(TypedDict):
    content_type: str
    blob: str
    more_blobs: NotRequired[list[str]]
    start: int
    size: int


def _place(content_type: str, parts: Parts) -> Place:
    place = Place(content_type=content_type, blob=parts.blobs[0], start=parts.start, size=parts.size)
    if len(parts.blobs) > 1:
        place["more_blobs"] = list(parts.blobs[1:])
    return place


def parts_of(place: Place) -> Parts:
    return Parts((place["blob"], *place.get("more_blobs", ())), place["start"], place["size"])


def blobs_of(some_places: Iterable[Place]) -> set[str]:
    return {blob for place in some_places for blob in parts_of(place).blobs}


def pack(pins: Pins, files: Sequence[tuple[int, str, bytes]]) -> dict[int, Place]:
    """Writes each bag's content type and bytes to one blob, and returns their places there."""
    blob = pins.write(data for _, _, data in files)
    starts = accumulate((len(data) for _, _, data in files), initial=0)
    return {
        number: _place(content_type, Parts([blob], start, len(data)))
        for (number, content_type, data), start in zip(files, starts, strict=False)
    }


def _cut(pins: Pins, blocks: Iterator[bytes]) -> Parts:
    rest, size = b"", 0

    def next_part() -> Iterator[bytes]:
        nonlocal rest, size
        end = size + PART_BYTES
        for block in chain([rest], blocks):
            taken, rest = block[: end - size], block[end - size :]
            size += len(taken)
            yield taken
            if rest:
                return

    blobs = [pins.write(next_part())]
    while rest:
        blobs.append(pins.write(next_part()))
    return Parts(blobs, 0, size)


def _written(pins: Pins, data: Path | IO[bytes] | Generator[bytes]) -> Parts:
    if isinstance(data, Path):
        with data.open("rb") as file:
            return _written(pins, file)
    if isinstance(data, Generator):
        return _cut(pins, data)
    data.seek(0)
    return _cut(pins, iter(partial(data.read, BLOCK_BYTES), b""))


def add_part(session: StoredSession, digest: str, blocks: Iterable[bytes]) -> None:
    with session.blobs.pinned() as pins:
        if (found := pins.write(blocks)) != digest:
            raise Invalid(f"sha256: the body's is {found}. It was damaged on the way, or is another part.")
        session.run("keep_part", blob=digest, seconds=RESUME_SECONDS, is_new=True)


def has_part(session: StoredSession, digest: str) -> bool:
    """If so, it is kept for the full time again."""
    try:
        session.run("keep_part", blob=digest, seconds=RESUME_SECONDS)
    except Refused:
        return False
    return True


def _check_parts(session: StoredSession, pins: Pins, sent: Mapping[str, Parts]) -> None:
    sizes = {}
    for digest in {digest for parts in sent.values() for digest in parts.blobs}:
        pins.pin(digest)
        if not has_part(session, digest):
            raise Conflict(f"The part {digest} is not here. Send it again.")
        sizes[digest] = pins.files.size(digest)
    for bag_id, (blobs, start, size) in sent.items():
        *full, last = (sizes[digest] for digest in blobs)
        if set(full) - {PART_BYTES}:
            raise Invalid(f"Bag {bag_id!r}, parts: each but the last must have {PART_BYTES:,} bytes.")
        if (start, size) != (0, sum(full) + last) if full else start + size > last:
            raise Invalid(
                f"Bag {bag_id!r}: `start` and `size` do not fit {sum(full) + last:,} bytes of parts."
            )


def add(
    session: StoredSession, files: Sequence[MediaFile], check: Callable[[str, Place], None] | None = None
) -> None:
    """`check` is given each bag's id and its stored file, and raises to refuse them all."""
    by_bag = dict(zip(numbers_of(session, [file["bag_id"] for file in files]), files, strict=True))
    small, sent, new_places = [], {}, {}
    with session.blobs.pinned() as pins:
        for bag, file in by_bag.items():
            if isinstance(data := file["data"], bytes):
                small.append((bag, file["content_type"], data))
            elif isinstance(data, Parts):
                sent[file["bag_id"]], new_places[bag] = data, _place(file["content_type"], data)
            else:
                new_places[bag] = _place(file["content_type"], _written(pins, data))
        _check_parts(session, pins, sent)
        new_places |= pack(pins, small) if small else {}
        for bag, place in new_places.items():
            if check:
                check(by_bag[bag]["bag_id"], place)
        replaced = filter(None, session.redis.hmget(session.key("media"), list(by_bag)) if by_bag else ())
        point(session, new_places)
    _drop_unused(session, blobs_of(place for place in map(orjson.loads, replaced) if "more_blobs" in place))


def _drop_unused(session: StoredSession, blobs: set[str]) -> None:
    """Worth a look at every place only for a large file. What is missed goes when a bag is next deleted."""
    if blobs:
        unchanged: dict[str, Any] = {name: session.count(name) for name in ("deleted", "media_changes")}
        session.run("drop_media_files", blobs=list(blobs - blobs_of(places(session).values())), **unchanged)


def point(session: StoredSession, new_places: Mapping[int, Place]) -> None:
    entries = list(new_places.items())
    for start in range(0, len(entries), POINT_STEP):
        step = dict(entries[start : start + POINT_STEP])
        try:
            session.run("add_media", blobs=list(blobs_of(step.values())), media=encoded(step))
        except Refused:
            raise Missing("One of these bags has just been deleted.") from None


def encoded(by_bag: Mapping[int, Place]) -> dict[str, str]:
    return {str(number): orjson.dumps(place).decode() for number, place in by_bag.items()}


def places(session: StoredSession, bags: Sequence[int] | None = None) -> dict[int, Place]:
    """Of some bags, or of all."""
    if bags is None:
        stored = session.redis.hscan_iter(session.key("media"), count=POINT_STEP)
    else:
        stored = zip(bags, session.redis.hmget(session.key("media"), list(bags)) if bags else (), strict=True)
    return {int(number): orjson.loads(place) for number, place in stored if place}


def place_of(session: StoredSession, bag: int, name: str) -> Place:
    if not (stored := session.redis.hget(session.key("media"), str(bag))):
        raise Missing(f"{name} has no media.")
    place: Place = orjson.loads(stored)
    return place


class MediaReader(io.RawIOBase):
    """A stored file, of which only what is read is fetched."""

    def __init__(self, files: Files, parts: Parts) -> None:
        self._files, self._parts, self._position = files, parts, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, (0, self._position, self._parts.size)[whence] + offset)
        return self._position

    def readinto(self, buffer: Any) -> int:
        found = read(self._files, self._parts, self._position, len(buffer))
        buffer[: len(found)] = found
        self._position += len(found)
        return len(found)


def read(files: Files, parts: Parts, start: int, size: int) -> bytes:
    at, end, pieces = parts.start + start, parts.start + min(start + size, parts.size), []
    while at < end:
        number = min(at // PART_BYTES, len(parts.blobs) - 1)  # a shared blob may be larger than a part
        stop = end if number == len(parts.blobs) - 1 else min(end, (number + 1) * PART_BYTES)
        pieces.append(files.read(parts.blobs[number], at - number * PART_BYTES, stop - at))
        at = stop
    return b"".join(pieces)


def content(files: Files, place: Place) -> bytes:
    return read(files, parts_of(place), 0, place["size"])
