"""Recording answers, undoing them, and reading them back."""

import hashlib
from collections.abc import Mapping, Sequence

import orjson

from nextbag_store.errors import Conflict, Forbidden, Missing
from nextbag_store.events import AnswerEvent, NewAnswer, Said
from nextbag_store.session import LOG_PAGE, Refused, StoredSession


def record(session: StoredSession, answers: Sequence[NewAnswer], *, by_admin: bool) -> list[AnswerEvent]:
    """All or none, and on disk by the time this returns."""
    try:
        return list(session.write("answer", answers=answers, by_admin=by_admin)["events"])
    except Refused as refusal:
        bag_id = answers[refusal.detail]["bag_id"]
        if refusal.cause == "unknown_bag":
            raise Missing(f"Unknown bag {bag_id!r}: the session has no bag with that id.") from None
        raise Conflict(
            f"Bag {bag_id!r}: this Idempotency-Key or ref was already used for a different answer."
        ) from None


def undo(
    session: StoredSession, answer: int, only_of: str | None, lease: bool, tab: str | None = None
) -> AnswerEvent:
    try:
        event: AnswerEvent = session.write("undo", answer=answer, annotator=only_of, lease=lease, tab=tab)[
            "event"
        ]
    except Refused as refusal:
        if refusal.cause == "admins_answer":
            raise Forbidden("Only an admin's token can undo a final answer or an exclusion.") from None
        raise Missing(f"There is no answer {answer}{'' if only_of is None else ' of yours'}.") from None
    return event


def refs(session: StoredSession) -> dict[str, int]:
    """The log lacks the ref of an answer that only repeated the one before it."""
    stored = session.redis.hscan_iter(session.key("refs"), count=LOG_PAGE)
    return {ref.decode(): int(answer) for ref, answer in stored}


def add_refs(session: StoredSession, known: Mapping[str, int]) -> None:
    entries = list(known.items())
    for start in range(0, len(entries), LOG_PAGE):
        session.redis.hset(session.key("refs"), mapping=dict(entries[start : start + LOG_PAGE]))


def history(
    session: StoredSession,
    cursor: int,
    limit: int,
    *,
    newest_first: bool,
    annotator: str | None = None,
    bag: int | None = None,
) -> tuple[list[AnswerEvent], int | None]:
    if bag is not None:
        index = str(bag)
    elif annotator is not None:
        index = annotator_digest(annotator)
    else:
        index = "all"
    start, key = f"[{index}:{cursor:013}", session.key("history")
    if newest_first:
        page = session.redis.zrevrangebylex(
            key, start if cursor else f"({index};", f"({index}:", 0, limit + 1
        )
    else:
        page = session.redis.zrangebylex(key, start, f"({index};", 0, limit + 1)
    ids = [int(member.rpartition(b":")[2]) for member in page]

    own = [event for event in by_id(session, ids[:limit]) if annotator in (None, event["annotator"])]
    return own, ids[limit] if len(ids) > limit else None


def by_id(session: StoredSession, ids: Sequence[int]) -> list[AnswerEvent]:
    """Less any whose bag has just been deleted."""
    with session.redis.pipeline(transaction=False) as pipeline:
        for answer in ids:
            pipeline.lindex(session.key("log"), answer - 1).sismember(session.key("undone"), str(answer))
        replies = pipeline.execute()
    events: list[AnswerEvent] = [
        orjson.loads(event) | {"undone": bool(undone)}
        for event, undone in zip(replies[::2], replies[1::2], strict=True)
        if event
    ]
    return [event for event in events if event["kind"] == "answer"]


def review_queue(session: StoredSession, cursor: int, limit: int) -> tuple[dict[int, list[Said]], int | None]:
    """The bags whose annotators are split, each with its answers."""
    bags = [
        int(bag) for bag in session.redis.zrangebyscore(session.key("review"), cursor, "+inf", 0, limit + 1)
    ]
    standing = session.redis.hmget(session.key("standing"), bags[:limit]) if bags else []
    said = {bag: orjson.loads(answers or "[]") for bag, answers in zip(bags, standing, strict=False)}
    return said, bags[limit] if len(bags) > limit else None


def annotator_digest(annotator: str) -> str:
    """What stands for an annotator's name in a key."""
    return hashlib.sha1(annotator.encode(), usedforsecurity=False).hexdigest()
