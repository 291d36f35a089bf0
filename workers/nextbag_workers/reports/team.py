"""Who answered how much, and how well they agree."""

from collections import Counter
from typing import Any

from nextbag_store.state import SessionState


def tallies(state: SessionState) -> list[dict[str, Any]]:
    labels = Counter(
        annotator
        for bag in state.answers
        for annotator in {each["annotator"] for each in state.label_answers(bag) if not each.get("uploaded")}
    )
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


def _votes(state: SessionState, bag: int) -> dict[str, str]:
    """Each annotator's latest, where several were asked. Any other second label is a correction."""
    return {each["annotator"]: each["label"] for each in state.label_answers(bag) if each["needed"] > 1}


def _agreeing_pairs(counts: Counter[str]) -> float:
    """The share of pairs of votes that are the same."""
    total = counts.total()
    return sum(count * (count - 1) for count in counts.values()) / (total * (total - 1))


def agreement(state: SessionState) -> dict[str, Any] | None:
    """Krippendorff's alpha for nominal data, which allows any annotator to miss any bag."""
    shared = [Counter(votes.values()) for bag in state.answers if len(votes := _votes(state, bag)) > 1]
    if not shared:
        return None
    everything = Counter(label for votes in shared for label in votes.elements())
    observed = sum(votes.total() * _agreeing_pairs(votes) for votes in shared) / everything.total()
    by_chance = _agreeing_pairs(everything)
    alpha = (observed - by_chance) / (1 - by_chance) if by_chance < 1 else None
    return {"bags": len(shared), "observed": observed, "alpha": alpha}
