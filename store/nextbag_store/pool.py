"""Reading single bags from a session's pool, at a cost that does not depend on its size."""

from collections.abc import Sequence
from dataclasses import dataclass

import orjson

from nextbag_store.errors import Missing
from nextbag_store.events import Label, Said, decode_label
from nextbag_store.segments import Record, Segment
from nextbag_store.session import StoredSession

LOOKUP_STEP = 10_000


@dataclass(frozen=True)
class StoredBag:
    record: Record
    size: int
    state: str
    label: Label | None
    media_type: str | None
    answers: list[Said]  # those that are not undone


def find_numbers(session: StoredSession, bag_ids: Sequence[str]) -> list[int | None]:
    entries = [
        (entry or b"?:0").rpartition(b":")
        for start in range(0, len(bag_ids), LOOKUP_STEP)
        for entry in session.redis.hmget(session.key("bag-numbers"), bag_ids[start : start + LOOKUP_STEP])
    ]
    firsts = {b"": 0}
    if {upload for upload, _, _ in entries} - {b"", b"?"}:
        firsts |= {
            upload: int(first) for upload, first in session.redis.hgetall(session.key("uploads")).items()
        }
    return [firsts[upload] + int(position) if upload in firsts else None for upload, _, position in entries]


def numbers_of(session: StoredSession, bag_ids: Sequence[str]) -> list[int]:
    numbers = find_numbers(session, bag_ids)
    if None in numbers:
        raise Missing(f"Unknown bag {bag_ids[numbers.index(None)]!r}: the session has no bag with that id.")
    return [number for number in numbers if number is not None]


def locate(session: StoredSession, numbers: Sequence[int]) -> list[tuple[Segment, int]]:
    """Each bag's segment, and its position there."""
    places: dict[int, tuple[Segment, int]] = {}
    segment = None
    for number in sorted(numbers):
        if segment is None or number not in segment.numbers:
            entries = session.redis.zrevrangebyscore(session.key("segments"), number, "-inf", 0, 1)
            if not entries:
                raise Missing(f"The session {session.id!r} has been deleted.")
            segment = Segment(session.blobs.files, orjson.loads(entries[0]))
        places[number] = segment, number - segment.numbers.start
    return [places[number] for number in numbers]


def read_bags(session: StoredSession, numbers: Sequence[int]) -> list[StoredBag]:
    if not numbers:
        return []
    with session.redis.pipeline() as pipeline:
        for name in ("states", "labels", "media", "standing"):
            pipeline.hmget(session.key(name), numbers)
        columns = pipeline.execute()
    return [
        StoredBag(
            record=segment.record(position),
            size=segment.size(position),
            state=(state or b"open").decode(),
            label=None if label is None else decode_label(label.decode()),
            media_type=orjson.loads(media)["content_type"] if media else None,
            answers=orjson.loads(answers or "[]"),
        )
        for (segment, position), state, label, media, answers in zip(
            locate(session, numbers), *columns, strict=True
        )
    ]
