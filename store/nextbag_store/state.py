"""A session as its log leaves it."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import orjson

from nextbag_store.events import AnswerEvent, BagState, Event, Label, SettleEvent, UndoEvent, decode_label
from nextbag_store.segments import SegmentEntry


@dataclass
class SessionState:
    version: int = 0
    changed_at: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    segments: tuple[SegmentEntry, ...] = ()
    audit: dict[int, float] = field(default_factory=dict)
    ever_audited: frozenset[int] = frozenset()
    labels: dict[int, Label] = field(default_factory=dict)  # in the order that the bags got them
    unlabeled: dict[int, BagState] = field(default_factory=dict)  # bags that have answers but no label
    answers: dict[int, tuple[AnswerEvent, ...]] = field(default_factory=dict)  # those not undone

    @property
    def bags(self) -> int:
        return self.segments[-1]["first"] + self.segments[-1]["bags"] if self.segments else 0

    def copy(self) -> Self:
        return replace(
            self, labels=dict(self.labels), unlabeled=dict(self.unlabeled), answers=dict(self.answers)
        )

    def votes(self, bag: int) -> dict[str, Label]:
        """Each annotator's latest label for the bag. Uploaded and final labels are not opinions."""
        return {
            answer["annotator"]: decode_label(answer["label"])
            for answer in self.answers.get(bag, ())
            if answer["action"] == "label" and not answer.get("uploaded") and not answer.get("final")
        }

    def is_half_answered(self, bag: int) -> bool:
        """Whether it is open and holds a place in the label budget, as `rule.lua` decides that."""
        actions = {answer["action"] for answer in self.answers.get(bag, ())}
        return self.unlabeled.get(bag) == "open" and "label" in actions and "skip" not in actions

    def apply(self, event: Event) -> None:
        self.version, self.changed_at = event["id"], event["at"]
        if event["kind"] == "settings":
            self.settings = orjson.loads(event["settings"])
        elif event["kind"] == "bags":
            self.segments += (event["segment"],)
        elif event["kind"] == "audit":
            self.audit = dict(orjson.loads(event.get("sample", "[]")))
            self.ever_audited |= frozenset(self.audit)
        else:
            self._apply_outcome(event)

    def _apply_outcome(self, event: AnswerEvent | UndoEvent | SettleEvent) -> None:
        bag = event["bag"]
        before = self.answers.get(bag, ())
        if event["kind"] == "answer":
            self.answers[bag] = (*before, event)
        elif event["kind"] == "undo":
            self.answers[bag] = tuple(answer for answer in before if answer["id"] != event["answer"])

        self.unlabeled.pop(bag, None)
        if "bag_label" in event:
            self.labels[bag] = decode_label(event["bag_label"])
            return
        self.labels.pop(bag, None)
        if self.answers[bag]:
            self.unlabeled[bag] = event["bag_state"]
