"""A table of labels, groups and metadata for bags that are read from elsewhere."""

from dataclasses import replace
from typing import Any

from nextbag_ingest.contents import Contents
from nextbag_ingest.errors import Option, ReadError
from nextbag_ingest.matching import NoMatch, match, match_prefixes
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
    for_labels = ReadOptions(meta_columns=meta, labels_by_prefix=options.labels_by_prefix, **shared)
    return replace(options, meta_columns=kept, **moved), for_labels


def apply_labels(table: Table, contents: Contents, options: ReadOptions) -> None:
    roles = _roles(table, options)
    known = Gathered(roles, places={}).entries
    matches = _matches(contents, [row.bag_id for row in known], table, options)
    for number, at in matches.items():
        entry, row = contents.entries[number], known[at]
        if entry.label and row.label and entry.label.casefold() != row.label.casefold():
            raise ReadError(
                f"Bag {entry.bag_id!r} is labeled {entry.label!r}, but {row.label!r} in {table.name}"
            )
        entry.label = row.label or entry.label
        entry.group = row.group or entry.group or (row.bag_id if options.labels_by_prefix else None)
        entry.meta = {**entry.meta, **row.meta}

    contents.roles = contents.roles or roles.by_column()
    shown = "; ".join(f"{role}: {columns}" for role, columns in roles.shown().items())
    contents.notes["label table"] = f"{table.name} covers {len(matches):,} bags ({shown})"
    if unused := sorted(set(range(len(known))) - set(matches.values())):
        contents.notes["rows with no bag"] = listing(known[at].bag_id for at in unused)


def _matches(contents: Contents, names: list[str], table: Table, options: ReadOptions) -> dict[int, int]:
    bag_ids = [entry.bag_id for entry in contents.entries]
    if options.labels_by_prefix and (matches := match_prefixes(bag_ids, names)):
        return matches
    try:
        return match(bag_ids, names, table.name)
    except NoMatch as error:
        if not match_prefixes(bag_ids, names):
            raise
        advice = " To give each row to the bags whose ids start with its own, use "
        raise ReadError(*error.parts, advice, Option("labels_by_prefix"), ".") from None


def _roles(table: Table, options: ReadOptions) -> Roles:
    roles = Roles(table, replace(options, text_column=(), feature_columns=()))
    if options.labels_by_prefix and not roles[BAG]:  # A table of patients.
        roles[BAG], roles[GROUP] = roles[GROUP], []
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
