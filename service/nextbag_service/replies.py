"""Stored things as the API shows them."""

from collections.abc import Mapping, Sequence
from typing import Any

from nextbag_schemas.labels import Classes
from nextbag_schemas.marks import UNMARKED
from nextbag_service.context import service
from nextbag_store import model
from nextbag_store.errors import Unavailable
from nextbag_store.events import Label, Said, decode_label
from nextbag_store.marks import GivenMarks, Marking, latest_note
from nextbag_store.pool import StoredBag, read_bags
from nextbag_store.segments import Record
from nextbag_store.session import StoredSession

Reply = dict[str, Any]
NO_PREDICTION: Reply = {"score": None, "prediction": None, "probability": None, "key_instances": []}


def page_of(name: str, rows: Sequence[Any], cursor: int, limit: int) -> Reply:
    return {
        name: rows[cursor : cursor + limit],
        "next_cursor": cursor + limit if cursor + limit < len(rows) else None,
    }


def with_instance_meta(prediction: Mapping[str, Any], record: Record) -> Reply:
    instance_meta = record.get("instance_meta")
    keys = [
        key | {"meta": instance_meta[key["index"]]} if instance_meta else key
        for key in prediction.get("key_instances", ())
    ]
    return {**prediction, "bag_id": record["bag_id"], "key_instances": keys}


def show_marks(marks: GivenMarks, classes: Classes) -> list[Reply]:
    return [{"instance": instance, "label": classes.show(label)} for instance, label in marks.items()]


def what_was_said(session: StoredSession, answers: Sequence[Said], label: Label | None) -> Reply:
    """A bag's label, marks and note, as far as these answers go."""
    settings = session.settings
    classes, marks = Classes(settings), Marking.of(settings).standing(answers, label)
    return {"label": classes.show(label), "marks": show_marks(marks, classes), "note": latest_note(answers)}


def said_by(session: StoredSession, answers: Sequence[Said], annotator: str) -> Reply:
    own = [answer for answer in answers if answer["annotator"] == annotator]
    label = next((decode_label(answer["label"]) for answer in reversed(own) if "label" in answer), None)
    return what_was_said(session, own, label)


def with_bags(
    session: StoredSession, rows: Sequence[Mapping[str, Any]], only_of: str | None = None
) -> list[Reply]:
    """Adds what is known of the bag whose number each row gives. The reply's schema keeps what it needs.

    `only_of` hides what others have said, so that this annotator's opinion stays their own.
    """
    return [
        with_instance_meta(row, bag.record)
        | {
            "meta": bag.record.get("meta", {}),
            "instance_meta": bag.record.get("instance_meta"),
            "group": bag.record.get("group"),
            "size": bag.size,
            "state": bag.state,
            "media_type": bag.media_type,
        }
        | _said(session, bag, only_of)
        for row, bag in zip(rows, read_bags(session, [row["bag"] for row in rows]), strict=True)
        if bag.state != "deleted"
    ]


def _said(session: StoredSession, bag: StoredBag, only_of: str | None) -> Reply:
    if not bag.answers:
        return {"label": None} | UNMARKED
    if only_of is None:
        return what_was_said(session, bag.answers, bag.label)
    return said_by(session, bag.answers, only_of)


def ask_worker(session: StoredSession, report: str, wait: float, **arguments: Any) -> Reply:
    with service().waiting_room.seat(session.uid) as seated:
        if not seated:
            raise Unavailable("Too many requests are waiting for a worker.")
        return model.report(session, report, wait, **arguments)
