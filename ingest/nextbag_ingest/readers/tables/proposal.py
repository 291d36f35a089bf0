"""What a table's bags are made of: a column of vectors, documents, or else its columns of numbers."""

import re
from collections import Counter
from typing import NamedTuple

import pyarrow as pa

from nextbag_ingest.classes import CODES, NAMES, label_text
from nextbag_ingest.errors import Option, ReadError
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers.tables import names
from nextbag_ingest.readers.tables.roles import OPTIONS, Role, Roles
from nextbag_ingest.rows import cells
from nextbag_ingest.text import column_key, listing

_POSITION = re.compile(r"(|[a-z]|col|column|var|field)_?\d+")


class Measures(NamedTuple):
    """The free columns that could be features."""

    numbered: list[int]
    """Such as f0, f1, f2. One that holds no number is a feature with faults."""
    others: list[int]
    blank: list[int]
    """Metadata so far, since their first rows are empty."""


def propose(roles: Roles, options: ReadOptions) -> Measures:
    """Gives every other column its role. Returns the features that no option has vouched for."""
    table, guessed = roles.table, Measures([], [], [])
    if table.headerless and not (roles[Role.BAG] or roles[Role.TEXT]):
        _give_leading_label_and_bag(roles)
    # A bare * settles every doubt, but makes no feature of an id, a place or a note.
    accept_all = "*" in options.feature_columns
    roles.give_matching(Role.FEATURE, [name for name in options.feature_columns if name != "*"])
    roles[Role.VECTOR] = [at for at in roles[Role.FEATURE] if _holds_vectors(roles, at)]
    roles[Role.FEATURE] = [at for at in roles[Role.FEATURE] if at not in roles[Role.VECTOR]]
    if not (roles[Role.TEXT] or roles[Role.VECTOR]):
        measures = _measures(roles)
        roles.give(Role.VECTOR, _vector_column(roles, measures))
        if not (roles[Role.VECTOR] or roles[Role.FEATURE] or measures.numbered or accept_all):
            roles.give(Role.TEXT, _text_columns(roles, measures, options))
        if not (roles[Role.VECTOR] or roles[Role.TEXT]):
            roles.give(Role.FEATURE, measures.numbered + measures.others)
            guessed = Measures([], [], measures.blank) if accept_all else measures
    if roles[Role.TEXT]:
        roles.give(Role.META, roles[Role.FEATURE] + roles[Role.VECTOR])
        roles[Role.FEATURE], roles[Role.VECTOR] = [], []
        roles[Role.TEXT].sort(key=lambda at: not is_title(roles, at))
        roles.give(Role.BAG, [] if roles[Role.BAG] else _unless_meta(roles, Role.BAG, names.RECORD, options))
        roles.give(Role.LABEL, [] if roles[Role.LABEL] else roles.usual(Role.LABEL, names.INCLUDED))
    elif not roles[Role.BAG]:
        raise roles.ask_for(Role.BAG, "the bag ids")
    elif not (roles[Role.FEATURE] or roles[Role.VECTOR]):
        raise roles.ask_for(Role.TEXT, "numbers or documents")
    roles.give(Role.META, (at for at in roles.free if table.names[at] or any(table.sample[at].to_pylist())))
    roles[Role.FEATURE].sort()
    roles[Role.META].sort()
    roles.check_names()
    return guessed


def is_title(roles: Roles, at: int) -> bool:
    return any(roles.key[at] in rank for rank in names.TITLE)


def places(roles: Roles, among: list[int]) -> dict[str, list[int]]:
    """Pairs of columns that say where an instance is."""
    at_key = {roles.key[at]: at for at in among if cells.is_numeric(roles.table.sample[at])}
    pairs = ((place, pair) for place, pairs in names.PLACES.items() for pair in pairs)
    return {place: [at_key[key] for key in pair] for place, pair in pairs if at_key.keys() >= set(pair)}


def _text_columns(roles: Roles, measures: Measures, options: ReadOptions) -> list[int]:
    title, body = _unless_meta(roles, Role.TEXT, names.TITLE, options), roles.usual(Role.TEXT, names.TEXT)
    has_measures = not all(names.CITATION.search(roles.key[at]) for at in measures.others)
    return [] if not body and has_measures and roles[Role.BAG] else title + body


def _unless_meta(roles: Roles, role: Role, ranks: names.Ranks, options: ReadOptions) -> list[int]:
    """A session's documents must all be named and made up alike."""
    return [
        at for at in roles.usual(role, ranks) if roles.key[at] not in map(column_key, options.session_meta)
    ]


