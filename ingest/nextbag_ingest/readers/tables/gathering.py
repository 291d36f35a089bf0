"""One pass over a table whose columns have their roles."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nextbag_ingest.contents import Entry
from nextbag_ingest.errors import ReadError
from nextbag_ingest.readers.tables.grouping import Block, Grouping, Numbers
from nextbag_ingest.readers.tables.metadata import Metadata
from nextbag_ingest.readers.tables.roles import Role, Roles
from nextbag_ingest.rows import cells
from nextbag_ingest.rows.table import Batch
from nextbag_ingest.text import cell_text


class Gathering:
    def __init__(self, roles: Roles, places: dict[str, list[int]]) -> None:
        self._roles, sample = roles, roles.table.sample
        numeric = roles[Role.FEATURE] or [at for pair in places.values() for at in pair]
        self._decimal_comma = cells.uses_decimal_comma([sample[at] for at in numeric])
        self._widths = {at: cells.vector_width(sample[at]) for at in roles[Role.VECTOR]}
        self.grouping = Grouping(roles.table.name)
        self.metadata = Metadata(roles, places, self._decimal_comma)

    def __iter__(self) -> Iterator[tuple[Batch, Numbers]]:
        """Each batch, and the number of each of its rows' bags."""
        table = self._roles.table
        for batch in table.batches({*self._roles[Role.FEATURE], *self._widths}):
            for at, column in reversed(list(enumerate(batch.columns))[len(table.names) :]):
                for row in batch.rows[np.flatnonzero(column.to_pylist())]:
                    raise ReadError(
                        f"{table.name}, row {row}: {at + 1} cells, but the header has {len(table.names)}. "
                        "Name every column, and quote a value that contains the separator."
                    )
            bags = self.grouping.add(self._block(batch))
            self.metadata.add(batch, bags)
            yield batch, bags

    def entries(self) -> list[Entry]:
        entries = self.grouping.entries()
        for bag, entry in enumerate(entries if self._roles[Role.META] else []):
            entry.meta = self.metadata.of_bag(bag)
        return entries

    def _block(self, batch: Batch) -> Block:
        roles, columns = self._roles, batch.columns
        parts = [_vectors(columns[at], width) for at, width in self._widths.items()]
        if roles[Role.FEATURE]:
            parts.append(cells.matrix([columns[at] for at in roles[Role.FEATURE]], self._decimal_comma))
        bag, label, group = (
            next((columns[at] for at in roles[r]), None) for r in (Role.BAG, Role.LABEL, Role.GROUP)
        )
        if bag is None:  # With the file's name, so that the rows of a second table do not clash with these.
            bag = pa.array([f"{PurePath(roles.table.name).name}:{row}" for row in batch.rows.tolist()])
        instances = parts[0] if len(parts) == 1 else np.hstack(parts or [np.zeros((len(bag), 1))])
        kept = {str(at): columns[at] for at in roles[Role.TEXT] or roles[Role.META]}
        return Block(batch.rows, bag, instances, label, group, kept, lambda *at: self._fault(columns, *at))

    def _fault(self, columns: list[pa.Array], row: int, feature: int) -> str:
        sources = [at for at, width in self._widths.items() for _ in range(width)] + self._roles[Role.FEATURE]
        at = sources[feature]
        name, value = self._roles.name(at), cell_text(columns[at][row].as_py()).strip()
        if not value:
            return f"{name} is missing"
        if at not in self._widths:
            fault = f"{name} is {value[:40]!r}, which is not a plain, finite number"
            if "," in value or "." in value:
                mark = "comma" if self._decimal_comma else "point"
                return f"{fault} (write it with a decimal {mark} and no thousands separator)"
            return fault
        if "..." in value:
            return (
                f"{name} was saved shortened, with ... in place of most values (save it as Parquet instead)"
            )
        if (length := cells.vectors(columns[at].slice(row, 1))[1][0]) != self._widths[at]:
            return f"{name} has {length} values, where other rows have {self._widths[at]}"
        return f"value {feature - sources.index(at) + 1} of {name} is missing or is not a finite number"


def _vectors(column: pa.Array, width: int) -> NDArray[Any]:
    """A row of another length becomes NaN, to be reported with the other faults."""
    values, lengths = cells.vectors(column)
    if (lengths == width).all():
        return values.reshape(-1, width)
    matrix = np.full((len(lengths), width), np.nan)
    matrix[lengths == width] = values[np.repeat(lengths == width, lengths)].reshape(-1, width)
    return matrix
