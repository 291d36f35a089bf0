"""How a campaign is going, and whether to stop."""

from typing import ClassVar

from marshmallow import fields

from nextbag_schemas import limits
from nextbag_schemas.base import FromModel, Schema, Time, about, count_field, rows_field
from nextbag_schemas.predictions import CURRENT_MODEL
from nextbag_schemas.sessions import Counts


def _figure(description: str) -> fields.Float:
    return fields.Float(required=True, allow_none=True, metadata=about(description))


class Checkpoint(Schema):
    labels = fields.Integer(required=True)
    classes = fields.Dict(fields.String(), fields.Integer(), required=True)
    stability = _figure("Agreement with the checkpoint before, on the predicted positives.")
    cross_validated_auc = _figure("Biased: the labeled bags are the hard ones. Trust the audit.")
    audit_auc = _figure("This checkpoint's model on the audit sample, averaged over classes.")


class Rule(Schema):
    rule = fields.String(required=True)
    met = fields.Boolean(required=True)
    detail = fields.String(required=True)


class StoppingAdvice(Schema):
    stopped = fields.Boolean(required=True)
    rules = rows_field(Rule)
    advice = fields.String(required=True)


class Estimate(Schema):
    """A figure with its 95% interval."""

    value = fields.Float(required=True)
    low = fields.Float(required=True)
    high = fields.Float(required=True)


class ClassQuality(Schema):
    class_name = fields.String(required=True)
    positives = fields.Integer(required=True)
    auc = fields.Nested(Estimate, required=True, allow_none=True)
    precision = fields.Nested(Estimate, required=True, allow_none=True)
    recall = fields.Nested(Estimate, required=True, allow_none=True)
    note = fields.String(required=True, allow_none=True, metadata=about("Why there are no figures."))


class NewAudit(Schema):
    size = count_field(1, limits.AUDIT_BAGS, required=True, metadata=about("About this many bags."))

    example: ClassVar = {"size": 100}


class AuditDrawn(Schema):
    size = fields.Integer(required=True)

    example: ClassVar = {"size": 100}


class Audit(AuditDrawn):
    answered = fields.Integer(required=True)
    counted = fields.Integer(
        required=True,
        metadata=about("The answers that the figures rest on: up to the first open bag."),
    )
    labels = fields.Integer(required=True, metadata=about("How many labels the judged model learned from."))
    quality = rows_field(ClassQuality)


class PastAudit(Audit):
    ended_at = Time(required=True)


class Tally(Schema):
    annotator = fields.String(required=True, allow_none=True)
    labels = fields.Integer(required=True)
    skips = fields.Integer(required=True)


class Agreement(Schema):
    bags = fields.Integer(required=True, metadata=about("Bags with two or more votes."))
    observed = fields.Float(required=True, metadata=about("The share of pairs of answers that agree."))
    alpha = _figure("Krippendorff's alpha: 1 is perfect, 0 is chance.")


class Recall(Schema):
    """Of the whole search: the share of the pool's positives that has been labeled."""

    found = fields.Integer(required=True)
    estimate = _figure("Null until a query has found a positive.")
    lower_bound = fields.Float(required=True, metadata=about("With 95% confidence."))


class FoundSoFar(Schema):
    read = fields.Integer(required=True, metadata=about("Queries answered."))
    found = fields.Integer(required=True)


class Progress(FromModel):
    counts = fields.Nested(Counts, required=True)
    history = rows_field(Checkpoint)
    stopping = fields.Nested(StoppingAdvice, required=True)
    recall = fields.Nested(
        Recall,
        required=True,
        allow_none=True,
        metadata=about("Null without a positive class or multi-label."),
    )
    found_curve = rows_field(FoundSoFar)
    audit = fields.Nested(Audit, required=True, allow_none=True)
    past_audits = rows_field(PastAudit)
    annotators = rows_field(Tally)
    agreement = fields.Nested(Agreement, required=True, allow_none=True)

    example: ClassVar = CURRENT_MODEL | {
        "counts": Counts.example,
        "history": [
            {
                "labels": 10,
                "classes": {"negative": 7, "positive": 3},
                "stability": None,
                "cross_validated_auc": 0.71,
                "audit_auc": None,
            }
        ],
        "stopping": {
            "stopped": False,
            "rules": [{"rule": "label_budget", "met": False, "detail": "15 of 200 labels are given."}],
            "advice": "Keep labeling: the predictions are still changing.",
        },
        "recall": {"found": 4, "estimate": 0.31, "lower_bound": 0.02},
        "found_curve": [{"read": 0, "found": 0}, {"read": 15, "found": 4}],
        "audit": None,
        "past_audits": [],
        "annotators": [{"annotator": "annotator-1", "labels": 15, "skips": 1}],
        "agreement": None,
    }
