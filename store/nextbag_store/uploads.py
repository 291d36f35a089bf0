"""Adding bags to a session: all or nothing, and safe to repeat."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nextbag_store.errors import Conflict, Invalid, Missing, Unavailable
from nextbag_store.events import NO_NAME, Label, encode_label
from nextbag_store.matrices import are_equal
from nextbag_store.pool import find_numbers, locate, numbers_of
from nextbag_store.segments import IncomingBags, Segment, SegmentEntry, write_segment
from nextbag_store.session import Refused, StoredSession

IDS_PER_STEP = 10_000  # about 25 ms, during which Redis serves nobody else


@dataclass(frozen=True)
class Uploaded:
    added: int
    unchanged: int
    labeled: int


def check_features(session: StoredSession, bags: IncomingBags) -> None:
    info = session.info()
    features = int(info.get("features", bags.features))
    if features != bags.features:
        raise Invalid(
            f"Bag {bags.records[0]['bag_id']!r} has the wrong width: {bags.features} features, "
            f"where the session's bags have {features}."
        )
    if "features" in info and ("sparse" in info) != bags.sparse:
        raise Unavailable("Another upload has just decided whether the session is sparse. Send this again.")


def register(
    session: StoredSession, segment: SegmentEntry | None, bag_ids: Sequence[str], **more: Any
) -> Any:
    """Many ids are reserved in steps, and the bags then enter the pool all at once."""
    if len(bag_ids) <= IDS_PER_STEP:
        return session.write("add_bags", segment=segment, bag_ids=bag_ids, **more)
    upload = secrets.token_urlsafe(6)
    for start in range(0, len(bag_ids), IDS_PER_STEP):
        session.run("reserve_ids", upload=upload, start=start, bag_ids=bag_ids[start : start + IDS_PER_STEP])
    return session.write("add_bags", segment=segment, bag_ids=[], upload=upload, **more)


def add_bags(session: StoredSession, bags: IncomingBags, labels: Mapping[int, Label]) -> Uploaded:
    """`labels` go by position in the upload."""
    check_features(session, bags)
    bag_ids = [record["bag_id"] for record in bags.records]
    with session.blobs.pinned() as pins:
        sent = write_segment(pins, bags)
        known: dict[int, int] = {}  # at first, assume that every bag is new
        while True:
            new = [position for position in range(len(bag_ids)) if position not in known]
            segment = None if not new else write_segment(pins, sent.subset(new)) if known else sent
            try:
                reply = register(
                    session,
                    segment.entry if segment else None,
                    [bag_ids[position] for position in new],
                    labels=_as_answers(labels, bag_ids, new, known),
                )
                return Uploaded(added=len(new), unchanged=len(known), labeled=reply["labeled"])
            except Refused as refusal:
                if refusal.cause == "being_added":
                    raise Unavailable("Another upload is just adding some of these bags.") from None
                _check_labels(refusal)
                check_features(session, bags)
                known = _known_bags(session, sent, bag_ids)


def _as_answers(
    labels: Mapping[int, Label], bag_ids: Sequence[str], new: Sequence[int], known: Mapping[int, int]
) -> list[dict[str, Any]]:
    in_segment = {sent: kept for kept, sent in enumerate(new) if sent in labels}
    common = {"annotator": NO_NAME, "action": "label", "needed": 1, "uploaded": True}
    return [
        common
        | {"bag_id": bag_ids[position], "label": encode_label(label)}
        | ({"bag": known[position]} if position in known else {"position": in_segment[position]})
        for position, label in labels.items()
    ]


def _known_bags(session: StoredSession, sent: Segment, bag_ids: Sequence[str]) -> dict[int, int]:
    """The pool's numbers for those bags that it already has, each checked to be the same bag."""
    known = {
        position: number
        for position, number in enumerate(find_numbers(session, bag_ids))
        if number is not None
    }
    for position, (stored, place) in zip(known, locate(session, list(known.values())), strict=True):
        if stored.entry["blobs"] == sent.entry["blobs"]:
            continue
        before: Mapping[str, Any] = stored.record(place)
        changed = [name for name, value in sent.record(position).items() if before.get(name) != value]
        if not are_equal(stored.bag(place), sent.bag(position)):
            changed.insert(0, "instances")
        if changed:
            raise Conflict(
                f"Bag {bag_ids[position]!r} already exists with other data: {' and '.join(changed)}. "
                "A bag cannot change; give this one a new id."
            )
    return known


def add_labels(session: StoredSession, labels: Mapping[str, Label]) -> int:
    """For bags that are already there, with the weight of labels that came with them."""
    bag_ids = list(labels)
    known = dict(enumerate(numbers_of(session, bag_ids)))
    answers = _as_answers(dict(enumerate(labels.values())), bag_ids, [], known)
    try:
        return int(session.write("add_bags", bag_ids=[], labels=answers)["labeled"])
    except Refused as refusal:
        _check_labels(refusal)
        raise


def _check_labels(refusal: Refused) -> None:
    if refusal.cause == "deleted_bag":
        raise Missing(f"Bag {refusal.detail!r} has just been deleted.") from None
    if refusal.cause == "other_label":
        raise Conflict(
            f"Bag {refusal.detail!r} was uploaded before with another label. "
            "To correct a label, send an answer."
        ) from None
