"""The learners' options. A test holds their names and defaults equal to the learners' own."""

from typing import Any

from marshmallow import fields
from marshmallow.validate import OneOf, Range

from nextbag_schemas import limits
from nextbag_schemas.base import Schema, about, count_field


def _positive_number(default: float | None) -> fields.Float:
    return fields.Float(load_default=default, validate=Range(1e-9, 1e6))


class NskOptions(Schema):
    kernel = fields.String(load_default="linear", validate=OneOf(["linear", "rbf"]))
    C = _positive_number(1.0)
    gamma = _positive_number(None)


class MilicOptions(Schema):
    K = count_field(1, 100, load_default=5)
    C = _positive_number(1.0)
    gamma = _positive_number(2**-4)
    l1_C = _positive_number(32.0)


class AutoOptions(Schema):
    """`auto` has nothing to tune."""


class Smile(Schema):
    bags = count_field(
        0, limits.SHUFFLED_BAGS, load_default=20, metadata=about("Shuffled bags per class; 0 is off.")
    )
    noise = fields.Float(load_default=0.1, validate=Range(1e-9, 1, max_inclusive=False))
    label_noise = fields.Float(load_default=0.0, validate=Range(0, 0.99))


class Stopping(Schema):
    label_budget = count_field(1, 10**9, load_default=None, metadata=about("Stop at this many labels."))
    stability = fields.Float(
        load_default=None,
        validate=Range(0, 1, min_inclusive=False),
        metadata=about("Stop once successive models agree this well on the predicted positives."),
    )
    negative_run = count_field(
        1, 10**9, load_default=None, metadata=about("Stop after this many negatives since the last positive.")
    )
    recall = fields.Float(
        load_default=None,
        validate=Range(0, 1, min_inclusive=False),
        metadata=about("Stop once this share of the pool's positives is found, with 95% confidence."),
    )
    combine = fields.String(
        load_default="any", validate=OneOf(["any", "all"]), metadata=about("How many rules must be met.")
    )


MODEL_OPTIONS: dict[str, type[Schema]] = {"auto": AutoOptions, "nsk": NskOptions, "milic": MilicOptions}
STRATEGIES = ("simple_margin", "random", "most_positive")


def defaults(schema: type[Schema]) -> dict[str, Any]:
    return dict(schema().load({}))
