"""What annotators look at or listen to. The files of one upload are packed into one blob."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import TypedDict

import orjson

from nextbag_store.blobs import Pins
from nextbag_store.errors import Missing
from nextbag_store.files import Files
from nextbag_store.pool import numbers_of
from nextbag_store.session import Refused, StoredSession

POINT_STEP = 10_000


class MediaFile(TypedDict):
    bag_id: str
    content_type: str
    data: bytes


class Place(TypedDict):
    content_type: str
    blob: str
    start: int
    size: int


def pack(pins: Pins, files: Sequence[tuple[int, str, bytes]]) -> dict[int, Place]:
    """Writes each bag's content type and bytes to one blob, and returns their places there."""
    blob = pins.write(data for _, _, data in files)
    starts = accumulate((len(data) for _, _, data in files), initial=0)
    return {
        number: Place(content_type=content_type, blob=blob, start=start, size=len(data))
        for (number, content_type, data), start in zip(files, starts, strict=False)
    }


def add(session: StoredSession, files: Sequence[MediaFile]) -> None:
    numbers = numbers_of(session, [file["bag_id"] for file in files])
    numbered = [(bag, file["content_type"], file["data"]) for bag, file in zip(numbers, files, strict=True)]
    with session.blobs.pinned() as pins:
        point(session, pack(pins, numbered))


def point(session: StoredSession, new_places: Mapping[int, Place]) -> None:
    entries = list(new_places.items())
    for start in range(0, len(entries), POINT_STEP):
        step = entries[start : start + POINT_STEP]
        try:
            session.run(
                "add_media", blobs=list({place["blob"] for _, place in step}), media=encoded(dict(step))
            )
        except Refused:
            raise Missing("One of these bags has just been deleted.") from None


def encoded(by_bag: Mapping[int, Place]) -> dict[str, str]:
    return {str(number): orjson.dumps(place).decode() for number, place in by_bag.items()}


def places(session: StoredSession) -> dict[int, Place]:
    stored = session.redis.hscan_iter(session.key("media"), count=POINT_STEP)
    return {int(number): orjson.loads(place) for number, place in stored}


def read(session: StoredSession, bag_id: str) -> tuple[str, bytes]:
    stored = session.redis.hget(session.key("media"), str(numbers_of(session, [bag_id])[0]))
    if not stored:
        raise Missing(f"Bag {bag_id!r} has no media.")
    place: Place = orjson.loads(stored)
    return place["content_type"], content(session.blobs.files, place)


def content(files: Files, place: Place) -> bytes:
    with files.open(place["blob"]) as file:
        file.seek(place["start"])
        return file.read(place["size"])
