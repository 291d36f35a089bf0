"""Stored things as the API shows them."""

from collections.abc import Mapping, Sequence
from typing import Any

from nextbag_schemas.labels import Classes
from nextbag_service.context import service
from nextbag_store import model
from nextbag_store.errors import Unavailable
from nextbag_store.pool import read_bags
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


def with_bags(session: StoredSession, rows: Sequence[Mapping[str, Any]]) -> list[Reply]:
    """Adds what is known of the bag whose number each row gives. The reply's schema keeps what it needs."""
    classes = Classes(session.settings)
    return [
        with_instance_meta(row, bag.record)
        | {
            "meta": bag.record.get("meta", {}),
            "instance_meta": bag.record.get("instance_meta"),
            "group": bag.record.get("group"),
            "size": bag.size,
            "state": bag.state,
            "label": classes.show(bag.label),
            "media_type": bag.media_type,
        }
        for row, bag in zip(rows, read_bags(session, [row["bag"] for row in rows]), strict=True)
        if bag.state != "deleted"
    ]


def ask_worker(session: StoredSession, report: str, wait: float, **arguments: Any) -> Reply:
    with service().waiting_room.seat(session.uid) as seated:
        if not seated:
            raise Unavailable("Too many requests are waiting for a worker.")
        return model.report(session, report, wait, **arguments)
