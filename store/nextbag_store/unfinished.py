"""Work that was begun and is still open: an annotator's skipped bags, and the audit."""

from collections import Counter

import orjson

from nextbag_store.answers import annotator_digest
from nextbag_store.session import StoredSession


def skips(session: StoredSession, annotator: str) -> list[int]:
    """The ids of the annotator's skips of bags that are still open, oldest first."""
    bags = list(session.redis.smembers(session.key(f"seen:{annotator_digest(annotator)}")))
    standing = session.redis.hmget(session.key("standing"), bags) if bags else []
    return sorted(
        answer["id"]
        for answers in standing
        for answer in orjson.loads(answers or "[]")
        if (answer["action"], answer["annotator"]) == ("skip", annotator)
    )


def audit_counts(session: StoredSession) -> dict[str, int] | None:
    if not (bags := session.redis.lrange(session.key("audit"), 0, -1)):
        return None
    states = Counter(session.redis.hmget(session.key("states"), bags))
    return {
        "size": len(bags) - states[b"deleted"] - states[b"excluded"],
        "labeled": states[b"labeled"],
        "waiting": sum(map(bool, session.redis.zmscore(session.key("voted"), bags))),
        "review": states[b"review"],
    }
