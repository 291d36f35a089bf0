"""What answers say about single instances, and which of those marks stand."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

from nextbag_store.events import Label, Said, decode_label

Marks = dict[int, Label]
"""By instance. An empty label says that the instance shows none of the classes that are sought."""

GivenMarks = Mapping[int, Label | None]
"""As in one answer, where None supports the bag's label."""


def encode(marks: GivenMarks) -> str:
    """As text, which the scripts pass on untouched."""
    return orjson.dumps(list(marks.items())).decode()


def given_in(answer: Said) -> GivenMarks:
    pairs = orjson.loads(answer.get("marks", "[]"))
    return {instance: None if label is None else tuple(label) for instance, label in pairs}


def _uncorrected(answers: Sequence[Said]) -> list[Said]:
    """An annotator's new label replaces the one before and its marks, unless it only confirms it."""
    kept: list[Said] = []
    for answer in answers:
        if answer["action"] == "label":
            has_own = "marks" in answer and "about" not in answer
            kept = [
                earlier
                for earlier in kept
                if (earlier["action"], earlier["annotator"]) != ("label", answer["annotator"])
                or not (has_own or (earlier["label"] != answer["label"] and "about" not in answer))
            ]
        kept.append(answer)
    return kept


@dataclass(frozen=True)
class Marking:
    """Reads the marks of one session's bags."""

    multi_label: bool
    nothing: Label
    """The label of an instance that is not it: the negative class if there is one, or else empty."""

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "Marking":
        positive, classes = settings["positive_class"], settings["classes"]
        return cls(settings["multi_label"], (1 - classes.index(positive),) if positive else ())

    def fits(self, mark: Label, label: Label) -> bool:
        """No instance can show a class that its bag lacks."""
        return mark == self.nothing or set(mark) <= set(label)

    def joined(self, earlier: Label | None, mark: Label) -> Label:
        """Classes that do not exclude each other add up."""
        return tuple(sorted({*earlier, *mark})) if self.multi_label and earlier and mark else mark

    def standing(self, answers: Sequence[Said], label: Label | None) -> Marks:
        """From a bag's standing answers. Each annotator's latest mark of an instance is a vote on it."""
        if not any("marks" in answer for answer in answers):
            return {}
        votes: dict[int, dict[str, Label]] = defaultdict(dict)
        final: Marks = {}
        labels: dict[str, Label] = {}
        for answer in _uncorrected(answers):
            annotator = answer["annotator"]
            if "label" in answer:
                labels[annotator] = decode_label(answer["label"])
            for instance, mark in given_in(answer).items():
                if (mark := labels.get(annotator, label) if mark is None else mark) is not None:
                    votes[instance][annotator] = self.joined(votes[instance].get(annotator), mark)
                    if answer.get("final"):
                        final[instance] = votes[instance][annotator]
        elected = {instance: _majority(each.values()) for instance, each in votes.items()} | final
        return {
            instance: mark
            for instance, mark in sorted(elected.items())
            if mark is not None and (label is None or self.fits(mark, label))
        }

    def to_learn_from(
        self, answers: Sequence[Said], label: Label | None, dismissed: Collection[int]
    ) -> Marks:
        """What waits for a second opinion teaches nothing, as with labels."""
        settled = [each for each in answers if label is not None or each["needed"] == 1 or _is_plain(each)]
        return self.standing(settled, label) | dict.fromkeys(dismissed, self.nothing)


def _is_plain(answer: Said) -> bool:
    return answer["action"] != "label" and "about" not in answer


def _majority(votes: Iterable[Label]) -> Label | None:
    counts = Counter(votes)
    [(mark, backers)] = counts.most_common(1)
    return mark if 2 * backers > counts.total() else None


def latest_note(answers: Sequence[Said]) -> str | None:
    return next((answer["note"] for answer in reversed(answers) if "note" in answer), None) or None
