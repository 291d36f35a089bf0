"""A column of metadata with one value in each bag describes the bags; any other, their instances."""

import re
from typing import Any

import numpy as np

from nextbag_ingest.readers.tables import names
from nextbag_ingest.readers.tables.grouping import Numbers, Steady, records
from nextbag_ingest.readers.tables.roles import Role, Roles
from nextbag_ingest.rows import cells
from nextbag_ingest.rows.table import Batch

_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d\d?)?")


class Metadata:
    def __init__(self, roles: Roles, places: dict[str, list[int]], decimal_comma: bool) -> None:
        table, self._places = roles.table, places
        self._names = {at: roles.name(at) for at in roles[Role.META]}
        placed = {at for pair in places.values() for at in pair}
        self._steady = Steady(
            at for at in self._names if at not in placed and roles.key[at] not in names.DRAWN
        )
        self._originals: dict[int, dict[str, Any]] = {at: {} for at in self._steady}
        self._numeric = {at for at in self._names if not table.typed and cells.is_numeric(table.sample[at])}
        self._decimal_mark = "," if decimal_comma else "."

    def add(self, batch: Batch, bags: Numbers) -> None:
        self._steady.add(batch, bags)
        for at in self._steady:
            texts, indices = cells.distinct_texts(batch.columns[at])
            firsts = batch.columns[at].take(np.unique(indices, return_index=True)[1])
            self._originals[at].update(zip(texts, cells.json_values(firsts), strict=True))

    def of_bag(self, bag: int) -> dict[str, Any]:
        texts = ((at, known.value(bag)) for at, known in self._steady.items())
        return {self._names[at]: self._value(at, self._originals[at][text]) for at, text in texts if text}

    @property
    def instance_columns(self) -> list[str]:
        return [str(at) for at in self._names if at not in self._steady]

    def of_instances(self, columns: dict[str, list[Any]]) -> list[dict[str, Any]] | None:
        named = {
            self._names[at]: [self._value(at, value) for value in values] if at in self._numeric else values
            for at, values in zip(map(int, columns), columns.values(), strict=True)
        }
        for place, pair in self._places.items():
            pairs = zip(*(named[self._names[at]] for at in pair), strict=True)
            named[place] = [[*xy] if all(isinstance(v, int | float) for v in xy) else None for xy in pairs]
        return records(named)

    def _value(self, at: int, value: Any) -> Any:
        """Text files have no types. `007` and sixteen-digit ids stay text."""
        if at in self._numeric and (number := _NUMBER.fullmatch(value.replace(self._decimal_mark, "."))):
            return float(number[0]) if number[2] or number[3] else int(number[0])
        return value
