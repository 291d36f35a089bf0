"""A table with one row for each instance, or for each document."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nextbag_ingest.contents import Contents, Entry, Loaded, feature_type
from nextbag_ingest.errors import ReadError
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers.tables import cells, names
from nextbag_ingest.readers.tables.grouping import Block, Grouping
from nextbag_ingest.readers.tables.layout import Layout, find_layout
from nextbag_ingest.readers.tables.opening import Batch, Table, open_table
from nextbag_ingest.readers.tables.watching import Doubts, Metadata
from nextbag_ingest.text import cell_text

TOTALS = frozenset({"total", "totals", "grand total", "subtotal", "sum", "mean", "average"})
_TEXT = "\0text"


def read_table(data: Any, options: ReadOptions) -> Contents:
    return table_contents(open_table(data, names.header_keys(options), options.sheet), options)


def table_contents(table: Table, options: ReadOptions) -> Contents:
    layout = find_layout(names.Columns(table), options)
    numeric = layout.features or [at for pair in layout.places.values() for at in pair]
    decimal_comma = cells.uses_decimal_comma([table.sample[at] for at in numeric])
    widths = {at: cells.vector_width(table.sample[at]) for at in layout.vectors}
    grouping = Grouping(table.name)
    metadata, doubts = Metadata(layout, decimal_comma), Doubts(layout, decimal_comma)
    for batch in table.batches(set(layout.features), decimal_comma):
        bags = grouping.add(_block(layout, batch, widths, decimal_comma))
        metadata.add(batch, bags)
        doubts.add(batch, bags)
    entries = grouping.entries()
    if layout.text is None:
        _check_bags(layout, entries, options, last_row=batch.rows[-1])
    elif layout.bag is not None and options.bag_column is None:
        _check_documents(layout.columns, layout.bag, entries)
    doubts.settle(grouping.sizes)
    if metadata.names:
        for bag, entry in enumerate(entries):
            entry.meta = metadata.bag_meta(bag)

    def load(numbers: Sequence[int]) -> Iterator[Loaded]:
        for instances, columns in grouping.bags(numbers, metadata.of_instances):
            yield Loaded(instances, metadata.instance_meta(columns))

    def texts(numbers: Sequence[int]) -> Iterator[str]:
        for _, columns in grouping.bags(numbers, [_TEXT]):
            yield "\n\n".join(map(cell_text, columns[_TEXT]))

    notes = layout.notes()
    if layout.label is None and layout.meta and options.labels is None:
        notes["label column"] = "none found; --label-column names one"
    if layout.text is None:
        keys = [layout.columns.keys[at] for at in layout.features]
        named = not (table.headerless or layout.vectors) and len(set(keys)) == len(keys)
        return Contents(
            table.format,
            entries,
            grouping.features,
            load,
            notes,
            feature_names=keys if named else None,
        )
    from nextbag_ingest.readers.documents import document_contents

    contents = document_contents(f"{table.format} of documents", entries, texts, options)
    contents.notes |= notes
    return contents


def _block(layout: Layout, batch: Batch, widths: dict[int, int], decimal_comma: bool) -> Block:
    columns = batch.columns
    parts = [_matrix(columns[at], width) for at, width in widths.items()]
    if layout.features:
        parts.append(_stack([cells.numbers(columns[at], decimal_comma) for at in layout.features]))
    meta = {layout.columns.name(at): columns[at] for at in layout.meta}
    if layout.text is not None:
        parts, meta = [np.zeros((len(batch.rows), 1))], {_TEXT: columns[layout.text]}
    sources = [at for at, width in widths.items() for _ in range(width)] + layout.features

    def explain(row: int, feature: int) -> str:
        at = sources[feature]
        name, value = layout.columns.name(at), cell_text(columns[at][row].as_py()).strip()
        if not value:
            return f"{name} is missing"
        if at not in widths:
            mark = "comma" if decimal_comma else "point"
            advice = (
                f" (write it with a decimal {mark} and no thousands separator)"
                if "," in value or "." in value
                else ""
            )
            if np.isnan(cells.numbers(columns[at], decimal_comma)).all():
                advice += " (if the column is no feature, use --meta-column)"
            return f"{name} is {value[:40]!r}, which is not a plain, finite number{advice}"
        if (length := cells.vectors(columns[at].slice(row, 1))[1][0]) != widths[at]:
            return f"{name} has {length} values, where other rows have {widths[at]}"
        return f"value {feature - sources.index(at) + 1} of {name} is missing or is not a finite number"

    return Block(
        rows=batch.rows,
        bag=_row_ids(layout.columns.table, batch) if layout.bag is None else columns[layout.bag],
        instances=parts[0] if len(parts) == 1 else np.hstack(parts),
        label=None if layout.label is None else columns[layout.label],
        group=None if layout.group is None else columns[layout.group],
        meta=meta,
        explain=explain,
    )


def _row_ids(table: Table, batch: Batch) -> pa.Array:
    """Documents that have no ids are named so that those of a second table do not clash with them."""
    name = PurePath(table.name).name
    return pa.array([f"{name}:{row}" for row in batch.rows.tolist()])


def _stack(columns: list[NDArray[Any]]) -> NDArray[Any]:
    with np.errstate(over="ignore"):
        return np.array(columns, feature_type(np.result_type(*{column.dtype for column in columns}))).T


def _matrix(column: pa.Array, width: int) -> NDArray[Any]:
    """A row of another length becomes NaN, to be reported with the other faults."""
    values, lengths = cells.vectors(column)
    if (lengths == width).all():
        return values.reshape(-1, width)
    matrix = np.full((len(lengths), width), np.nan)
    matrix[lengths == width] = values[np.repeat(lengths == width, lengths)].reshape(-1, width)
    return matrix


def _check_bags(layout: Layout, entries: list[Entry], options: ReadOptions, last_row: int) -> None:
    columns, last = layout.columns, entries[-1]
    if last.bag_id.casefold().rstrip(":") in TOTALS and last.size == 1 and last.label is None:
        raise ReadError(
            f"{columns.table.name}, row {last_row}: {last.bag_id!r} looks like a row of totals. "
            "Delete it or, if it is a bag, move it up."
        )
    assert layout.bag is not None
    guessed = options.bag_column is None and columns.keys[layout.bag] not in names.BAG[0]
    clips = "window" in layout.places  # A recording may be one window long.
    if guessed and not clips and len(entries) > 2 and all(entry.size == 1 for entry in entries):
        raise ReadError(
            f"{columns.table.name}: {columns.name(layout.bag)} differs in every row, so it may name rows "
            "rather than bags. Name the column of bag ids with --bag-column, "
            "or that of documents with --text-column."
        )


def _check_documents(columns: names.Columns, bag: int, entries: list[Entry]) -> None:
    shared = next((entry.bag_id for entry in entries if entry.size != 1), None)
    if shared is not None and columns.keys[bag] not in names.DOCUMENT:
        name = columns.name(bag)
        raise ReadError(
            f"{columns.table.name}: several rows share the {name} {shared!r}. If they are one document, "
            f"pass --bag-column {name!r}; if not, --meta-column {name!r}."
        )
