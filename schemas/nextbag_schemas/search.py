"""Searching the pool, and the scores of one bag's instances."""

from typing import Any, ClassVar

from marshmallow import ValidationError, fields, validates_schema
from marshmallow.validate import Length, OneOf, Range

from nextbag_schemas import limits
from nextbag_schemas.bags import BagArgs, Instances
from nextbag_schemas.base import (
    FromModel,
    PageArgs,
    Schema,
    WaitArgs,
    about,
    bag_id_field,
    name_field,
    rows_field,
)
from nextbag_schemas.predictions import CURRENT_MODEL

INSTANCE_EXPORTS = {
    "csv": ("text/csv", ".csv"),
    "geojson": ("application/geo+json", ".geojson"),
    "raven": ("text/tab-separated-values", ".selections.txt"),
    "audacity": ("text/plain", ".labels.txt"),
}


class ExampleArgs(PageArgs, WaitArgs):
    labeled = fields.Boolean(metadata=about("Only labeled, or only unlabeled bags. By default both."))


class SearchArgs(ExampleArgs):
    q = fields.String(
        validate=Length(1, limits.WORDS_CHARACTERS), metadata=about("Words in a bag's text, id or metadata.")
    )
    like = bag_id_field(metadata=about("A bag's id: finds more like it."))
    instance = fields.Integer(validate=Range(0), metadata=about("With `like`: only this instance of it."))

    @validates_schema
    def _seeks_one_thing(self, args: dict[str, Any], **kwargs: Any) -> None:
        if ("q" in args) == ("like" in args):
            raise ValidationError("Give either words as q, or a bag's id as like.", "q")
        if "instance" in args and "like" not in args:
            raise ValidationError("Needs the id of its bag as like.", "instance")


class Example(Schema):
    instances = Instances(required=True)

    example: ClassVar = {"instances": [[0.1, 0.9]]}


class _ClassArgs(WaitArgs):
    class_name = name_field(data_key="class", metadata=about("By default the positive class."))


class InstanceArgs(BagArgs, _ClassArgs):
    limit = fields.Integer(validate=Range(1), metadata=about("Only the best so many. By default all."))


class ScoredInstance(Schema):
    index = fields.Integer(required=True)
    score = fields.Float(required=True, allow_none=True, metadata=about("Null while there is no model."))
    meta = fields.Dict(required=True, metadata=about("The instance's entry in `instance_meta`."))


class ScoredInstances(FromModel):
    instances = rows_field(ScoredInstance)

    example: ClassVar = CURRENT_MODEL | {
        "instances": [{"index": 7, "score": 0.9, "meta": {"window": [7, 9]}}]
    }


class InstanceExportArgs(_ClassArgs):
    format = fields.String(load_default="csv", validate=OneOf(list(INSTANCE_EXPORTS)))
    bag_id = bag_id_field(metadata=about("By default every bag; the formats other than csv then give a zip."))
    min_score = fields.Float(metadata=about("Leaves out the instances that score less."))
