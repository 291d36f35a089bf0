"""Which column of a table is what."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from nextbag.errors import InputError
from nextbag.readers.classes import CODES, NAMES, label_text
from nextbag.readers.contents import listing
from nextbag.readers.options import ReadOptions
from nextbag.readers.tables import cells, names
from nextbag.readers.tables.names import Columns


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
    if table.headerless and layout.bag is None:
        layout.label, layout.bag = _leading_label_and_bag(columns, layout.label)
    layout.features += columns.matching(options.feature_columns, "--feature-column")
    layout.vectors = [at for at in layout.features if _holds_vectors(columns, at)]
    layout.features = [at for at in layout.features if at not in layout.vectors]
    if layout.text is None and not layout.vectors:
        layout.vectors = _vector_column(columns)
    if layout.text is None and not layout.vectors:
        _find_features(layout, options)
    rest = [at for at in columns.free if table.names[at] or any(table.sample[at].to_pylist())]
    layout.meta = sorted(layout.meta + rest)
    layout.features.sort()
    layout.places = _places(columns, layout.meta)

    if layout.bag is None and layout.text is None:
        raise InputError(
            f"{table.name}: no column is known to hold the bag ids. Name it with --bag-column. "
            f"The columns are {listing(table.names, 12)}."
        )
    if not (layout.features or layout.vectors or layout.text is not None):
        raise InputError(
            f"{table.name} has no column of numbers. If it holds documents, name their column with "
            f"--text-column. The columns are {listing(table.names, 12)}."
        )
    for role in (layout.features, layout.meta):
        repeated = [name for name, count in Counter(map(columns.name, role)).items() if count > 1]
        if repeated:
            raise InputError(f"{table.name} has more than one column named {repeated[0]!r}. Rename one.")
    return layout


def not_a_feature(columns: Columns, at: int, reason: str) -> InputError:
    name = columns.table.names[at]
    return InputError(
        f"{columns.table.name}: column {name!r} {reason}, so it may be an id or a label. Say what it is: "
        f"--label-column, --group-column, --meta-column or --feature-column, followed by {name!r}."
    )


def _find_features(layout: Layout, options: ReadOptions) -> None:
    columns = layout.columns
    sample = columns.table.sample
    numeric = {at for at in columns.free if cells.is_numeric(sample[at]) or _is_true_or_false(sample[at])}
    series = set() if columns.table.headerless else _series(columns, numeric, layout.features)
    if not series and not layout.features:
        layout.text = columns.usual(names.TEXT, "--text-column")
        if layout.text is not None:
            return
    others = sorted(numeric - series)
    whole = {at for at in others if cells.is_whole(cells.numbers(sample[at], _comma(sample[at])))}
    roles = {key for ranks in (names.BAG, names.LABEL, names.GROUP) for rank in ranks for key in rank}
    if "x" in columns.keys:
        roles.remove("y")
    others = [
        at
        for at in others
        if columns.keys[at] not in roles and not (at in whole and names.NO_FEATURE.search(columns.keys[at]))
    ]
    placed = {at for pair in _places(columns, others).values() for at in pair}
    # In a table of nothing but x, y and z, those are the features.
    if series or layout.features or any(columns.keys[at] != "z" for at in others if at not in placed):
        others = [at for at in others if at not in placed]
    layout.doubtful = [at for at in others if at in whole]
    if layout.doubtful and len(series) > len(others):
        raise not_a_feature(
            columns, layout.doubtful[0], "holds whole numbers, apart from the numbered features"
        )
    layout.features += columns.take([*series, *others])
    layout.blank = [
        at
        for at in columns.free
        if cells.is_blank(sample[at])
        and columns.keys[at] not in roles
        and not names.NO_FEATURE.search(columns.keys[at])
    ]


def _series(columns: Columns, numeric: set[int], given: list[int]) -> set[int]:
    """Numbered columns such as f0, f1, f2. One that holds no number is a feature with faults."""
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


def _comma(column: pa.Array) -> bool:
    return cells.uses_decimal_comma([column])


def _is_true_or_false(column: pa.Array) -> bool:
    return cells.is_text(column) and {str(v).lower() for v in column.to_pylist()} <= {"true", "false"}


def _holds_vectors(columns: Columns, at: int) -> bool:
    column = columns.table.sample[at]
    if columns.keys[at] in names.VECTOR and cells.is_text(column):
        return any(re.match(r"[\[(]|[-+\d.eE]+[, ]+[-+\d.]", value or "") for value in column.to_pylist())
    # Most cells are one short number, and a table may have thousands of columns.
    short = cells.is_text(column) and len(column[0].as_py() or "") < 5
    return not short and cells.is_vector(column)


def _vector_column(columns: Columns) -> list[int]:
    found = [at for at in columns.free if columns.keys[at] not in names.DRAWN and _holds_vectors(columns, at)]
    usual = [at for at in found if columns.keys[at] in names.VECTOR]
    if found and not usual and _series(columns, set(columns.free) - set(found), []):
        return []
    found = usual or found
    if len(found) > 1:
        raise InputError(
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
        raise InputError(
            f"{columns.table.name} has no header. Add one, or give the columns by number, "
            "such as --bag-column 1 --label-column 2."
        )
    columns.take([at for at in (0, 1) if at in columns.free])
    return fitting[0]
