"""A column of metadata with one value in each bag describes the bags; any other, their instances."""

import re
from collections.abc import Iterable
from typing import Any

from nextbag_ingest.readers.tables import names
from nextbag_ingest.readers.tables.roles import META, Column, Roles
from nextbag_ingest.rows.grouping import Numbers, PerBag, records
from nextbag_ingest.rows.table import Batch

_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d\d?)?")


class Steady(dict[Column, PerBag]):
    """The columns that have so far had one value in each bag."""

    def __init__(self, columns: Iterable[Column]) -> None:
        super().__init__((column, PerBag()) for column in columns)

    def add(self, batch: Batch, bags: Numbers) -> None:
        for column in [c for c, known in self.items() if known.add(batch.rows, bags, batch.columns[c.at])]:
            del self[column]


class Metadata:
    def __init__(self, roles: Roles, places: dict[str, list[Column]], decimal_comma: bool) -> None:
        placed = {column for pair in places.values() for column in pair}
        self.of_bags = Steady(c for c in roles[META] if c not in placed and c.key not in names.DRAWN)
        self._places, self._decimal_mark = places, "," if decimal_comma else "."
        self._numeric = {column for column in roles[META] if not roles.table.typed and column.is_numeric}

    def of_each_bag(self, bags: int) -> list[dict[str, Any]]:
        described: list[dict[str, Any]] = [{} for _ in range(bags)]
        for column, known in self.of_bags.items():
            values = (
                [self._value(column, v) for v in known.originals]
                if column in self._numeric
                else known.originals
            )
            name, texts = column.name, known.vocabulary.values
            for meta, number in zip(described, known.numbers.tolist(), strict=False):
                if texts[number]:
                    meta[name] = values[number]
        return described

    def of_instances(self, columns: dict[Column, list[Any]]) -> list[dict[str, Any]] | None:
        named = {column.name: values for column, values in columns.items()}
        named |= {c.name: [self._value(c, v) for v in columns[c]] for c in self._numeric & columns.keys()}
        for place, pair in self._places.items():
            pairs = zip(*(named[column.name] for column in pair), strict=True)
            named[place] = [[*xy] if all(isinstance(v, int | float) for v in xy) else None for xy in pairs]
        return records(named)

    def _value(self, column: Column, value: Any) -> Any:
        """Text files have no types. `007` and sixteen-digit ids stay text."""
        if column in self._numeric and (number := _NUMBER.fullmatch(value.replace(self._decimal_mark, "."))):
            return float(number[0]) if number[2] or number[3] else int(number[0])
        return value
