"""A table of labels, groups and metadata for bags that are read from elsewhere."""

from dataclasses import replace
from typing import Any

from nextbag_ingest.contents import Contents
from nextbag_ingest.errors import ReadError
from nextbag_ingest.matching import match
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers.tables.gathering import Gathered
from nextbag_ingest.readers.tables.names import SPLIT
from nextbag_ingest.readers.tables.roles import BAG, GROUP, LABEL, META, Roles
from nextbag_ingest.rows.table import Table
from nextbag_ingest.text import column_key, listing


def share_options(table: Table, options: ReadOptions) -> tuple[ReadOptions, ReadOptions]:
    """The options for a table of instances and for its table of labels: each gets the columns it has."""
    keys = set(map(column_key, table.names))
    named = {name: getattr(options, name) for name in ("bag_column", "label_column", "group_column")}
    shared = {name: column for name, column in named.items() if column and column_key(column) in keys}
    meta = [name for name in options.meta_columns if column_key(name) in keys]
    moved: dict[str, Any] = dict.fromkeys(shared.keys() - {"bag_column"})
    kept = [name for name in options.meta_columns if name not in meta]
    return replace(options, meta_columns=kept, **moved), ReadOptions(meta_columns=meta, **shared)


def apply_labels(table: Table, contents: Contents, options: ReadOptions) -> None:
    roles = _roles(table, options)
    known = Gathered(roles, places={}).entries
    matches = match([entry.bag_id for entry in contents.entries], [row.bag_id for row in known], table.name)
    for number, at in matches.items():
        entry, row = contents.entries[number], known[at]
        if entry.label and row.label and entry.label.casefold() != row.label.casefold():
            raise ReadError(
                f"Bag {entry.bag_id!r} is labeled {entry.label!r}, but {row.label!r} in {table.name}"
            )
        entry.label, entry.group = row.label or entry.label, row.group or entry.group
        entry.meta = {**entry.meta, **row.meta}

    shown = "; ".join(f"{role}: {columns}" for role, columns in roles.shown().items())
    contents.notes["label table"] = f"{table.name} covers {len(matches):,} bags ({shown})"
    if unused := sorted(set(range(len(known))) - set(matches.values())):
        contents.notes["rows with no bag"] = listing(known[at].bag_id for at in unused)


def _roles(table: Table, options: ReadOptions) -> Roles:
    roles = Roles(table, replace(options, text_column=(), feature_columns=()))
    if not roles[BAG]:
        if not (table.headerless and [column.at for column in roles.free] == [0, 1]):
            raise roles.ask_for(BAG, "the bag ids")
        roles.give(BAG, roles.columns[:1])
    rest = list(roles.free)
    if not roles[LABEL] and (rest or not roles[GROUP]):
        if roles[GROUP] or len(rest) != 1 or rest[0].key in SPLIT:
            raise roles.ask_for(LABEL, "the labels")
        roles.give(LABEL, rest)
    roles.give(META, (column for column in roles.free if column.header))
    return roles
