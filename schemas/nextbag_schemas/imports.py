"""Imports of uploaded files."""

from typing import Any, ClassVar

from marshmallow import fields
from marshmallow.validate import Length, OneOf, Regexp

from nextbag_schemas import limits
from nextbag_schemas.base import EXAMPLE_TIME, Schema, ShortList, Time, about, name_field, rows_field
from nextbag_schemas.options import STRATEGIES

STATUSES = ("queued", "running", "waiting", "done", "failed", "cancelled")
PROBLEM_KINDS = ("error", "left_out", "without_media", "duplicate", "kept_label", "suspect_value")


def _text(**options: Any) -> fields.String:
    return fields.String(validate=Length(1, limits.BAG_ID_CHARACTERS), **options)


def _columns() -> ShortList:
    return ShortList(_text(), 0, limits.FEATURES)


class TableOptions(Schema):
    """What it takes to find a table's bags."""

    bag_column = _text()
    text_column = _columns()
    sheet = _text()
    encoding = name_field()


class ImportOptions(TableOptions):
    """Those of `nextbag import`."""

    preview = fields.Boolean(metadata=about("Store nothing: show what is understood, and wait."))
    set_classes = fields.Boolean(
        metadata=about("A session with no bags takes the classes that a new one would get for this input.")
    )
    label_column = _text()
    group_column = _text()
    meta_columns = _columns()
    feature_columns = _columns()
    pattern = _text()
    bag_per_folder = fields.Boolean()
    labels = _text(metadata=about("The name of one of the files."))
    labels_by_prefix = fields.Boolean()
    labels_from_folders = fields.Boolean()
    classes = ShortList(name_field(), 0, limits.CLASSES)
    positive = name_field()
    relabel = ShortList(
        fields.String(validate=Regexp(r"[^=]*=", error="Must be OLD=NEW, or OLD= for no label.")),
        0,
        limits.FEATURES,
    )
    multi_label = fields.Boolean()
    media = _text(metadata=about("The name of a folder among the files."))
    featurizer = name_field()
    split = fields.String(validate=OneOf(["sentences", "paragraphs"]))
    describe = ShortList(
        fields.String(validate=Length(1, limits.WORDS_CHARACTERS)),
        0,
        limits.CLASSES,
        metadata=about("WORDS for the positive class, or CLASS=WORDS."),
    )
    strategy = fields.String(validate=OneOf(STRATEGIES))

    example: ClassVar = {"text_column": ["title", "abstract"], "encoding": "cp1252"}


class ImportProblem(Schema):
    kind = fields.String(required=True, validate=OneOf(PROBLEM_KINDS))
    name = fields.String(required=True, allow_none=True, metadata=about("The file or the bag."))
    message = fields.String(required=True)
    parts = fields.List(
        fields.Raw(),
        required=True,
        metadata=about("The message as runs of text and, for each option that it names, `{option, value}`."),
    )


class Understood(Schema):
    summary = fields.List(fields.List(fields.String()), required=True, metadata=about("Names and values."))
    classes = fields.List(fields.String(), required=True)
    positive_class = fields.String(required=True, allow_none=True)
    multi_label = fields.Boolean(required=True)


class Columns(Schema):
    names = fields.List(fields.String(), required=True)
    roles = fields.Dict(
        fields.String(),
        fields.String(validate=OneOf(["bag", "label", "group", "text", "feature", "meta"])),
        required=True,
        metadata=about("Empty if an error stopped the reading."),
    )


class Preview(Schema):
    session = fields.String(
        required=True, metadata=about("An unlisted session, for `/display` and `/media`.")
    )
    bag_ids = fields.List(fields.String(), required=True)


class Import(Schema):
    id = fields.String(required=True)
    status = fields.String(required=True, validate=OneOf(STATUSES))
    created_at = Time(required=True)
    name = fields.String(required=True, metadata=about("Of the file or folder."))
    files = fields.Integer(required=True)
    options = fields.Dict(required=True)
    done = fields.Integer(required=True)
    total = fields.Integer(required=True, allow_none=True, metadata=about("Bags. Null until they are known."))
    added = fields.Integer(required=True)
    unchanged = fields.Integer(required=True)
    labeled = fields.Integer(required=True)
    problems = fields.Nested(ImportProblem, many=True, required=True, metadata=about("An error comes first."))
    problem_count = fields.Integer(required=True)
    understood = fields.Nested(Understood, required=True, allow_none=True)
    columns = fields.Nested(Columns, required=True, allow_none=True)
    tables = fields.List(fields.String(), required=True, metadata=about("Files that could be `labels`."))
    preview = fields.Nested(Preview, required=True, allow_none=True)

    example: ClassVar = {
        "id": "5f0c2a9be1d4",
        "status": "running",
        "created_at": EXAMPLE_TIME,
        "name": "papers",
        "files": 900,
        "options": {},
        "done": 240,
        "total": 900,
        "added": 239,
        "unchanged": 0,
        "labeled": 0,
        "problems": [
            {
                "kind": "left_out",
                "name": "b.pdf",
                "message": "papers/b.pdf has no text: it looks scanned.",
                "parts": ["papers/b.pdf has no text: it looks scanned."],
            }
        ],
        "problem_count": 1,
        "understood": {
            "summary": [["format", "PDF files"]],
            "classes": ["negative", "positive"],
            "positive_class": "positive",
            "multi_label": False,
        },
        "columns": None,
        "tables": [],
        "preview": None,
    }


class Imports(Schema):
    imports = rows_field(Import)

    example: ClassVar = {"imports": [Import.example]}
