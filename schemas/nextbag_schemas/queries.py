"""Queries and their leases."""

from typing import ClassVar

from marshmallow import fields
from marshmallow.validate import OneOf, Range

from nextbag_schemas import limits
from nextbag_schemas.bags import BagSummary
from nextbag_schemas.base import (
    EXAMPLE_TIME,
    FromModel,
    Page,
    Schema,
    ShortList,
    Time,
    WaitArgs,
    about,
    bag_id_field,
    count_field,
    name_field,
    rows_field,
)
from nextbag_schemas.predictions import CURRENT_MODEL, Prediction

STATUSES = ("ok", "all_leased", "exhausted", "stopped")
REASONS = ("margin", "random", "most_positive", "explore", "described", "similar", "second_opinion", "audit")


class AnnotatorArgs(Schema):
    annotator = name_field(metadata=about("Callers that give no name are one annotator."))


class TabArgs(Schema):
    tab = name_field(
        metadata=about("Names one of an annotator's open views. A lease lasts until each releases it.")
    )


class QueryArgs(AnnotatorArgs, TabArgs, WaitArgs):
    n = fields.Integer(load_default=1, validate=Range(1, limits.QUERIES_PER_CALL))
    lease_seconds = fields.Integer(
        validate=Range(1, limits.LEASE_SECONDS), metadata=about("In place of the session's; admins only.")
    )


class Query(Prediction, BagSummary):
    reason = fields.String(required=True, validate=OneOf(REASONS))
    lease_expires_at = Time(required=True)
    size = fields.Integer(required=True, metadata=about("The number of instances."))
    instance = fields.Integer(
        required=True,
        allow_none=True,
        metadata=about("The instance that is asked about; null for the whole bag."),
    )
    instance_meta = fields.Dict(
        attribute="asked_meta", required=True, allow_none=True, metadata=about("Where that instance lies.")
    )

    example: ClassVar = (
        Prediction.example
        | BagSummary.example
        | {
            "reason": "margin",
            "lease_expires_at": EXAMPLE_TIME,
            "size": 31,
            "instance": None,
            "instance_meta": None,
        }
    )


class Queries(FromModel):
    status = fields.String(required=True, validate=OneOf(STATUSES))
    queries = rows_field(Query)

    example: ClassVar = CURRENT_MODEL | {"status": "ok", "queries": [Query.example]}


class LeaseChoice(AnnotatorArgs, TabArgs):
    bag_ids = ShortList(
        bag_id_field(),
        0,
        limits.ANSWERS_PER_CALL,
        metadata=about("By default, all that the annotator holds."),
    )

    example: ClassVar = {"annotator": "annotator-1", "bag_ids": ["img/042.jpg"]}


class Renewal(LeaseChoice):
    lease_seconds = count_field(
        1, limits.LEASE_SECONDS, metadata=about("In place of the session's; admins only.")
    )
    retake = fields.Boolean(
        load_default=False, metadata=about("Lease those of `bag_ids` again that ran out and are still free.")
    )


class Lease(Schema):
    bag_id = fields.String(required=True)
    annotator = fields.String(required=True, allow_none=True)
    expires_at = Time(required=True)

    example: ClassVar = {"bag_id": "img/042.jpg", "annotator": "annotator-1", "expires_at": EXAMPLE_TIME}


class Leases(Schema):
    leases = rows_field(Lease)

    example: ClassVar = {"leases": [Lease.example]}


class LeasePage(Page):
    leases = rows_field(Lease)

    example: ClassVar = Leases.example | {"next_cursor": None}
