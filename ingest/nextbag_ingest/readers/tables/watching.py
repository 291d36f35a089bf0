"""What only a whole pass can tell about a column: whether it describes bags, and whether it just counts."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from nextbag_ingest.errors import ReadError
from nextbag_ingest.readers.tables import cells, names
from nextbag_ingest.readers.tables.grouping import Numbers, PerBag, records
from nextbag_ingest.readers.tables.layout import Layout, not_a_feature
from nextbag_ingest.readers.tables.opening import Batch

MIN_COUNTED_ROWS = 4
MIN_UNIQUE_ROWS = 100
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d\d?)?")


class _Steady:
    """The columns that have so far had one value in each bag."""

    def __init__(self, columns: Iterable[int]) -> None:
        self.columns = {at: PerBag() for at in columns}

    def add(self, batch: Batch, bags: Numbers) -> None:
        self.columns = {
            at: known
            for at, known in self.columns.items()
            if not known.add(batch.rows, bags, batch.columns[at])
        }


class Doubts:
    """Refuses a feature that behaves like an id or a label under a name that does not say so."""

    def __init__(self, layout: Layout, decimal_comma: bool) -> None:
        self._layout = layout
        self._decimal_comma = decimal_comma
        self._steady = _Steady(layout.doubtful + layout.apart)
        self._counting: dict[int, bool] | None = None

    def add(self, batch: Batch, bags: Numbers) -> None:
        self._steady.add(batch, bags)
        columns = self._layout.columns
        for at in self._layout.blank:
            if cells.is_numeric(batch.columns[at]):
                raise ReadError(
                    f"{columns.table.name}: {columns.name(at)} starts out missing, but has numbers "
                    f"by row {batch.rows[-1]}. Fill it in or, if it is no feature, use --meta-column."
                )
        if self._counting is None:
            self._counting = {at: self._counts(batch.columns[at], bags) for at in self._layout.doubtful}

    def settle(self, sizes: Numbers) -> None:
        layout = self._layout
        for at, known in self._steady.columns.items():
            values = known.numbers[: len(sizes)]
            # Bags of one row prove nothing, unless there are no others and the label is still to be found.
            lone_label = sizes.max() == 1 and layout.label is None and len(set(values)) == 2 < len(sizes)
            if lone_label or len(set(values[sizes > 1])) > 1:
                raise not_a_feature(layout.columns, at, "has one number for each bag")
        for at, counts in (self._counting or {}).items():
            if counts:
                raise not_a_feature(layout.columns, at, "numbers the rows")
        if layout.flags:
            raise not_a_feature(layout.columns, layout.flags[0], "looks like a yes or no")

    def _counts(self, column: pa.Array, bags: Numbers) -> bool:
        values = cells.numbers(column, self._decimal_comma)
        if len(values) >= MIN_UNIQUE_ROWS and len(np.unique(values)) == len(values):
            return True
        order = np.lexsort((values, bags))
        steps = np.diff(values[order])[np.diff(bags[order]) == 0]
        in_bags = len(steps) >= MIN_COUNTED_ROWS - 1 and (steps == 1).all()
        return bool(in_bags or (len(values) >= MIN_COUNTED_ROWS and (np.diff(np.sort(values)) == 1).all()))


class Metadata:
    """A column with one value in each bag describes the bags; any other, their instances."""

    def __init__(self, layout: Layout, decimal_comma: bool) -> None:
        columns, table = layout.columns, layout.columns.table
        self.names = {at: columns.name(at) for at in layout.meta}
        self._places = {place: [self.names[at] for at in pair] for place, pair in layout.places.items()}
        placed = {at for pair in layout.places.values() for at in pair}
        self._steady = _Steady(
            at for at in layout.meta if at not in placed and columns.keys[at] not in names.DRAWN
        )
        self._originals: dict[int, dict[str, Any]] = {at: {} for at in self._steady.columns}
        self._numeric = (
            set()
            if table.typed
            else {self.names[at] for at in layout.meta if cells.is_numeric(table.sample[at])}
        )
        self._decimal_mark = "," if decimal_comma else "."

    def add(self, batch: Batch, bags: Numbers) -> None:
        self._steady.add(batch, bags)
        for at in self._steady.columns:
            texts, indices = cells.distinct_texts(batch.columns[at])
            firsts = batch.columns[at].take(np.unique(indices, return_index=True)[1])
            self._originals[at].update(zip(texts, cells.json_values(firsts), strict=True))

    @property
    def of_instances(self) -> list[str]:
        return [name for at, name in self.names.items() if at not in self._steady.columns]

    def bag_meta(self, bag: int) -> dict[str, Any]:
        return {
            self.names[at]: self._value(self.names[at], self._originals[at][text])
            for at, known in self._steady.columns.items()
            if (text := known.value(bag))
        }

    def instance_meta(self, columns: dict[str, list[Any]]) -> list[dict[str, Any]] | None:
        for name in self._numeric & columns.keys():
            columns[name] = [self._value(name, value) for value in columns[name]]
        for place, (first, second) in self._places.items():
            pairs = zip(columns[first], columns[second], strict=True)
            columns[place] = [
                [*pair] if all(isinstance(v, int | float) for v in pair) else None for pair in pairs
            ]
        return records(columns)

    def _value(self, name: str, value: Any) -> Any:
        """Text files have no types. `007` and sixteen-digit ids stay text."""
        if name in self._numeric and (number := _NUMBER.fullmatch(value.replace(self._decimal_mark, "."))):
            return float(number[0]) if number[2] or number[3] else int(number[0])
        return value
