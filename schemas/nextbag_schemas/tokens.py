"""Tokens, and who holds one."""

from typing import Any, ClassVar

from marshmallow import ValidationError, fields, validates_schema
from marshmallow.validate import OneOf

from nextbag_schemas.base import EXAMPLE_TIME, Page, Schema, Time, about, name_field, rows_field
from nextbag_schemas.sessions import session_id_field

ROLES = ("annotator", "admin")


class NewToken(Schema):
    role = fields.String(load_default="annotator", validate=OneOf(ROLES))
    name = name_field(required=True, metadata=about("An annotator answers under this name."))
    session = session_id_field(metadata=about("The one session that an annotator may label."))
    tied = fields.Boolean(metadata=about("It stops working when the installation's own token is changed."))

    example: ClassVar = {"role": "annotator", "name": "annotator-1", "session": "apples"}

    @validates_schema
    def _only_annotators_have_a_session(self, token: dict[str, Any], **kwargs: Any) -> None:
        if ("session" in token) != (token["role"] == "annotator"):
            raise ValidationError(
                "An annotator's token needs a session, and an admin's takes none.", "session"
            )


class Caller(Schema):
    role = fields.String(required=True, validate=OneOf(ROLES))
    name = fields.String(required=True, allow_none=True)
    session = fields.String(required=True, allow_none=True)

    example: ClassVar[dict[str, Any]] = NewToken.example


class Token(Caller):
    id = fields.String(required=True)
    created_at = Time(required=True)

    example: ClassVar[dict[str, Any]] = Caller.example | {"id": "4f1c09b2a7d3", "created_at": EXAMPLE_TIME}


class IssuedToken(Token):
    token = fields.String(required=True, metadata=about("Shown this once: only its hash is stored."))

    example: ClassVar = Token.example | {"token": "the-secret"}


class TokenPage(Page):
    tokens = rows_field(Token)

    example: ClassVar = {"tokens": [Token.example], "next_cursor": None}
