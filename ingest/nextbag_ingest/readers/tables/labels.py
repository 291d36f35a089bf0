"""A table of labels, groups and metadata for bags that are read from elsewhere."""

from dataclasses import replace
from typing import Any

import numpy as np

from nextbag_ingest.contents import Contents
from nextbag_ingest.errors import ReadError
from nextbag_ingest.matching import match
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers.tables.grouping import Block, Grouping
from nextbag_ingest.readers.tables.layout import Layout, named_roles
from nextbag_ingest.readers.tables.names import SPLIT, Columns
from nextbag_ingest.readers.tables.opening import Table
from nextbag_ingest.readers.tables.watching import Metadata
from nextbag_ingest.text import listing


def share_options(table: Table, options: ReadOptions) -> tuple[ReadOptions, ReadOptions]:
    """The options for a table of instances and for its table of labels: each gets the columns it has."""
    has = Columns(table).has
    moved = {
        name: getattr(options, name)
        for name in ("label_column", "group_column")
        if has(getattr(options, name))
    }
    bag_column = options.bag_column if has(options.bag_column) else None
    meta = [name for name in options.meta_columns if has(name)]
    kept = [name for name in options.meta_columns if name not in meta]
    cleared: dict[str, Any] = dict.fromkeys(moved)
    return replace(options, meta_columns=kept, **cleared), ReadOptions(
        bag_column=bag_column, meta_columns=meta, **moved
    )


def apply_labels(table: Table, contents: Contents, options: ReadOptions) -> None:
    layout = _layout(Columns(table), options)
    assert layout.bag is not None
    grouping, metadata = Grouping(table.name), Metadata(layout, decimal_comma=False)
    for batch in table.batches((), False):
        label, group = (None if at is None else batch.columns[at] for at in (layout.label, layout.group))
        no_features = np.zeros((len(batch.rows), 1))
        metadata.add(
            batch, grouping.add(Block(batch.rows, batch.columns[layout.bag], no_features, label, group))
        )
    known = grouping.entries()
    matches = match([entry.bag_id for entry in contents.entries], [row.bag_id for row in known], table.name)
    for number, at in matches.items():
        entry, row = contents.entries[number], known[at]
        if entry.label and row.label and entry.label.casefold() != row.label.casefold():
            raise ReadError(
                f"Bag {entry.bag_id!r} is labeled {entry.label!r}, but {row.label!r} in {table.name}"
            )
        entry.label, entry.group = row.label or entry.label, row.group or entry.group
        entry.meta = {**entry.meta, **metadata.bag_meta(at)}

    roles = "; ".join(f"{role}: {columns}" for role, columns in layout.notes().items())
    contents.notes["label table"] = f"{table.name} covers {len(matches):,} bags ({roles})"
    if unused := sorted(set(range(len(known))) - set(matches.values())):
        contents.notes["rows with no bag"] = listing(known[at].bag_id for at in unused)


def _layout(columns: Columns, options: ReadOptions) -> Layout:
    table = columns.table
    layout = named_roles(columns, options)
    if layout.bag is None and table.headerless and list(columns.free) == [0, 1]:
        layout.bag = columns.take([0])[0]
    rest = list(columns.free)
    if (
        layout.label is None
        and layout.group is None
        and len(rest) == 1
        and columns.keys[rest[0]] not in SPLIT
    ):
        layout.label = columns.take(rest)[0]
    no_label = layout.label is None and (layout.group is None or bool(columns.free))
    for missing, what, option in (
        (layout.bag is None, "bag ids", "--bag-column"),
        (no_label, "labels", "--label-column"),
    ):
        if missing:
            raise ReadError(
                f"{table.name}: no column is known to hold the {what}. Name it with {option}. "
                f"The columns are {listing(table.names, 12)}."
            )
    layout.meta += [at for at in columns.free if table.names[at]]
    return layout
