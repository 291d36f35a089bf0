"""Sessions and their settings."""

from collections.abc import Mapping
from typing import Any, ClassVar

from marshmallow import ValidationError, fields, pre_load
from marshmallow.validate import Length, OneOf, Regexp

from nextbag_schemas import limits
from nextbag_schemas.base import (
    EXAMPLE_TIME,
    Page,
    Schema,
    ShortList,
    Time,
    about,
    count_field,
    meta_field,
    rows_field,
)
from nextbag_schemas.labels import as_class_name, conventional_positive
from nextbag_schemas.options import MODEL_OPTIONS, STRATEGIES, Smile, Stopping, defaults

DEFAULT_SETTINGS: dict[str, Any] = {
    "classes": ["negative", "positive"],
    "positive_class": None,
    "multi_label": False,
    "model": "auto",
    "model_options": {},
    "smile": defaults(Smile),
    "strategy": "simple_margin",
    "lease_seconds": 30 * 60,
    "seed": 0,
    "answers_per_bag": 1,
    "stopping": defaults(Stopping),
    "viewer_url": None,
    "featurizer": None,
    "descriptions": {},
    "ask": "bags",
}


def session_id_field(**options: Any) -> fields.String:
    rule = "Use up to 128 letters, digits, dots, dashes and underscores, starting with a letter or digit."
    return fields.String(validate=Regexp(r"^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$(?!\n)", error=rule), **options)


class ClassName(fields.String):
    def __init__(self, **options: Any) -> None:
        super().__init__(validate=Length(1, limits.NAME_CHARACTERS), **options)

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> str:
        return as_class_name(value)


class SessionChanges(Schema):
    classes = ShortList(
        ClassName(), 1, limits.CLASSES, metadata=about("Later, classes can only be appended.")
    )
    model = fields.String(validate=OneOf(list(MODEL_OPTIONS)))
    model_options = fields.Dict(metadata=about("`nsk`: kernel, C, gamma. `milic`: K, C, gamma, l1_C."))
    smile = fields.Nested(Smile)
    strategy = fields.String(validate=OneOf(STRATEGIES))
    lease_seconds = count_field(1, limits.LEASE_SECONDS)
    seed = count_field(0, 2**32 - 1)
    answers_per_bag = count_field(
        1, limits.ANSWERS_PER_BAG, metadata=about("Ask each bag of this many annotators; the majority wins.")
    )
    stopping = fields.Nested(Stopping)
    viewer_url = fields.String(
        allow_none=True,
        validate=[Length(max=2000), Regexp(r"^https?://", error="Must start with http:// or https://.")],
        metadata=about("Links each bag to your own viewer; `{bag_id}` stands for the bag's id."),
    )
    featurizer = meta_field(
        allow_none=True, metadata=about("What made the features. Fixed by the first bag.")
    )
    descriptions = fields.Dict(
        ClassName(),
        fields.String(
            validate=[Length(1, limits.WORDS_CHARACTERS), Regexp(r"[\s\S]*\w", error="Holds no word.")]
        ),
        metadata=about(
            "For documents: some classes in plain words, which guide the model while labels are few."
        ),
    )
    ask = fields.String(
        validate=OneOf(["bags", "instances"]),
        metadata=about("Whether a query is a bag, or one instance of it."),
    )

    example: ClassVar[dict[str, Any]] = {"stopping": {"label_budget": 200}}

    @pre_load
    def _refuse_fixed_settings(self, body: Any, **kwargs: Any) -> Any:
        for name in ("id", "positive_class", "multi_label"):
            if isinstance(body, dict) and name in body and name not in self.fields:
                raise ValidationError(
                    "Cannot be changed. Make a new session on these bags with pool_from.", name
                )
        return body


class Settings(SessionChanges):
    positive_class = ClassName(
        allow_none=True, metadata=about("Needed unless a class is named positive, yes, true or 1.")
    )
    multi_label = fields.Boolean(metadata=about("An answer is a list of classes."))


class NewSession(Settings):
    id = session_id_field()
    pool_from = session_id_field(metadata=about("Start with this session's bags and media, unlabeled."))

    example: ClassVar = {"id": "apples", "classes": ["negative", "positive"], "model": "auto"}


