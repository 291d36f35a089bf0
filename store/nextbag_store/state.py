"""A session as its log leaves it."""

from copy import copy
from dataclasses import dataclass, field
from typing import Any, Self

import orjson

from nextbag_store.events import AnswerEvent, BagState, Event, Label, SettleEvent, UndoEvent, decode_label
from nextbag_store.marks import Marking, Marks
from nextbag_store.segments import SegmentEntry

Question = tuple[int, int | None]
"""A bag, and the instance if that is what got a no."""


@dataclass
class SessionState:
    version: int = 0
    changed_at: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    segments: tuple[SegmentEntry, ...] = ()
    audit: dict[int, float] = field(default_factory=dict)
    ever_audited: frozenset[int] = frozenset()
    at_audit_ends: tuple["SessionState", ...] = ()  # the session as each finished audit left it
    labels: dict[int, Label] = field(default_factory=dict)  # in the order that the bags got them
    unlabeled: dict[int, BagState] = field(default_factory=dict)  # answered with no label yet, or deleted
    answers: dict[int, tuple[AnswerEvent, ...]] = field(default_factory=dict)  # those not undone
    marks: dict[int, Marks] = field(default_factory=dict)  # those that a model may learn from
    # Labeled bags and dismissed instances, in order, each with the pool's size at the time.
    settled: dict[Question, int] = field(default_factory=dict)
    dismissed: dict[int, list[int]] = field(default_factory=dict)

    @property
    def bags(self) -> int:
        return self.segments[-1]["first"] + self.segments[-1]["bags"] if self.segments else 0

    def copy(self) -> Self:
        return type(self)(**{name: copy(value) for name, value in vars(self).items()})

    @property
    def unusable(self) -> frozenset[int]:
        return frozenset(bag for bag, state in self.unlabeled.items() if state in ("excluded", "deleted"))

    def label_answers(self, bag: int) -> list[AnswerEvent]:
        return [answer for answer in self.answers.get(bag, ()) if answer["action"] == "label"]

    def standing_marks(self, bag: int) -> Marks:
        answers = self.answers.get(bag)
        return Marking.of(self.settings).standing(answers, self.labels.get(bag)) if answers else {}

    def apply(self, event: Event) -> None:
        self.version, self.changed_at = event["id"], event["at"]
        if event["kind"] == "settings":
            self.settings = orjson.loads(event["settings"])
        elif event["kind"] == "bags":
            self.segments += (segment := event["segment"],)
            self.unlabeled |= {segment["first"] + at: "deleted" for at in segment.get("deleted", ())}
        elif event["kind"] == "audit":
            if self.audit:
                self.at_audit_ends += (self.copy(),)
            sample = orjson.loads(event.get("sample", "[]"))
            self.audit = {bag: weight for bag, weight in sample if self.unlabeled.get(bag) != "deleted"}
            self.ever_audited |= frozenset(self.audit)
        elif event["kind"] == "answer" or event["kind"] == "undo" or event["kind"] == "settle":
            self._apply_outcome(event)

    def _apply_outcome(self, event: AnswerEvent | UndoEvent | SettleEvent) -> None:
        bag = event["bag"]
        before = self.answers.get(bag, ())
        if event["kind"] == "answer":
            self.answers[bag] = (*before, event)
        elif event["kind"] == "undo":
            self.answers[bag] = tuple(answer for answer in before if answer["id"] != event["answer"])

        if "bag_label" in event:
            self.label(bag, decode_label(event["bag_label"]))
        else:
            self.labels.pop(bag, None)
            self.settled.pop((bag, None), None)
            self.unlabeled.pop(bag, None)
            if self.answers[bag]:
                self.unlabeled[bag] = event["bag_state"]
        self._apply_marks(bag, event["bag_state"], event.get("dismissed", []))

    def label(self, bag: int, label: Label) -> None:
        self.labels[bag] = label
        self.settled.setdefault((bag, None), self.bags)
        self.unlabeled.pop(bag, None)

    def _apply_marks(self, bag: int, bag_state: BagState, dismissed: list[int]) -> None:
        for instance in set(self.dismissed.pop(bag, ())).difference(dismissed):
            del self.settled[bag, instance]
        if dismissed:
            self.dismissed[bag] = dismissed
        for instance in dismissed:
            self.settled.setdefault((bag, instance), self.bags)
        answers = self.answers[bag] if bag_state in ("open", "labeled") else ()
        self.marks.pop(bag, None)
        if marks := Marking.of(self.settings).to_learn_from(answers, self.labels.get(bag), dismissed):
            self.marks[bag] = marks
