"""Reading all that a session holds at one moment, and making another session from that."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

import msgspec
import orjson

from nextbag_store import answers, marks, media, pool
from nextbag_store.blobs import Pins
from nextbag_store.errors import Conflict
from nextbag_store.events import AnswerEvent
from nextbag_store.places import instances_at
from nextbag_store.segments import Segment, SegmentEntry
from nextbag_store.session import StoredSession
from nextbag_store.uploads import register

REPLAY_STEP = 250  # about 25 ms, during which Redis serves nobody else


def read_contents(session: StoredSession, pins: Pins) -> dict[str, Any]:
    """Only a bag's deletion changes the log's past. Without one, any prefix of the log is consistent."""
    while True:
        deleted = session.count("deleted")
        # The log comes last, so that it has every bag and answer that the other two name.
        contents = {
            "media": list(media.places(session).items()),
            "refs": answers.refs(session),
            "events": list(session.events()),
        }
        session.pin_files(pins)
        if session.count("deleted") == deleted:
            return contents


def _add_segment(session: StoredSession, entry: SegmentEntry, at: int | None = None) -> None:
    """Its files are already stored and pinned."""
    bag_ids = [record["bag_id"] for record in Segment(session.blobs.files, entry).records()]
    register(session, entry, bag_ids, labels=[], at=at)


def share_pool(source: StoredSession, target: StoredSession) -> None:
    """Gives an empty session the bags and media of another, without copying a file."""
    with source.blobs.pinned() as pins:
        contents = read_contents(source, pins)
        for event in contents["events"]:
            if event["kind"] == "bags":
                _add_segment(target, event["segment"])
        media.point(target, dict(contents["media"]))


def _with_marks_moved(answer: Any, source: StoredSession, target: StoredSession) -> Any:
    """Other features cut a bag into other instances, so a mark goes to those that lie where it lay."""
    [number] = pool.find_numbers(target, [answer["bag_id"]])
    if number is None:
        return answer
    [old], [new] = pool.read_bags(source, [answer["bag"]]), pool.read_bags(target, [number])
    before, after = old.record.get("instance_meta"), new.record.get("instance_meta")
    if before == after and old.size == new.size:
        return answer
    given = marks.given_in(answer)
    heirs = {each: instances_at(before[each], after) if before and after else [] for each in given}
    moved = answer | {"marks": marks.encode({heir: given[each] for each in given for heir in heirs[each]})}
    about = heirs.get(moved.pop("about", None))
    return moved | ({"about": about[0]} if about else {})


def copy_answers(source: StoredSession, target: StoredSession) -> int:
    """Each bag of the target that has never been answered gets the standing answers of its namesake."""
    classes, kept = source.settings["classes"], ("multi_label", "positive_class")
    is_alike = all(source.settings[name] == target.settings[name] for name in kept)
    if not is_alike or classes != target.settings["classes"][: len(classes)]:
        raise Conflict(f"The session {source.id!r} has other classes, so its answers do not fit.")
    # A standing answer knows if fewer opinions have become enough since; its event knows all else.
    stored = source.redis.hgetall(source.key("standing")).values()
    standing = {answer["id"]: answer for answers in stored for answer in orjson.loads(answers)}
    copies, audited = defaultdict[int, list[Any]](list), set[int]()
    for event in source.events():
        if event["kind"] == "audit":
            audited.update(bag for bag, _ in orjson.loads(event.get("sample", "[]")))
        elif event["kind"] == "answer" and event["id"] in standing:
            copy = {name: value for name, value in event.items() if name != "ref"} | standing[event["id"]]
            copy = _with_marks_moved(copy, source, target) if "marks" in copy else copy
            copies[event["bag"]].append(copy | ({"unasked": True} if event["bag"] in audited else {}))
    by_bag = list(copies.values())
    steps = (chain(*by_bag[start : start + REPLAY_STEP]) for start in range(0, len(by_bag), REPLAY_STEP))
    return sum(
        target.write("copy_answers", answers=sorted(step, key=itemgetter("id")))["copied"] for step in steps
    )


def replay(session: StoredSession, contents: Mapping[str, Any]) -> None:
    """Each answer is judged by the rule that it was given under, so every bag gets the label that it had."""
    for kind, run in groupby(contents["events"], lambda event: event["kind"]):
        events = list(run)
        if kind == "settings":
            for event in events:
                session.configure(orjson.loads(event["settings"]), event["at"])
        elif kind == "bags":
            for event in events:
                _add_segment(session, event["segment"], event["at"])
        elif kind == "audit":
            for event in events:
                session.set_audit(event.get("sample"), at=event["at"])
        else:
            if kind == "answer":
                msgspec.convert(events, list[AnswerEvent])
            for start in range(0, len(events), REPLAY_STEP):
                session.run("replay", events=events[start : start + REPLAY_STEP])
    media.point(session, dict(contents["media"]))
    answers.add_refs(session, contents["refs"])
    if list(session.events()) != contents["events"]:
        raise ValueError("its log contradicts itself")