def _check_classes(settings: Mapping[str, Any]) -> None:
    classes, positive = settings["classes"], settings["positive_class"]
    if len(set(classes)) < len(classes):
        raise ValidationError({"classes": ["A class is named twice."]})
    if len(classes) < 2 and not settings["multi_label"]:
        raise ValidationError({"classes": ["A session needs at least two classes."]})
    if positive is not None and positive not in classes:
        raise ValidationError({"positive_class": [f"{positive!r} is not one of the classes {classes}."]})
    if positive is not None and (len(classes) != 2 or settings["multi_label"]):
        raise ValidationError({"positive_class": ["Only a single-label session of two classes has one."]})
    for name in settings["descriptions"].keys() - classes:
        raise ValidationError({"descriptions": [f"{name!r} is not one of the classes {classes}."]})
    for rule in ("negative_run", "recall"):
        if positive is None and not settings["multi_label"] and settings["stopping"].get(rule):
            raise ValidationError({"stopping": [f"{rule} needs a positive class or a multi-label session."]})


def check_descriptions(settings: Mapping[str, Any], has_bags: bool) -> None:
    """Only a featurizer of documents has a `split`. A session with no bags may still get one."""
    featurizer = settings["featurizer"]
    if settings.get("descriptions") and (featurizer or has_bags) and "split" not in (featurizer or {}):
        message = (
            "Only imported documents can be compared with words, and this session's features are of another "
            "kind. Leave out the descriptions, and search by example instead: by a bag, or by a file."
        )
        raise ValidationError({"descriptions": [message]})


def _resolved(settings: dict[str, Any]) -> dict[str, Any]:
    _check_classes(settings)
    schema = MODEL_OPTIONS[settings["model"]]()
    try:
        options = schema.load(settings["model_options"])
    except ValidationError as error:
        known = ", ".join(schema.fields) or "no options"
        hint = f"The model {settings['model']!r} takes {known}."
        faults = {name: [*messages, hint] for name, messages in error.normalized_messages().items()}
        raise ValidationError({"model_options": faults}) from error
    return settings | {"model_options": options}


def new_settings(given: Mapping[str, Any]) -> dict[str, Any]:
    """Every default is written out, so that a later release cannot change a session's behaviour."""
    settings = {**DEFAULT_SETTINGS, **given}
    if settings["positive_class"] is None and not settings["multi_label"]:
        settings["positive_class"] = conventional_positive(settings["classes"])
    return _resolved(settings)


def changed_settings(current: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    settings = {**DEFAULT_SETTINGS, **current, **changes}
    if settings["classes"][: len(current["classes"])] != current["classes"]:
        raise ValidationError({"classes": [f"Classes can only be appended to {current['classes']}."]})
    if current["positive_class"] and settings["classes"] != current["classes"]:
        reason = (
            f"The session has the positive class {current['positive_class']!r}, so it keeps its two classes."
        )
        raise ValidationError({"classes": [f"{reason} Make a new one on these bags with pool_from."]})
    if settings["model"] != current["model"]:
        settings["model_options"] = changes.get("model_options", {})
    return _resolved(settings)


class Counts(Schema):
    bags = fields.Integer(required=True)
    instances = fields.Integer(required=True)
    labeled = fields.Integer(required=True)
    review = fields.Integer(required=True)
    excluded = fields.Integer(required=True)
    classes = fields.Dict(fields.String(), fields.Integer(), required=True)

    example: ClassVar = {
        "bags": 1499,
        "instances": 47355,
        "labeled": 15,
        "review": 0,
        "excluded": 0,
        "classes": {"negative": 11, "positive": 4},
    }


class AuditCounts(Schema):
    size = fields.Integer(required=True, metadata=about("Its bags, less those excluded or deleted."))
    labeled = fields.Integer(required=True)
    waiting = fields.Integer(required=True, metadata=about("Answered, and waiting for a second opinion."))
    review = fields.Integer(required=True)


class Session(Settings):
    id = fields.String(required=True)
    created_at = Time(required=True)
    features = fields.Integer(required=True, allow_none=True, metadata=about("Fixed by the first bag."))
    counts = fields.Nested(Counts, required=True)
    audit = fields.Nested(AuditCounts, required=True, allow_none=True, metadata=about("The one under way."))
    model_version = fields.Integer(required=True)
    training = fields.Boolean(required=True, metadata=about("The model is catching up with a write."))
    training_error = fields.String(required=True, allow_none=True, metadata=about("Why training failed."))

    example: ClassVar = DEFAULT_SETTINGS | {
        "id": "apples",
        "positive_class": "positive",
        "created_at": EXAMPLE_TIME,
        "features": 30,
        "counts": Counts.example,
        "audit": None,
        "model_version": 17,
        "training": False,
        "training_error": None,
    }


class SessionPage(Page):
    sessions = rows_field(Session)

    example: ClassVar = {"sessions": [Session.example], "next_cursor": None}


class RestoreArgs(Schema):
    id = session_id_field(metadata=about("The session's id here; by default the one it had."))
