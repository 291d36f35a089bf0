"""What annotators look at or listen to. The files of one upload are packed into one blob."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import TypedDict

import orjson

from nextbag_store.errors import Missing
from nextbag_store.pool import numbers_of
from nextbag_store.session import StoredSession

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


def add(session: StoredSession, files: Sequence[MediaFile]) -> None:
    numbers = numbers_of(session, [file["bag_id"] for file in files])
    starts = accumulate((len(file["data"]) for file in files), initial=0)
    with session.blobs.pinned() as pins:
        blob = pins.write(file["data"] for file in files)
        new_places = {
            number: Place(content_type=file["content_type"], blob=blob, start=start, size=len(file["data"]))
            for number, file, start in zip(numbers, files, starts, strict=False)
        }
        point(session, new_places)


def point(session: StoredSession, new_places: Mapping[int, Place]) -> None:
    entries = list(new_places.items())
    for start in range(0, len(entries), POINT_STEP):
        step = entries[start : start + POINT_STEP]
        session.run(
            "add_media",
            blobs=list({place["blob"] for _, place in step}),
            media={str(number): orjson.dumps(place).decode() for number, place in step},
        )


def places(session: StoredSession) -> dict[int, Place]:
    stored = session.redis.hscan_iter(session.key("media"), count=POINT_STEP)
    return {int(number): orjson.loads(place) for number, place in stored}


def read(session: StoredSession, bag_id: str) -> tuple[str, bytes]:
    stored = session.redis.hget(session.key("media"), str(numbers_of(session, [bag_id])[0]))
    if not stored:
        raise Missing(f"Bag {bag_id!r} has no media.")
    place: Place = orjson.loads(stored)
    with session.blobs.files.open(place["blob"]) as file:
        file.seek(place["start"])
        return place["content_type"], file.read(place["size"])
