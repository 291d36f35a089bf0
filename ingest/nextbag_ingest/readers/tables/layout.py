"""Which column of a table is what."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from nextbag_ingest.classes import CODES, NAMES, label_text
from nextbag_ingest.errors import ReadError
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers.tables import cells, names
from nextbag_ingest.readers.tables.names import Columns
from nextbag_ingest.text import listing

_POSITION = re.compile(r"(|[a-z]|col|column|var|field)_?\d+")


@dataclass(slots=True)
class Layout:
    columns: Columns
    bag: int | None
    label: int | None
    group: int | None
    text: int | None
    meta: list[int]
    features: list[int]
    vectors: list[int] = field(default_factory=list)
    places: dict[str, list[int]] = field(default_factory=dict)
    doubtful: list[int] = field(default_factory=list)
    """Features that may yet turn out to be an id or a label."""
    flags: list[int] = field(default_factory=list)
    """Those of them with two values, in a table of mostly fractions: they may label the instances."""
    apart: list[int] = field(default_factory=list)
    """Fractions beside numbered features. One that is constant within each bag may be an outcome."""
    blank: list[int] = field(default_factory=list)
    """Columns that may yet turn out to be features with missing values."""

    def notes(self) -> dict[str, str]:
        roles: dict[str, Sequence[int | None]] = {
            "bag column": [self.bag],
            "label column": [self.label],
            "group column": [self.group],
            "text column": [self.text],
            "vector column": self.vectors,
            "feature columns": self.features,
            "metadata columns": self.meta,
        }
        found = {role: [at for at in columns if at is not None] for role, columns in roles.items()}
        return {role: self.columns.listing(columns) for role, columns in found.items() if columns}


def named_roles(columns: Columns, options: ReadOptions) -> Layout:
    """The roles that options give, and then those that usual names do."""
    layout = Layout(
        columns,
        bag=columns.named(options.bag_column, "--bag-column"),
        label=columns.named(options.label_column, "--label-column"),
        group=columns.named(options.group_column, "--group-column"),
        text=columns.named(options.text_column, "--text-column"),
        meta=columns.matching(options.meta_columns, "--meta-column"),
        features=[],
    )
    # A pattern means the columns that are left once the ids and labels are known.
    exact = [name for name in options.feature_columns if "*" not in name]
    layout.features = columns.matching(exact, "--feature-column")
    if layout.bag is None:
        layout.bag = columns.usual(names.BAG, "--bag-column")
    if layout.label is None:
        layout.label = columns.usual(names.LABEL, "--label-column")
    if layout.group is None:
        layout.group = columns.usual(names.GROUP, "--group-column")
    return layout


def find_layout(columns: Columns, options: ReadOptions) -> Layout:
    table = columns.table
    layout = named_roles(columns, options)
    if table.headerless and layout.bag is None and layout.text is None:
        layout.label, layout.bag = _leading_label_and_bag(columns, layout.label)
    # A bare * settles every doubt, but makes no feature of an id, a place or a note.
    accept_all = "*" in options.feature_columns
    layout.features += columns.matching([p for p in options.feature_columns if p != "*"], "--feature-column")
    layout.vectors = [at for at in layout.features if _holds_vectors(columns, at)]
    layout.features = [at for at in layout.features if at not in layout.vectors]
    if layout.text is None and not layout.vectors:
        layout.vectors = _vector_column(layout)
    if layout.text is None and not layout.vectors:
        _find_features(layout, accept_all)
    rest = [at for at in columns.free if table.names[at] or any(table.sample[at].to_pylist())]
    layout.meta = sorted(layout.meta + rest)
    layout.features.sort()
    layout.places = _places(columns, layout.meta)

    if layout.bag is None and layout.text is None:
        raise ReadError(
            f"{table.name}: no column is known to hold the bag ids. Name it with --bag-column. "
            f"The columns are {listing(table.names, 12)}."
        )
    if not (layout.features or layout.vectors or layout.text is not None):
        raise ReadError(
            f"{table.name} has no column of numbers. If it holds documents, name their column with "
            f"--text-column. The columns are {listing(table.names, 12)}."
        )
    for role in (layout.features, layout.meta):
        repeated = [name for name, count in Counter(map(columns.name, role)).items() if count > 1]
        if repeated:
            raise ReadError(f"{table.name} has more than one column named {repeated[0]!r}. Rename one.")
    return layout


def not_a_feature(columns: Columns, at: int, reason: str) -> ReadError:
    name = columns.table.names[at]
    return ReadError(
        f"{columns.table.name}: column {name!r} {reason}, so it may be an id or a label. Say what it is: "
        f"--label-column, --group-column, --meta-column or --feature-column, followed by {name!r}."
    )


def _find_features(layout: Layout, accept_all: bool) -> None:
    columns = layout.columns
    sample = columns.table.sample
    series, others = _measures(layout)
    if not (series or layout.features or accept_all):
        layout.text = columns.usual(names.TEXT, "--text-column")
        if layout.text is not None:
            return
    if not accept_all:
        layout.doubtful = [at for at in others if _is_whole(sample[at])]
        if len(series) > len(others):
            if layout.doubtful:
                reason = "holds whole numbers, apart from the numbered features"
                raise not_a_feature(columns, layout.doubtful[0], reason)
            layout.apart = others
        if 2 * len(layout.doubtful) < len(others):
            layout.flags = [at for at in layout.doubtful if len(sample[at].unique()) <= 2]
    layout.features += columns.take([*series, *others])
    layout.blank = [
        at for at in columns.free if cells.is_blank(sample[at]) and not columns.is_id_or_label(at, whole=True)
    ]


def _measures(layout: Layout) -> tuple[set[int], list[int]]:
    """The free columns that could be features: the numbered ones, and the other numbers."""
    columns = layout.columns
    sample = columns.table.sample
    numeric = {at for at in columns.free if cells.is_numeric(sample[at]) or _is_true_or_false(sample[at])}
    series = _series(layout, numeric)
    others = [at for at in sorted(numeric - series) if not columns.is_id_or_label(at, _is_whole(sample[at]))]
    placed = {at for pair in _places(columns, others).values() for at in pair}
    # In a table of nothing but x, y and z, those are the features.
    if series or layout.features or any(columns.keys[at] != "z" for at in others if at not in placed):
        others = [at for at in others if at not in placed]
    return series, others


def _series(layout: Layout, numeric: set[int]) -> set[int]:
    """Numbered columns such as f0, f1, f2. One that holds no number is a feature with faults."""
    columns, given = layout.columns, layout.features
    # Where the bag ids are in column 2 or V2, any other such column may be the label.
    if columns.table.headerless or (layout.bag is not None and _POSITION.fullmatch(columns.keys[layout.bag])):
        return set()
    stems = {}
    for at in [*columns.free, *given]:
        numbered = re.fullmatch(r"(.*?)\d+", columns.keys[at])
        if numbered and not (numbered[1] and names.NO_FEATURE.search(numbered[1])):
            stems[at] = numbered[1]
    sizes = Counter(stems.values())
    live = {stems[at] for at in [*numeric, *given] if at in stems}
    lone = ("f", "feat", "feature")
    return {
        at
        for at, stem in stems.items()
        if at in columns.free and stem in live and (sizes[stem] > 1 or stem.rstrip("_") in lone)
    }


def _is_whole(column: pa.Array) -> bool:
    return cells.is_whole(cells.numbers(column, cells.uses_decimal_comma([column])))


def _is_true_or_false(column: pa.Array) -> bool:
    return cells.is_text(column) and {str(v).lower() for v in column.to_pylist()} <= {"true", "false"}


def _holds_vectors(columns: Columns, at: int) -> bool:
    column = columns.table.sample[at]
    if columns.keys[at] in names.VECTOR and cells.is_text(column):
        return any(re.match(r"[\[(]|[-+\d.eE]+[, ]+[-+\d.]", value or "") for value in column.to_pylist())
    # Most cells are one short number, and a table may have thousands of columns.
    short = cells.is_text(column) and len(column[0].as_py() or "") < 5
    return not short and cells.is_vector(column)


def _vector_column(layout: Layout) -> list[int]:
    columns = layout.columns
    sample = columns.table.sample
    found = [at for at in columns.free if columns.keys[at] not in names.DRAWN and _holds_vectors(columns, at)]
    usual = [
        at for at in columns.free if columns.keys[at] in names.VECTOR and not cells.is_numeric(sample[at])
    ]
    if any(at in found for at in usual):
        found = [at for at in usual if at in found]
    elif usual:
        raise ReadError(
            f"{columns.table.name}: {columns.name(usual[0])} must hold one list of numbers in each row, and "
            "a row for each instance. If it holds no features, use --meta-column."
        )
    elif found:
        # A `centroid` beside many measures is no vector of features, unlike a `clip` beside two scores.
        series, others = _measures(layout)
        measures = len(series) + sum(not _is_whole(sample[at]) for at in others)
        found = [at for at in found if cells.vector_width(sample[at]) > measures]
    if len(found) > 1:
        raise ReadError(
            f"{columns.table.name} has vectors in {columns.listing(found)}. Choose with --feature-column."
        )
    return columns.take(found)


def _places(columns: Columns, among: list[int]) -> dict[str, list[int]]:
    at_key = {columns.keys[at]: at for at in among if cells.is_numeric(columns.table.sample[at])}
    return {
        place: [at_key[key] for key in pair]
        for place, pairs in names.PLACES.items()
        for pair in pairs
        if at_key.keys() >= set(pair)
    }


def _leading_label_and_bag(columns: Columns, label: int | None) -> tuple[int, int]:
    """The benchmark sets come without a header: a two-valued label and a bag id, then the features."""

    def fits(label: int, bag: int) -> bool:
        labels, bags = (np.array(columns.table.sample[at].to_pylist()) for at in (label, bag))
        spellings = {(label_text(text) or "").casefold() for text in labels} - {""}
        return (
            any(spellings <= set(pair) for pair in (*CODES, *NAMES))
            and len(set(zip(bags, labels, strict=True))) == len(set(bags)) < len(bags)
            and cells.is_whole(cells.numbers(columns.table.sample[bag]))
        )

    orders = [(0, 1), (1, 0)] if len(columns.keys) > 2 else []
    fitting = [order for order in orders if label in (None, order[0]) and fits(*order)]
    if len(fitting) != 1:
        raise ReadError(
            f"{columns.table.name} has no header. Add one, or give the columns by number, "
            "such as --bag-column 1 --label-column 2."
        )
    columns.take([at for at in (0, 1) if at in columns.free])
    return fitting[0]
