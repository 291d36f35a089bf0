"""Bags going in, and bags listed."""

from typing import Any, ClassVar

from marshmallow import ValidationError, fields
from marshmallow.validate import OneOf

from nextbag_schemas import limits
from nextbag_schemas.base import (
    Label,
    Page,
    PageArgs,
    Schema,
    ShortList,
    about,
    bag_id_field,
    check_free_json,
    meta_field,
    rows_field,
)
from nextbag_schemas.instances import matrix_from_lists
from nextbag_schemas.marks import UNMARKED, Marked

BAG_STATES = ("open", "labeled", "review", "excluded")


class Instances(fields.Field[Any]):
    """One field for the whole matrix: a field for each number is 60 times slower."""

    def __init__(self, **options: Any) -> None:
        row = {"type": "array", "items": {"type": "number"}, "minItems": 1}
        super().__init__(metadata={"type": "array", "items": row, "minItems": 1}, **options)

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> Any:
        try:
            return matrix_from_lists(value)
        except ValueError as error:
            raise ValidationError(str(error)) from error


class InstanceMeta(fields.Field[list[dict[str, Any]]]):
    def __init__(self) -> None:
        description = about("One object for each instance: a box, a span, a time window.")
        super().__init__(
            allow_none=True, metadata={"type": "array", "items": {"type": "object"}, **description}
        )

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> list[dict[str, Any]]:
        if not isinstance(value, list) or set(map(type, value)) - {dict}:
            raise ValidationError("Must be a list with one object for each instance.")
        check_free_json(value, limits.INSTANCE_META_BYTES, entries=value)
        return value


class BagDetails(Schema):
    label = Label()
    group = bag_id_field(allow_none=True, metadata=about("No fold or audit divides a group."))
    meta = meta_field(allow_none=True)
    instance_meta = InstanceMeta()


class NewBag(BagDetails):
    bag_id = bag_id_field(required=True)
    instances = Instances(required=True)


class NewBags(Schema):
    bags = ShortList(fields.Nested(NewBag), 1, limits.BAGS_PER_UPLOAD, required=True)

    example: ClassVar = {
        "bags": [{"bag_id": "img/042.jpg", "instances": [[0.1, 0.9], [0.4, 0.2]], "meta": {"shelf": 3}}]
    }


class Uploaded(Schema):
    added = fields.Integer(required=True)
    unchanged = fields.Integer(required=True, metadata=about("Bags that the session already held."))
    labeled = fields.Integer(required=True, metadata=about("Labels taken from the upload."))

    example: ClassVar = {"added": 1, "unchanged": 0, "labeled": 0}


class BagArgs(Schema):
    bag_id = bag_id_field(required=True)


class NewLabel(BagArgs):
    label = Label(required=True)


class NewLabels(Schema):
    labels = ShortList(fields.Nested(NewLabel), 1, limits.ANSWERS_PER_CALL, required=True)

    example: ClassVar = {"labels": [{"bag_id": "img/042.jpg", "label": "positive"}]}


class Labeled(Schema):
    labeled = fields.Integer(required=True, metadata=about("Labels taken: those of bags that had none."))

    example: ClassVar = {"labeled": 1}


class BagListArgs(PageArgs):
    bag_id = bag_id_field(metadata=about("Picks one bag."))


class BagSummary(Marked):
    bag_id = fields.String(required=True)
    meta = fields.Dict(required=True)
    media_type = fields.String(required=True, allow_none=True)

    example: ClassVar[dict[str, Any]] = {
        "bag_id": "img/042.jpg",
        "meta": {},
        "media_type": "image/jpeg",
    } | UNMARKED


class Bag(BagSummary):
    label = Label(required=True)
    state = fields.String(required=True, validate=OneOf(BAG_STATES))
    group = fields.String(required=True, allow_none=True)
    size = fields.Integer(required=True, metadata=about("The number of instances."))

    example: ClassVar = BagSummary.example | {"label": None, "state": "open", "group": None, "size": 31}


class BagPage(Page):
    bags = rows_field(Bag)

    example: ClassVar = {"bags": [Bag.example], "next_cursor": None}


class Display(BagSummary):
    size = fields.Integer(required=True, metadata=about("The number of instances."))
    instance_meta = InstanceMeta()

    example: ClassVar = BagSummary.example | {"size": 1, "instance_meta": [{"box": [0.1, 0.2, 0.4, 0.6]}]}
