"""Deleting one bag, so that nothing of it stays in the log or in a file."""

from collections import defaultdict

from nextbag_store import jobs, media
from nextbag_store.blobs import Pins
from nextbag_store.errors import Unavailable
from nextbag_store.media import Place
from nextbag_store.pool import numbers_of
from nextbag_store.segments import Segment
from nextbag_store.session import Refused, StoredSession

ATTEMPTS = 5


def _repacked(pins: Pins, places: dict[int, Place]) -> dict[int, Place]:
    """New places for the media that share a file with any that is deleted or was replaced."""
    by_blob: dict[str, dict[int, Place]] = defaultdict(dict)
    for bag, place in places.items():
        if "more_blobs" not in place:  # a file of several parts shares none
            by_blob[place["blob"]][bag] = place
    moved: dict[int, Place] = {}
    for blob, packed in by_blob.items():
        if pins.files.size(blob) == sum(
            {place["start"]: place["size"] for place in packed.values()}.values()
        ):
            continue
        kept = [
            (bag, place["content_type"], media.content(pins.files, place)) for bag, place in packed.items()
        ]
        moved |= media.pack(pins, kept)
    return moved


def _delete(session: StoredSession, pins: Pins, bag_id: str) -> None:
    unchanged = {name: session.count(name) for name in ("deleted", "media_changes")}
    [bag] = numbers_of(session, [bag_id])
    session.pin_files(pins)
    kept_before, places, events = session.kept_files(), media.places(session), list(session.events())

    uploads = {event["id"]: event["segment"] for event in events if event["kind"] == "bags"}
    upload = max(event_id for event_id, entry in uploads.items() if entry["first"] <= bag)
    uploads[upload] = Segment(pins.files, uploads[upload]).without(pins, bag - uploads[upload]["first"])
    places.pop(bag, None)
    moved = _repacked(pins, places)
    needed = {digest for entry in uploads.values() for digest in entry["blobs"].values()}
    needed |= media.blobs_of((places | moved).values())
    session.write(
        "delete_bag",
        bag=bag,
        bag_id=bag_id,
        version=len(events),
        events=[event["id"] for event in events if event.get("bag") == bag],
        segment_event=upload,
        segment=uploads[upload],
        media=media.encoded(moved),
        old_files=list(kept_before - needed),
        new_files=list(needed - kept_before | media.blobs_of(moved.values())),
        **unchanged,
    )


def delete_bag(session: StoredSession, bag_id: str) -> None:
    for _ in range(ATTEMPTS):
        try:
            with session.blobs.pinned() as pins:
                _delete(session, pins, bag_id)
        except (Refused, FileNotFoundError):  # another deletion, or new media, came in between
            continue
        # A report that is under way would still show the bag.
        jobs.cancel_all(session.queue, session.uid, Unavailable("A bag was deleted meanwhile. Try again."))
        return
    raise Unavailable("The session's files kept changing, and the bag is still there. Try again.")
