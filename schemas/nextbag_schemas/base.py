"""Fields and schemas that several calls share."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, ClassVar

import marshmallow
import msgspec
import orjson
from marshmallow import ValidationError, fields
from marshmallow.validate import Length, Range

from nextbag_schemas import limits

DEFAULT_WAIT_SECONDS = 5.0
DEFAULT_PAGE_SIZE = 100
EXAMPLE_TIME = "2027-01-02T10:00:00Z"
_MOST_FIELDS = 32


class Schema(marshmallow.Schema):
    example: ClassVar[dict[str, Any]] = {}

    def load(self, data: Any, **options: Any) -> Any:
        """marshmallow words a fault for every unknown field, however many there are."""
        if isinstance(data, dict) and len(data) > _MOST_FIELDS:
            raise ValidationError(f"Has {len(data):,} fields; the known ones are {', '.join(self.fields)}.")
        return super().load(data, **options)

    def faults(self, data: Any) -> dict[str, Any]:
        try:
            self.load(data)
        except ValidationError as error:
            return dict(error.normalized_messages())
        return {}


class ShortList(fields.List[Any]):
    """A list whose length is checked before its items are."""

    def __init__(self, item: fields.Field[Any], shortest: int, longest: int, **options: Any) -> None:
        rule = Length(shortest, longest, error=f"Must hold from {shortest} to {longest:,} items.")
        super().__init__(item, validate=rule, **options)

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> list[Any]:
        if not isinstance(value, list):
            raise self.make_error("invalid")
        self._validate(value)
        return super()._deserialize(value, attr, data, **kwargs)


def about(description: str) -> dict[str, str]:
    return {"description": description}


def bag_id_field(**options: Any) -> fields.String:
    return fields.String(validate=Length(1, limits.BAG_ID_CHARACTERS), **options)


def name_field(**options: Any) -> fields.String:
    return fields.String(validate=Length(1, limits.NAME_CHARACTERS), **options)


def count_field(low: int, high: int, **options: Any) -> fields.Integer:
    """A whole number in a JSON body, where 2.5 and "2" are mistakes."""
    return fields.Integer(strict=True, validate=Range(low, high), **options)


def rows_field(row: type[Schema]) -> fields.Nested:
    return fields.Nested(row, many=True, required=True)


class Time(fields.DateTime):
    """Milliseconds since 1970 inside, RFC 3339 on the wire."""

    def _serialize(self, value: Any, attr: str | None, obj: Any, **kwargs: Any) -> str | None:
        if value is None:
            return None
        moment = datetime.fromtimestamp(value / 1000, UTC)
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Label(fields.Raw):
    """Only the session knows its classes, so `labels.Classes` checks the value."""

    def __init__(self, **options: Any) -> None:
        forms = [{"type": ["string", "number", "boolean", "null"]}, {"type": "array", "items": {}}]
        description = "A class name, or a list of them in a multi-label session."
        super().__init__(allow_none=True, metadata={"anyOf": forms, **about(description)}, **options)


def _is_deeper_than(depth: int, value: Any) -> bool:
    level: Iterable[Any] = [value]
    for _ in range(depth):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return False
    return True


def check_free_json(value: Any, max_bytes: int, entries: Iterable[Any] = ()) -> None:
    if _is_deeper_than(limits.META_DEPTH, value):
        raise ValidationError(f"Nested deeper than {limits.META_DEPTH} levels.")
    # Not measured by orjson, which reserves many times a string's size and crashes if it cannot.
    if len(msgspec.json.encode(value)) > max_bytes:
        raise ValidationError(f"Larger than {max_bytes:,} bytes as JSON.")
    if max(map(len, map(msgspec.json.encode, entries)), default=0) > limits.META_BYTES:
        raise ValidationError(f"One entry is larger than {limits.META_BYTES:,} bytes as JSON.")
    try:
        orjson.dumps(value)
    except orjson.JSONEncodeError as error:
        raise ValidationError(f"Cannot be stored: {error}.") from None


def meta_field(**options: Any) -> fields.Dict:
    return fields.Dict(validate=lambda meta: check_free_json(meta, limits.META_BYTES), **options)


class Cursor(fields.Field[int]):
    """A position inside, and opaque text on the wire."""

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> int:
        if not re.fullmatch(r"[0-9]{1,12}", value):
            raise ValidationError("Must be the `next_cursor` of an earlier reply.")
        return int(value)


class PageArgs(Schema):
    limit = fields.Integer(load_default=DEFAULT_PAGE_SIZE, validate=Range(1, limits.PAGE_SIZE))
    cursor = Cursor(
        load_default=lambda: 0,  # a plain 0 would be documented as the default
        metadata={"type": "string", "examples": ["0"], **about("The `next_cursor` of the page before.")},
    )


class Page(Schema):
    next_cursor = fields.String(required=True, allow_none=True, metadata=about("Null on the last page."))


class WaitArgs(Schema):
    wait = fields.Float(
        load_default=DEFAULT_WAIT_SECONDS,
        validate=Range(0, limits.WAIT_SECONDS),
        metadata=about("Seconds to wait for a model that includes every acknowledged write."),
    )


class FromModel(Schema):
    model_version = fields.Integer(required=True, metadata=about("Grows with every write to the session."))
    stale = fields.Boolean(required=True, metadata=about("The wait ran out, or training failed."))


class Health(Schema):
    status = fields.String(required=True)

    example: ClassVar = {"status": "ok"}


class Fault(Schema):
    field = fields.String(required=True)
    message = fields.String(required=True)
    bag_id = fields.String()


class Problem(Schema):
    title = fields.String(required=True)
    status = fields.Integer(required=True)
    detail = fields.String(required=True)
    errors = fields.Nested(Fault, many=True)

    example: ClassVar = {
        "title": "Unprocessable Entity",
        "status": 422,
        "detail": "Bag 'img/042.jpg', bags[3].instances: Instance 1 has 29 features; instance 0 has 30.",
        "errors": [
            {
                "field": "bags[3].instances",
                "bag_id": "img/042.jpg",
                "message": "Instance 1 has 29 features; instance 0 has 30.",
            }
        ],
    }
