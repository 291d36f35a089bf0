"""The feed of what happens in a session."""

import re
from typing import Any, ClassVar

from marshmallow import ValidationError, fields
from marshmallow.validate import OneOf, Range

from nextbag_schemas import limits
from nextbag_schemas.answers import Answer
from nextbag_schemas.bags import BAG_STATES
from nextbag_schemas.base import DEFAULT_PAGE_SIZE, EXAMPLE_TIME, Label, Schema, Time, about, rows_field

KINDS = ("answer", "undo", "settle", "bags", "delete", "settings", "audit", "model")


class FeedCursor(fields.Field[tuple[int, int]]):
    """The last entry of the log, and the last model, that the caller has been told of."""

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> tuple[int, int]:
        if not (found := re.fullmatch(r"([0-9]{1,12})(?:-([0-9]{1,12}))?", value)):
            raise ValidationError("Must be the `next_cursor` of an earlier reply.")
        return int(found[1]), int(found[2] or 0)


class EventArgs(Schema):
    cursor = FeedCursor(
        load_default=lambda: (0, 0),
        metadata={
            "type": "string",
            "examples": ["0"],
            **about("The last `next_cursor`. By default the start."),
        },
    )
    limit = fields.Integer(load_default=DEFAULT_PAGE_SIZE, validate=Range(1, limits.PAGE_SIZE))
    wait = fields.Float(
        load_default=0,
        validate=Range(0, limits.WAIT_SECONDS),
        metadata=about("Seconds to wait for an event, if there is none yet."),
    )


class Event(Schema):
    kind = fields.String(required=True, validate=OneOf(KINDS))
    version = fields.Integer(required=True, metadata=about("The session's after it, or the model's."))
    created_at = Time(metadata=about("Of all but a model."))
    answer = fields.Nested(Answer, metadata=about("The one that was given or undone."))
    bag_id = fields.String(
        metadata=about("Of an answer, an undo or a settlement; `state` and `label` follow.")
    )
    state = fields.String(validate=OneOf(BAG_STATES))
    label = Label()
    bags = fields.Integer(metadata=about("How many were added, or are in the audit; 0 when that ends."))


class Events(Schema):
    events = rows_field(Event)
    next_cursor = fields.String(required=True, metadata=about("Never null: more may happen."))

    example: ClassVar = {
        "events": [
            {"kind": "answer", "version": 17, "created_at": EXAMPLE_TIME, "answer": Answer.example}
            | {"bag_id": "img/042.jpg", "state": "labeled", "label": "positive"},
            {"kind": "model", "version": 17},
        ],
        "next_cursor": "17-17",
    }
