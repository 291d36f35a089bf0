import hashlib
from typing import Any

from marshmallow import ValidationError

from nextbag_schemas.answers import (
    Answer,
    AnswerArgs,
    AnswerSource,
    Copied,
    History,
    HistoryArgs,
    NewAnswers,
    Recorded,
    ReviewQueue,
    SkipArgs,
    UndoArgs,
)
from nextbag_schemas.base import PageArgs
from nextbag_schemas.labels import Classes
from nextbag_service.auth import acting_as, for_annotators, own_name, require_admin_for
from nextbag_service.context import service
from nextbag_service.errors import bad_field
from nextbag_service.marking import MarkReader
from nextbag_service.replies import Reply, page_of, said_by, show_marks, with_bags
from nextbag_service.routing import IDEMPOTENCY_KEY, Blueprint, idempotency_key
from nextbag_service.views.queries import lease_queries
from nextbag_store import answers, copying, pool, unfinished
from nextbag_store.errors import Unavailable
from nextbag_store.events import Action, AnswerEvent, NewAnswer, Said, decode_label, encode_label
from nextbag_store.marks import given_in
from nextbag_store.session import StoredSession

routes = Blueprint("Answers", "Labels, skips, corrections and undos.")


def _ref(given: dict[str, Any], annotator: str, position: int) -> str | None:
    """Kept apart by annotator, so that nobody can block or read another's answer by guessing its ref."""
    scope = hashlib.sha256(annotator.encode()).hexdigest()[:8]
    if "ref" in given:
        return f"ref:{scope}:{given['ref']}"
    return f"key:{scope}:{position}:{key}" if (key := idempotency_key()) else None


def _action(given: dict[str, Any]) -> Action:
    if given.get("unusable") or given.get("skip"):
        return "exclude" if given.get("unusable") else "skip"
    return "mark" if given.get("label") is None else "label"


def _new_answer(given: dict[str, Any], position: int, classes: Classes, answers_per_bag: int) -> NewAnswer:
    require_admin_for("exclude", given.get("unusable"))
    require_admin_for("final", given.get("final"))
    answer = NewAnswer(
        bag_id=given["bag_id"],
        annotator=acting_as(given.get("annotator")),
        action=_action(given),
        needed=answers_per_bag,
    )
    if given.get("final") and answer["action"] in ("label", "mark"):
        answer["final"] = True
    if answer["action"] == "label":
        try:
            answer["label"] = encode_label(classes.parse(given["label"]))
        except ValidationError as error:
            raise bad_field("label", error.messages[0], given["bag_id"]) from None
    if given.get("note") is not None:
        answer["note"] = given["note"]
    if ref := _ref(given, answer["annotator"], position):
        answer["ref"] = ref
    return answer


def show_answer(event: AnswerEvent, classes: Classes) -> Reply:
    ref, label = event.get("ref", ""), decode_label(event["label"]) if "label" in event else None
    marks = {instance: label if mark is None else mark for instance, mark in given_in(event).items()}
    return {
        **event,
        "annotator": event["annotator"] or None,
        "label": classes.show(label),
        "marks": show_marks(marks, classes),
        "note": event.get("note") or None,
        "skip": event["action"] == "skip",
        "unusable": event["action"] == "exclude",
        "uploaded": event.get("uploaded", False),
        "ref": ref.split(":", 2)[2] if ref.startswith("ref:") else None,
        "created_at": event["at"],
    }


