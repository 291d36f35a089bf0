"""The entries of a session's log, from which its labels, counts and models all follow."""

from collections.abc import Mapping
from typing import Any, Literal, NotRequired, TypedDict

from nextbag_store.segments import SegmentEntry

Label = tuple[int, ...]
"""Class indices in order: exactly one, unless the session is multi-label."""

Action = Literal["label", "mark", "skip", "exclude"]
BagState = Literal["open", "labeled", "review", "excluded", "deleted"]
NO_NAME = ""


def encode_label(label: Label) -> str:
    """As text, because Redis scripts cannot tell an empty list from an empty object."""
    return ",".join(map(str, label))


def decode_label(code: str) -> Label:
    return tuple(map(int, code.split(","))) if code else ()


def name_label(label: Label | None, settings: Mapping[str, Any]) -> str | list[str] | None:
    if label is None:
        return None
    names: list[str] = [settings["classes"][index] for index in label]
    return names if settings["multi_label"] or not names else names[0]


class _Logged(TypedDict):
    id: int
    at: int  # milliseconds since 1970


class _Outcome(_Logged):
    bag: int
    bag_state: BagState
    bag_label: NotRequired[str]
    dismissed: NotRequired[list[int]]  # the bag's instances that were asked about, and got a no


class Said(TypedDict):
    """The part of an answer that is kept with its bag, for as long as the answer stands."""

    annotator: str
    action: Action
    needed: int  # how many annotators must answer before the bag has a label
    label: NotRequired[str]
    final: NotRequired[bool]  # an admin's word, over any majority
    marks: NotRequired[str]  # from `marks.encode`
    note: NotRequired[str]
    about: NotRequired[int]  # the instance that a label says yes to, and a mark says no to


class NewAnswer(Said):
    bag_id: str
    ref: NotRequired[str]
    uploaded: NotRequired[bool]


class AnswerEvent(NewAnswer, _Outcome):
    kind: Literal["answer"]
    replaced: bool
    unasked: NotRequired[bool]  # someone picked the bag: no query had handed it out
    rule: NotRequired[int]  # of `rule.lua`; absent from the answers of format 1
    undone: NotRequired[bool]  # added on reading, and never logged


class UndoEvent(_Outcome):
    kind: Literal["undo"]
    answer: int


class SettleEvent(_Outcome):
    """The bag's answers became enough when `answers_per_bag` was lowered."""

    kind: Literal["settle"]


class BagsEvent(_Logged):
    kind: Literal["bags"]
    segment: SegmentEntry


class SettingsEvent(_Logged):
    kind: Literal["settings"]
    settings: str  # JSON


class AuditEvent(_Logged):
    kind: Literal["audit"]
    # JSON: [bag, weight] pairs in the order to ask them. Absent when the audit ends.
    sample: NotRequired[str]


class DeleteEvent(_Logged):
    """The bag's segment was replaced by one without it, and the events about it were erased."""

    kind: Literal["delete"]
    bag: int


class ErasedEvent(_Logged):
    kind: Literal["erased"]


Event = (
    AnswerEvent | UndoEvent | SettleEvent | BagsEvent | SettingsEvent | AuditEvent | DeleteEvent | ErasedEvent
)
