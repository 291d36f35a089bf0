"""Marks: what an answer says about single instances."""

from typing import Any

from marshmallow import ValidationError, fields, validates_schema

from nextbag_schemas import limits
from nextbag_schemas.base import Label, Schema, ShortList, about, count_field

PLACES = ("instance", "box", "span", "window")


def _place_field(numbers: int, description: str) -> ShortList:
    return ShortList(fields.Float(), numbers, numbers, metadata=about(description))


class NewMark(Schema):
    """Without a label it supports the bag's. The label `[]` says that this is not it."""

    instance = count_field(0, limits.INSTANCES_PER_BAG - 1, metadata=about("Its row in the bag, from 0."))
    box = _place_field(4, "In place of `instance`: left, top, right and bottom, as fractions of the picture.")
    span = _place_field(2, "In place of `instance`: start and end, in code points of the text.")
    window = _place_field(2, "In place of `instance`: start and end, in seconds.")
    label = Label()

    @validates_schema
    def _has_one_place(self, mark: dict[str, Any], **kwargs: Any) -> None:
        if len(mark.keys() & PLACES) != 1:
            raise ValidationError(f"Give exactly one of {', '.join(PLACES)}.", "instance")


class Mark(Schema):
    instance = fields.Integer(required=True)
    label = Label(required=True)


class Marked(Schema):
    marks = fields.Nested(Mark, many=True, required=True)
    note = fields.String(required=True, allow_none=True)


UNMARKED: dict[str, Any] = {"marks": [], "note": None}
