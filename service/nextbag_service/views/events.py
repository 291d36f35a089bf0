import time
from collections.abc import Iterator, Sequence
from typing import Any

import orjson

from nextbag_schemas.events import EventArgs, Events
from nextbag_schemas.labels import Classes
from nextbag_service.context import service
from nextbag_service.errors import bad_field
from nextbag_service.replies import Reply
from nextbag_service.routing import Blueprint
from nextbag_service.views.answers import show_answer
from nextbag_store import answers, model, pool
from nextbag_store.errors import Unavailable
from nextbag_store.events import Event, decode_label
from nextbag_store.session import StoredSession

routes = Blueprint("Events", "What happens in a session, for tools that follow it.")


def _await_news(session: StoredSession, told: tuple[int, int], wait: float) -> model.ModelStatus:
    deadline, status = time.monotonic() + wait, model.model_status(session)
    if told[0] > status.version:
        raise bad_field("cursor", "It is past the session's last event, so it is another session's.")
    with service().waiting_room.seat(session.uid) as seated:
        while status.version <= told[0] and status.model_version <= told[1] and time.monotonic() < deadline:
            if not seated:
                raise Unavailable("Too many requests are waiting.")
            model.await_signal(session, status, deadline)
            status = model.model_status(session)
    return status


def _shown(session: StoredSession, events: Sequence[Event]) -> Iterator[Reply]:
    classes = Classes(session.settings)
    about = [
        e["id"] if e["kind"] == "answer" else e["answer"]
        for e in events
        if e["kind"] == "answer" or e["kind"] == "undo"
    ]
    given = {answer["id"]: show_answer(answer, classes) for answer in answers.by_id(session, about)}
    for event in events:
        shown: Reply = {"kind": event["kind"], "version": event["id"], "created_at": event["at"]}
        if event["kind"] == "answer" or event["kind"] == "undo" or event["kind"] == "settle":
            label = decode_label(event["bag_label"]) if "bag_label" in event else None
            shown |= {"state": event["bag_state"], "label": classes.show(label)}
            if event["kind"] == "settle":
                shown["bag_id"] = pool.read_bags(session, [event["bag"]])[0].record["bag_id"]
            elif answer := given.get(event["id"] if event["kind"] == "answer" else event["answer"]):
                shown |= {"answer": answer, "bag_id": answer["bag_id"]}
        elif event["kind"] == "bags":
            shown["bags"] = event["segment"]["bags"]
        elif event["kind"] == "audit":
            shown["bags"] = len(orjson.loads(event.get("sample", "[]")))
        if event["kind"] != "erased":
            yield shown


@routes.call("GET", "/events", query=EventArgs, reply=Events)
def list_events(args: dict[str, Any], session: StoredSession) -> Reply:
    """List what has happened since a cursor, or wait for it

    Every write is told once, in order. Of the models, only the latest is told. What was about a bag that has
    been deleted is gone from the feed too.
    """
    status, (told, told_model) = _await_news(session, args["cursor"], args["wait"]), args["cursor"]
    events = list(session.events(after=told, limit=args["limit"]))
    shown, told = list(_shown(session, events)), told + len(events)
    if told_model < status.model_version <= told:
        told_model = status.model_version
        shown.append({"kind": "model", "version": told_model})
    return {"events": shown, "next_cursor": f"{told}-{told_model}"}
