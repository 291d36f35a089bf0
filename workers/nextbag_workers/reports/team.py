"""Who answered how much, and how well they agree."""

from collections import Counter, defaultdict
from typing import Any

from nextbag_store.events import AnswerEvent
from nextbag_store.state import SessionState


def _is_opinion(answer: AnswerEvent) -> bool:
    """A label, or a no to an instance that was asked about."""
    return answer["action"] == "label" or "about" in answer


def tallies(state: SessionState) -> list[dict[str, Any]]:
    questions = {
        (answer["annotator"], bag, answer.get("about"))
        for bag, answers in state.answers.items()
        for answer in answers
        if _is_opinion(answer) and not answer.get("uploaded")
    }
    labels = Counter(annotator for annotator, _, _ in questions)
    skips = Counter(
        answer["annotator"]
        for answers in state.answers.values()
        for answer in answers
        if answer["action"] == "skip"
    )
    return [
        {"annotator": name or None, "labels": labels[name], "skips": skips[name]}
        for name in sorted(labels | skips, key=lambda name: (-labels[name], name))
    ]


def _polls(state: SessionState, bag: int) -> list[dict[str, str]]:
    """Each annotator's latest answer to each question that several were asked. Any other is a correction."""
    polls: dict[int | None, dict[str, str]] = defaultdict(dict)
    for answer in filter(_is_opinion, state.answers[bag]):
        if answer["needed"] > 1:
            polls[answer.get("about")][answer["annotator"]] = answer.get("label", "no")
    return list(polls.values())


def _agreeing_pairs(counts: Counter[str]) -> float:
    """The share of pairs of votes that are the same."""
    total = counts.total()
    return sum(count * (count - 1) for count in counts.values()) / (total * (total - 1))


def agreement(state: SessionState) -> dict[str, Any] | None:
    """Krippendorff's alpha for nominal data, which allows any annotator to miss any bag."""
    shared = [
        Counter(votes.values()) for bag in state.answers for votes in _polls(state, bag) if len(votes) > 1
    ]
    if not shared:
        return None
    everything = Counter(label for votes in shared for label in votes.elements())
    observed = sum(votes.total() * _agreeing_pairs(votes) for votes in shared) / everything.total()
    by_chance = _agreeing_pairs(everything)
    alpha = (observed - by_chance) / (1 - by_chance) if by_chance < 1 else None
    return {"bags": len(shared), "observed": observed, "alpha": alpha}
