"""Answers, their history and the review queue."""

from typing import Any, ClassVar

from marshmallow import ValidationError, fields, post_load, validates_schema
from marshmallow.validate import Length, OneOf, Range

from nextbag_schemas import limits
from nextbag_schemas.bags import BagSummary
from nextbag_schemas.base import (
    EXAMPLE_TIME,
    Label,
    Page,
    PageArgs,
    Schema,
    ShortList,
    Time,
    WaitArgs,
    about,
    bag_id_field,
    name_field,
    rows_field,
)
from nextbag_schemas.marks import UNMARKED, Marked, NewMark
from nextbag_schemas.queries import AnnotatorArgs, Queries, TabArgs
from nextbag_schemas.sessions import session_id_field


class _AnswerFields(Schema):
    bag_id = bag_id_field()
    label = Label()
    skip = fields.Boolean(metadata=about("The bag does not come back to this annotator."))
    unusable = fields.Boolean(data_key="exclude", metadata=about("The bag is asked of nobody; admins only."))
    final = fields.Boolean(metadata=about("The label stands whatever anyone else says; admins only."))
    marks = ShortList(
        fields.Nested(NewMark),
        0,
        limits.MARKS_PER_ANSWER,
        allow_none=True,
        metadata=about("With a label, they replace those of your label before. Alone, they add to them."),
    )
    note = fields.String(allow_none=True, validate=Length(max=limits.NOTE_CHARACTERS))
    annotator = name_field(allow_none=True)
    ref = name_field(metadata=about("Your own id for this answer: sending it again changes nothing."))


def _check_answer(answer: dict[str, Any]) -> None:
    if "bag_id" not in answer:
        raise ValidationError("Missing data for required field.", "bag_id")
    verdicts = (answer.get("label") is not None) + answer.get("skip", False) + answer.get("unusable", False)
    if verdicts > 1 or not (verdicts or answer.get("marks") or answer.get("note") is not None):
        message = "Give exactly one of a label, skip: true and exclude: true, or else marks or a note alone."
        raise ValidationError(message, "label")


class NewAnswer(_AnswerFields):
    bag_id = bag_id_field(required=True)

    @validates_schema
    def _is_complete(self, answer: dict[str, Any], **kwargs: Any) -> None:
        _check_answer(answer)


class NewAnswers(_AnswerFields):
    """One answer, or several under `answers`. Either way it loads as a list."""

    answers = ShortList(fields.Nested(NewAnswer), 1, limits.ANSWERS_PER_CALL)

    example: ClassVar = {"bag_id": "img/042.jpg", "label": "positive", "annotator": "annotator-1"}

    @post_load
    def _as_list(self, body: dict[str, Any], **kwargs: Any) -> list[dict[str, Any]]:
        if "answers" not in body:
            _check_answer(body)
            return [body]
        if beside := body.keys() - {"answers", "annotator"}:
            raise ValidationError("Belongs inside each of `answers`.", min(beside))
        return [{"annotator": body.get("annotator")} | answer for answer in body["answers"]]


class AnswerArgs(AnnotatorArgs, TabArgs, WaitArgs):
    next = fields.Integer(
        load_default=0,
        validate=Range(0, limits.QUERIES_PER_CALL),
        metadata=about("Adds a whole `/next-query` reply with this many queries, under `next`."),
    )


class UndoArgs(TabArgs):
    lease = fields.Boolean(
        load_default=False,
        metadata=about("If the bag is open again, lease it to the answer's annotator, to answer anew."),
    )


class Answer(Marked):
    id = fields.Integer(required=True)
    bag_id = fields.String(required=True)
    annotator = fields.String(required=True, allow_none=True)
    label = Label(required=True)
    skip = fields.Boolean(required=True)
    unusable = fields.Boolean(required=True, data_key="exclude")
    final = fields.Boolean(dump_default=False, metadata=about("An admin's word, over anyone else's."))
    uploaded = fields.Boolean(required=True, metadata=about("The label came with the bag."))
    replaced = fields.Boolean(required=True, metadata=about("It took the place of an earlier answer."))
    undone = fields.Boolean(required=True)
    ref = fields.String(required=True, allow_none=True)
    created_at = Time(required=True)

    example: ClassVar[dict[str, Any]] = (
        NewAnswers.example
        | UNMARKED
        | {
            "id": 17,
            "skip": False,
            "exclude": False,
            "final": False,
            "uploaded": False,
            "replaced": False,
            "undone": False,
            "ref": None,
            "created_at": EXAMPLE_TIME,
        }
    )


class Recorded(Schema):
    answers = rows_field(Answer)
    next = fields.Nested(Queries)

    example: ClassVar = {"answers": [Answer.example], "next": Queries.example}


class AnswerSource(Schema):
    session = session_id_field(required=True)

    example: ClassVar = {"session": "apples-before"}


class Copied(Schema):
    copied = fields.Integer(required=True)

    example: ClassVar = {"copied": 15}


class HistoryArgs(PageArgs, AnnotatorArgs):
    bag_id = bag_id_field()
    order = fields.String(load_default="oldest", validate=OneOf(["oldest", "newest"]))


class SkipArgs(PageArgs, AnnotatorArgs):
    pass


class History(Page):
    answers = rows_field(Answer)

    example: ClassVar = {"answers": [Answer.example], "next_cursor": None}


class Vote(Marked):
    annotator = fields.String(required=True, allow_none=True)
    label = Label(required=True)


class TiedBag(BagSummary):
    votes = rows_field(Vote)


class ReviewQueue(Page):
    bags = rows_field(TiedBag)

    example: ClassVar = {
        "bags": [
            BagSummary.example
            | {
                "votes": [
                    {"annotator": "annotator-1", "label": "positive"} | UNMARKED,
                    {"annotator": "annotator-2", "label": "negative"} | UNMARKED,
                ]
            }
        ],
        "next_cursor": None,
    }