def _measures(roles: Roles) -> Measures:
    sample, given = roles.table.sample, roles[Role.FEATURE]
    numeric = {at for at in roles.free if cells.is_numeric(sample[at]) or _is_true_or_false(sample[at])}
    numbered = _numbered(roles, numeric)
    others = [
        at
        for at in sorted(numeric - set(numbered))
        if roles.is_place_y(at) or not names.is_id_or_label(roles.key[at], cells.is_whole(sample[at]))
    ]
    unplaced = sorted(set(others).difference(*places(roles, others).values()))
    blank = [
        at
        for at in roles.free.keys() - numeric - set(numbered)
        if cells.is_blank(sample[at]) and not names.is_id_or_label(roles.key[at], whole=True)
    ]
    # In a table of nothing but x, y and z, those are the features.
    has_more = numbered or given or any(roles.key[at] != "z" for at in unplaced)
    return Measures(numbered, unplaced if has_more else others, blank)


def _numbered(roles: Roles, numeric: set[int]) -> list[int]:
    # Where the bag ids are in column 2 or V2, any other such column may be the label.
    if roles.table.headerless or any(_POSITION.fullmatch(roles.key[at]) for at in roles[Role.BAG]):
        return []
    found = ((at, re.fullmatch(r"(.*?)\d+", roles.key[at])) for at in [*roles.free, *roles[Role.FEATURE]])
    stems = {at: key[1] for at, key in found if key and not (key[1] and names.NO_FEATURE.search(key[1]))}
    sizes = Counter(stems.values())
    live = {stem for at, stem in stems.items() if at in numeric or at not in roles.free}
    series = {stem for stem in live if sizes[stem] > 1 or stem.rstrip("_") in ("f", "feat", "feature")}
    return [at for at in roles.free if stems.get(at) in series]


def _is_true_or_false(column: pa.Array) -> bool:
    return cells.is_text(column) and {str(v).lower() for v in column.to_pylist()} <= {"true", "false"}


def _holds_vectors(roles: Roles, at: int) -> bool:
    column = roles.table.sample[at]
    if roles.key[at] in names.VECTOR and cells.is_text(column):
        return any(re.match(r"[\[(]|[-+\d.eE]+[, ]+[-+\d.]", value or "") for value in column.to_pylist())
    # Most cells are one short number, and a table may have thousands of columns.
    return not (cells.is_text(column) and len(column[0].as_py() or "") < 5) and cells.is_vector(column)


def _vector_column(roles: Roles, measures: Measures) -> list[int]:
    name, sample = roles.table.name, roles.table.sample
    found = [at for at in roles.free if roles.key[at] not in names.DRAWN and _holds_vectors(roles, at)]
    if usual := [
        at for at in roles.free if roles.key[at] in names.VECTOR and not cells.is_numeric(sample[at])
    ]:
        if not (found := [at for at in usual if at in found]):
            raise ReadError(
                f"{name}: {roles.name(usual[0])} must hold one list of numbers in each row, and "
                "a row for each instance. If it holds no features, use ",
                OPTIONS[Role.META],
                ".",
            )
    elif (
        found
    ):  # A `centroid` beside many measures is no vector of features, unlike a `clip` beside two scores.
        fractions = len(measures.numbered) + sum(not cells.is_whole(sample[at]) for at in measures.others)
        found = [at for at in found if cells.vector_width(sample[at]) > fractions]
    if len(found) > 1:
        raise ReadError(
            f"{name} has vectors in {listing(map(roles.name, found))}. Choose with ",
            OPTIONS[Role.FEATURE],
            ".",
        )
    return found


def _give_leading_label_and_bag(roles: Roles) -> None:
    """The benchmark sets come without a header: a two-valued label and a bag id, then the features."""

    def fits(label: int, bag: int) -> bool:
        labels, bags = (roles.table.sample[at].to_pylist() for at in (label, bag))
        spellings = {(label_text(text) or "").casefold() for text in labels} - {""}
        return (
            roles[Role.LABEL] in ([], [label])
            and any(spellings <= set(pair) for pair in (*CODES, *NAMES))
            and len(set(zip(bags, labels, strict=True))) == len(set(bags)) < len(bags)
            and cells.is_whole(roles.table.sample[bag])
        )

    fitting = [order for order in ((0, 1), (1, 0)) if len(roles.key) > 2 and fits(*order)]
    if len(fitting) != 1:
        raise ReadError(
            f"{roles.table.name} has no header. Add one, or give the columns by number, such as ",
            Option("bag_column", "1"),
            " and ",
            Option("label_column", "2"),
            ".",
        )
    roles[Role.LABEL].clear()
    for role, at in zip((Role.LABEL, Role.BAG), fitting[0], strict=True):
        roles.give(role, [at])