@routes.call(
    "POST",
    "/answers",
    query=AnswerArgs,
    body=NewAnswers,
    reply=Recorded,
    status=201,
    parameters=[IDEMPOTENCY_KEY],
)
@for_annotators
def add_answers(args: dict[str, Any], given: list[dict[str, Any]], session: StoredSession) -> Reply:
    """Answer one bag or many

    All or nothing, and on disk by the time of the reply. Answering a bag again corrects your own answer. One
    that contradicts someone else's label sends the bag to review, unless either is `final`.

    Where the session asks about instances, answer with a mark on the query's `instance`. A mark of a class
    labels the bag; one of the negative class, or `[]`, leaves it open.
    """
    settings = session.settings
    classes, answers_per_bag = Classes(settings), settings["answers_per_bag"]
    new = [
        _new_answer(
            answer | {"annotator": answer.get("annotator") or args.get("annotator")},
            position,
            classes,
            answers_per_bag,
        )
        for position, answer in enumerate(given)
    ]
    reader = MarkReader(session)
    for answer, sent in zip(new, given, strict=True):
        reader.add_marks(answer, sent.get("marks"))
    asker = acting_as(args.get("annotator") or new[-1]["annotator"] or None)
    recorded = answers.record(session, new, by_admin=own_name() is None)
    reply: Reply = {"answers": [show_answer(event, classes) for event in recorded]}
    if args["next"]:
        try:
            reply["next"] = lease_queries(session, asker, args["next"], args["wait"], tab=args.get("tab"))
        except Unavailable as error:
            raise Unavailable(f"The answer is stored, but there is no next query. {error}") from error
    return reply


@routes.call("POST", "/answers/copy", body=AnswerSource, reply=Copied, status=201)
def copy_answers(body: dict[str, Any], session: StoredSession) -> Reply:
    """Take over another session's answers, for the bags of the same id that have none here

    They keep their annotators, times and weight, so each bag gets the state and label that it has there.
    """
    return {"copied": copying.copy_answers(service().store.session(body["session"]), session)}


@routes.call("GET", "/answers", query=HistoryArgs, reply=History)
@for_annotators
def list_answers(args: dict[str, Any], session: StoredSession) -> Reply:
    """List who said what and when

    An annotator's token sees only its own answers.
    """
    events, next_cursor = answers.history(
        session,
        args["cursor"],
        args["limit"],
        newest_first=args["order"] == "newest",
        annotator=acting_as(args.get("annotator")) or None,
        bag=pool.numbers_of(session, [args["bag_id"]])[0] if "bag_id" in args else None,
    )
    classes = Classes(session.settings)
    return {"answers": [show_answer(event, classes) for event in events], "next_cursor": next_cursor}


@routes.call("GET", "/skips", query=SkipArgs, reply=History)
@for_annotators
def list_skips(args: dict[str, Any], session: StoredSession) -> Reply:
    """List an annotator's skips of bags that are still open, oldest first

    Undoing one brings its bag back.
    """
    page = page_of("answers", unfinished.skips(session, acting_as(args.pop("annotator", None))), **args)
    classes, events = Classes(session.settings), answers.by_id(session, page["answers"])
    return page | {"answers": [show_answer(event, classes) for event in events]}


@routes.call("DELETE", "/answers/<int(max=1000000000000):answer>", query=UndoArgs, reply=Answer)
@for_annotators
def undo_answer(args: dict[str, Any], session: StoredSession, answer: int) -> Reply:
    """Undo an answer, which restores the one before it

    The history keeps it, marked as undone. An annotator's token can undo only its own answers, and no
    final one.
    """
    return show_answer(answers.undo(session, answer, only_of=own_name(), **args), Classes(session.settings))


def _voters(said: list[Said]) -> list[str]:
    """Whoever gave a label, or said no to an instance to which another said yes."""
    claimed = {answer["about"] for answer in said if "label" in answer and "about" in answer}
    return list(
        dict.fromkeys(each["annotator"] for each in said if "label" in each or each.get("about") in claimed)
    )


@routes.call("GET", "/review", query=PageArgs, reply=ReviewQueue)
def list_review(args: dict[str, Any], session: StoredSession) -> Reply:
    """List the bags whose label is in dispute

    An answer with `final: true` settles one.
    """
    tied, next_cursor = answers.review_queue(session, **args)
    rows = [
        {
            "bag": bag,
            "votes": [{"annotator": name or None} | said_by(session, said, name) for name in _voters(said)],
        }
        for bag, said in tied.items()
    ]
    return {"bags": with_bags(session, rows), "next_cursor": next_cursor}
