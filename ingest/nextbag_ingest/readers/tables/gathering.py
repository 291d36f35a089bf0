"""One pass over a table whose columns have their roles."""

from collections.abc import Callable
from pathlib import PurePath

import numpy as np
import pyarrow as pa

from nextbag_ingest.readers.tables.metadata import Metadata
from nextbag_ingest.readers.tables.roles import BAG, FEATURE, GROUP, LABEL, META, TEXT, VECTOR, Column, Roles
from nextbag_ingest.rows import cells
from nextbag_ingest.rows.grouping import Block, Grouping, Numbers
from nextbag_ingest.rows.table import Batch
from nextbag_ingest.text import cell_text

Watch = Callable[[Batch, Numbers], None]
"""Takes a batch, and the number of each of its rows' bags."""


class Gathered:
    def __init__(self, roles: Roles, places: dict[str, list[Column]], watch: Watch | None = None) -> None:
        self._roles, table = roles, roles.table
        numeric = roles[FEATURE] or [column for pair in places.values() for column in pair]
        self._decimal_comma = cells.uses_decimal_comma([column.sample for column in numeric])
        self._widths = {column: cells.vector_width(column.sample) for column in roles[VECTOR]}
        self.grouping, self.metadata = Grouping(table.name), Metadata(roles, places, self._decimal_comma)
        for batch in table.batches({column.at for column in roles[FEATURE] + roles[VECTOR]}):
            for at in reversed(range(len(table.names), len(batch.columns))):
                for row in batch.rows[np.flatnonzero(batch.columns[at].to_pylist())]:
                    fault = f"row {row}: {at + 1} cells, but the header has {len(table.names)}. "
                    raise roles.question(fault, "Name every column, and quote values with a separator")
            bags = self.grouping.add(self._block(batch))
            self.metadata.of_bags.add(batch, bags)
            if watch:
                watch(batch, bags)
        self.last_row, self.entries = batch.rows[-1], self.grouping.entries()
        for entry, meta in zip(self.entries, self.metadata.of_each_bag(len(self.entries)), strict=True):
            entry.meta = meta

    def _block(self, batch: Batch) -> Block:
        roles, values = self._roles, batch.columns
        parts = [cells.vector_matrix(values[column.at], width) for column, width in self._widths.items()]
        if roles[FEATURE]:
            parts.append(cells.matrix([values[column.at] for column in roles[FEATURE]], self._decimal_comma))
        bag, label, group = (values[roles[r][0].at] if roles[r] else None for r in (BAG, LABEL, GROUP))
        if bag is None:  # With the file's name, so that the rows of a second table do not clash with these.
            bag = pa.array([f"{PurePath(roles.table.name).name}:{row}" for row in batch.rows.tolist()])
        instances = parts[0] if len(parts) == 1 else np.hstack(parts or [np.zeros((len(bag), 1))])
        kept = {column: values[column.at] for column in roles[TEXT] or roles[META]}
        return Block(batch.rows, bag, instances, label, group, kept, lambda *at: self._fault(values, *at))

    def _fault(self, values: list[pa.Array], row: int, feature: int) -> str:
        sources = [c for c, width in self._widths.items() for _ in range(width)] + self._roles[FEATURE]
        column = sources[feature]
        if not (text := cell_text(values[column.at][row].as_py()).strip()):
            return f"{column} is missing"
        if column not in self._widths:
            mark = "comma" if self._decimal_comma else "point"
            advice = f" (use a decimal {mark} and no thousands separator)" if {*text} & {*",."} else ""
            return f"{column} is {text[:40]!r}, which is not a plain, finite number{advice}"
        if "..." in text:
            return f"{column} was saved shortened, with ... for most values (save it as Parquet instead)"
        if (length := cells.vectors(values[column.at].slice(row, 1))[1][0]) != self._widths[column]:
            return f"{column} has {length} values, where other rows have {self._widths[column]}"
        return f"value {feature - sources.index(column) + 1} of {column} is missing or is not a finite number"
