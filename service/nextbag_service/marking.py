"""Checks an answer's marks against its bag, and works out what they answer."""

from typing import Any

from marshmallow import ValidationError

from nextbag_schemas import limits
from nextbag_schemas.labels import Classes
from nextbag_schemas.marks import PLACES
from nextbag_service.errors import bad_field
from nextbag_store import marks, pool
from nextbag_store.errors import Missing
from nextbag_store.events import Label, NewAnswer, decode_label, encode_label
from nextbag_store.places import instances_at
from nextbag_store.session import StoredSession


def _instances(mark: dict[str, Any], bag: pool.StoredBag) -> list[int]:
    if "instance" not in mark:
        if not (found := instances_at(mark, bag.record.get("instance_meta", ()))):
            [kind] = mark.keys() & PLACES
            raise ValidationError(f"No instance of the bag lies in the {kind} {mark[kind]}.")
        return found
    if mark["instance"] >= bag.size:
        raise ValidationError(f"There is no instance {mark['instance']}; the bag has 0 to {bag.size - 1}.")
    return [mark["instance"]]


class MarkReader:
    """For the answers of one request, in their order."""

    def __init__(self, session: StoredSession) -> None:
        settings = session.settings
        self._session, self._classes, self._marking = session, Classes(settings), marks.Marking.of(settings)
        self._asks_instances = settings.get("ask") == "instances"
        self._labels: dict[str, Label] = {}

    def add_marks(self, answer: NewAnswer, given: list[dict[str, Any]] | None) -> None:
        label = decode_label(answer["label"]) if "label" in answer else None
        if label is not None:
            self._labels[answer["bag_id"]] = label
        if given is None:
            return
        bag = self._bag(answer["bag_id"])
        known = self._labels.get(answer["bag_id"], bag.label)
        has_label = known is not None or any("label" in earlier for earlier in bag.answers)
        read: dict[int, Label | None] = {}
        for position, mark in enumerate(given):
            try:
                self._read(mark, bag, label, has_label, read)
            except ValidationError as error:
                raise bad_field(f"marks[{position}]", error.messages[0], answer["bag_id"]) from None
        answer["marks"] = marks.encode(read)
        if self._asks_instances and read and answer["action"] in ("label", "mark"):
            self._answer_question(answer, read, known)

    def _bag(self, bag_id: str) -> pool.StoredBag:
        [bag] = pool.read_bags(self._session, pool.numbers_of(self._session, [bag_id]))
        if bag.state == "deleted":
            raise Missing(f"Bag {bag_id!r} has just been deleted.")
        return bag

    def _read(
        self,
        mark: dict[str, Any],
        bag: pool.StoredBag,
        label: Label | None,
        has_label: bool,
        read: dict[int, Label | None],
    ) -> None:
        said = mark.get("label")
        own = None if said is None else self._marking.nothing if said == [] else self._classes.parse(said)
        if own is None and not has_label:
            raise ValidationError(
                "The bag has no label for this mark to support. Give the mark or the bag one."
            )
        if own is not None and label is not None and not self._marking.fits(own, label):
            shown = self._classes.show
            raise ValidationError(f"No instance can be {shown(own)!r} in a bag that is {shown(label)!r}.")
        for instance in _instances(mark, bag):
            earlier = read.get(instance, own)
            if earlier != own and not (self._marking.multi_label and earlier and own) and "instance" in mark:
                raise ValidationError(f"Instance {instance} is given two different marks.")
            read[instance] = own if own is None else self._marking.joined(earlier, own)
        if len(read) > limits.MARKS_PER_ANSWER:
            raise ValidationError(f"The marks cover more than {limits.MARKS_PER_ANSWER:,} instances.")

    def _answer_question(self, answer: NewAnswer, read: marks.GivenMarks, known: Label | None) -> None:
        """A yes labels the bag. A no is about its instance alone."""
        nothing, is_label = self._marking.nothing, answer["action"] == "label"
        said = {at: known if mark is None and is_label else mark for at, mark in read.items()}
        yeses = {at: mark for at, mark in said.items() if mark is not None and mark != nothing}
        noes = [at for at, mark in said.items() if mark == nothing]
        if yeses:
            answer["about"] = next(iter(yeses))
        elif noes and not is_label:
            answer["about"] = noes[0]
        if yeses and not is_label:
            classes = set[int]().union(*yeses.values(), known if known and self._marking.multi_label else ())
            if len(classes) > 1 and not self._marking.multi_label:
                raise bad_field(
                    "marks", "They name different classes, and a bag has only one.", answer["bag_id"]
                )
            self._labels[answer["bag_id"]] = label = tuple(sorted(classes))
            answer["action"], answer["label"] = "label", encode_label(label)
