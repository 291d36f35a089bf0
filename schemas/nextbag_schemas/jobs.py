"""The work that workers are doing for a session's callers."""

from typing import ClassVar

from marshmallow import fields
from marshmallow.validate import OneOf

from nextbag_schemas.base import EXAMPLE_TIME, Schema, Time, about, rows_field


class Job(Schema):
    id = fields.String(required=True)
    name = fields.String(required=True, metadata=about("What was asked for, such as `export` or `progress`."))
    status = fields.String(required=True, validate=OneOf(["queued", "running"]))
    done = fields.Integer(required=True)
    total = fields.Integer(required=True, allow_none=True, metadata=about("Null until it is known."))
    created_at = Time(required=True)


class Jobs(Schema):
    jobs = rows_field(Job)

    example: ClassVar = {
        "jobs": [
            {
                "id": "5f0c2a9be1d4",
                "name": "export",
                "status": "running",
                "done": 42_000,
                "total": 100_000,
                "created_at": EXAMPLE_TIME,
            }
        ]
    }
