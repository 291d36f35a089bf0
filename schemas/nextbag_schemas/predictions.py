"""What a model says about bags: rankings, predictions and exports."""

from typing import Any, ClassVar

from marshmallow import fields
from marshmallow.validate import OneOf

from nextbag_schemas.bags import BagSummary
from nextbag_schemas.base import (
    FromModel,
    Label,
    Page,
    PageArgs,
    Schema,
    WaitArgs,
    about,
    name_field,
    rows_field,
)

EXPORT_TYPES = {
    "csv": "text/csv",
    "jsonl": "application/jsonl",
    "parquet": "application/vnd.apache.parquet",
    "ris": "application/x-research-info-systems",
}
CURRENT_MODEL = {"model_version": 17, "stale": False}


class KeyInstance(Schema):
    index = fields.Integer(required=True)
    score = fields.Float(required=True)
    meta = fields.Dict(metadata=about("The instance's entry in `instance_meta`."))


class Prediction(Schema):
    bag_id = fields.String(required=True)
    score = fields.Float(required=True, allow_none=True, metadata=about("Higher is more positive."))
    scores = fields.Dict(
        fields.String(), fields.Float(), metadata=about("For each class, where there is no positive class.")
    )
    prediction = Label(required=True)
    probability = fields.Float(
        required=True,
        allow_none=True,
        metadata=about("Of the positive class, or else of the top one. Null until it can be calibrated."),
    )
    key_instances = rows_field(KeyInstance)

    example: ClassVar[dict[str, Any]] = {
        "bag_id": "img/042.jpg",
        "score": -0.02,
        "prediction": "negative",
        "probability": 0.48,
        "key_instances": [{"index": 7, "score": 0.9}],
    }


class Predictions(FromModel):
    bags = rows_field(Prediction)

    example: ClassVar = CURRENT_MODEL | {"bags": [Prediction.example]}


class RankingArgs(PageArgs, WaitArgs):
    class_name = name_field(data_key="class", metadata=about("Needed where there is no positive class."))
    labeled = fields.Boolean(metadata=about("Only labeled, or only unlabeled bags. By default both."))


class RankedBag(Prediction, BagSummary):
    label = Label(required=True)

    example: ClassVar = Prediction.example | BagSummary.example | {"label": None}


class Ranking(Page, FromModel):
    bags = rows_field(RankedBag)

    example: ClassVar = CURRENT_MODEL | {"bags": [RankedBag.example], "next_cursor": "100"}


class DoubtArgs(PageArgs, WaitArgs):
    pass


class DoubtedBag(RankedBag):
    doubt = fields.Float(
        required=True, metadata=about("How strongly the other labels speak against this one.")
    )


class Doubts(Page, FromModel):
    bags = rows_field(DoubtedBag)

    example: ClassVar = CURRENT_MODEL | {
        "bags": [RankedBag.example | {"label": "positive", "doubt": 0.7}],
        "next_cursor": None,
    }


class ExportArgs(WaitArgs):
    format = fields.String(load_default="csv", validate=OneOf(list(EXPORT_TYPES)))
