"""The SDK installs without the schemas, so it repeats parts of them. These hold the two equal."""

import dataclasses
import types
import typing
from collections.abc import Mapping, Sequence
from datetime import datetime

import pytest
from marshmallow import fields
from marshmallow.validate import OneOf

from nextbag import limits, replies, settings
from nextbag_schemas import (
    answers,
    bags,
    base,
    events,
    imports,
    jobs,
    predictions,
    progress,
    queries,
    search,
    sessions,
    tokens,
)
from nextbag_schemas import limits as api_limits

# What the calls return. The replies inside these are found by following their fields.
SCHEMAS = {
    replies.Answer: answers.Answer,
    replies.BagInfo: bags.Bag,
    replies.Download: base.FromModel,
    replies.Import: imports.Import,
    replies.Events: events.Events,
    replies.Job: jobs.Job,
    replies.Lease: queries.Lease,
    replies.Prediction: predictions.Prediction,
    replies.Progress: progress.Progress,
    replies.Queries: queries.Queries,
    replies.RankedBag: predictions.DoubtedBag,
    replies.ScoredInstance: search.ScoredInstance,
    replies.Status: sessions.Session,
    replies.TiedBag: answers.TiedBag,
    replies.Token: tokens.IssuedToken,
    replies.Uploaded: bags.Uploaded,
}
TYPES = {
    fields.Boolean: (bool,),
    fields.Integer: (int,),
    fields.Float: (float,),
    fields.String: (str, typing.Literal),
    fields.DateTime: (datetime,),
    fields.Dict: (dict, Mapping),
    fields.List: (list, Sequence),
}


def compare(ours, schema, name):
    """Returns the SDK's classes that it went through."""
    hints = typing.get_type_hints(ours)
    theirs = {field.data_key or key: field for key, field in schema.fields.items()}
    assert sorted(hints) == sorted(theirs), name
    return {ours}.union(*(compare_field(hints[key], theirs[key], f"{name}.{key}") for key in hints))


def compare_field(hint, field, name):
    is_union = typing.get_origin(hint) in (types.UnionType, typing.Union)
    forms = typing.get_args(hint) if is_union else [hint]
    assert types.NoneType in forms or not field.allow_none, f"{name} may be null"
    if isinstance(field, fields.Raw):
        return set()
    [hint] = [form for form in forms if form is not types.NoneType]
    kind, inside = typing.get_origin(hint) or hint, typing.get_args(hint)

    if isinstance(field, fields.Nested):
        assert (kind is list) == bool(field.many), name
        hint = inside[0] if field.many else hint
        if dataclasses.is_dataclass(hint):
            return compare(hint, field.schema, name)
        assert typing.get_origin(hint) in TYPES[fields.Dict], name
        return set()
    assert kind in next(TYPES[each] for each in type(field).__mro__ if each in TYPES), name
    if kind is typing.Literal:
        assert [set(inside)] == [set(rule.choices) for rule in field.validators if isinstance(rule, OneOf)], (
            name
        )
    return compare_field(inside[0], field.inner, name) if isinstance(field, fields.List) else set()


def test_every_reply_has_the_fields_and_types_of_its_schema():
    compared = set().union(*(compare(reply, schema(), reply.__name__) for reply, schema in SCHEMAS.items()))
    public = [value for name, value in vars(replies).items() if not name.startswith("_")]
    assert compared == set(filter(dataclasses.is_dataclass, public))


@pytest.mark.parametrize(
    ("ours", "schema"),
    [(settings.Changes, sessions.SessionChanges()), (settings.Settings, sessions.NewSession(exclude=["id"]))],
)
def test_the_settings_are_those_of_the_schemas(ours, schema):
    assert compare(ours, schema, ours.__name__) == {ours}


def test_the_limits_are_the_apis():
    ours = {name: value for name, value in vars(limits).items() if name.isupper()}
    assert ours.items() <= vars(api_limits).items()
