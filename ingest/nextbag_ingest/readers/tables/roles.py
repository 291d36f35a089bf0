"""The mapping from a table's columns to their roles: first as options give them, then by usual names."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import cached_property

from nextbag_ingest.errors import Option, ReadError
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers.tables import names
from nextbag_ingest.rows import cells
from nextbag_ingest.rows.table import Table
from nextbag_ingest.text import cell_text, column_key, listing


class Role(StrEnum):
    """Each value is the role's line in the summary."""

    BAG = "bag column"
    LABEL = "label column"
    GROUP = "group column"
    TEXT = "text columns"
    VECTOR = "vector column"
    FEATURE = "feature columns"
    META = "metadata columns"

    def option(self, value: str | None = None) -> Option:
        return Option(f"{self.name.lower()}_column{'s' if self in (FEATURE, META) else ''}", value)


BAG, LABEL, GROUP, TEXT, VECTOR, FEATURE, META = Role


class Column:
    """What its name and its first rows tell of a column."""

    def __init__(self, table: Table, at: int) -> None:
        self.at, self.header, self.sample = at, table.names[at], table.sample[at]
        self.name = self.header if self.header and not table.headerless else f"column {at + 1}"
        self.key = column_key(self.header)

    def __str__(self) -> str:
        return self.name

    @cached_property
    def is_numeric(self) -> bool:
        return cells.is_numeric(self.sample)

    @cached_property
    def is_whole(self) -> bool:
        return cells.is_whole(self.sample)


class Roles(dict[Role, list[Column]]):
    """The columns that have no role yet are `free`."""

    def __init__(self, table: Table, options: ReadOptions) -> None:
        super().__init__({role: [] for role in Role})
        self.table = table
        self.columns = [Column(table, at) for at in range(len(table.names))]
        self.free = dict.fromkeys(self.columns)
        self.has_x = any(column.key == "x" for column in self.columns)
        self.is_citation = names.is_citation({column.key for column in self.columns})
        for role in (BAG, LABEL, GROUP, TEXT):
            given = getattr(options, role.option().name)
            for name in [given] if isinstance(given, str) else given or ():
                self.give(role, self._only(self._called(name, role), role))
        self.give_matching(META, options.meta_columns)
        # A pattern of features means the columns that are left once the ids and labels are known.
        self.give_matching(FEATURE, [name for name in options.feature_columns if "*" not in name])
        if self.is_citation:  # A reference manager's `file` or `id` is often filled in for some records only.
            usual = (c for c in self.free if any(c.key in rank for rank in names.BAG))
            self.give(META, (c for c in usual if not all(map(cell_text, c.sample.to_pylist()))))
        for role, ranks in ((BAG, names.BAG), (LABEL, names.LABEL), (GROUP, names.GROUP)):
            self.give(role, self.usual(role, ranks))

    def give(self, role: Role, columns: Iterable[Column]) -> None:
        for column in list(columns):
            self[role].append(column)
            self.free.pop(column, None)

    def give_matching(self, role: Role, patterns: Sequence[str]) -> None:
        found = {column for pattern in patterns for column in self._called(pattern, role)}
        self.give(role, (column for column in self.free if column in found))

    def usual(self, role: Role, ranks: names.Ranks) -> list[Column]:
        """For a role that is still open, the free column that has the best of these names, if any."""
        for rank in [] if self[role] else ranks:
            # Beside an `x`, a `y` is a position.
            if found := [c for c in self.free if c.key in rank and not (c.key == "y" and self.has_x)]:
                return self._only(found, role)
        return []

    def shown(self) -> dict[str, str]:
        used = {role: list(filter(self._is_used, self[role])) for role in self}
        return {role.value: listing(used[role], 6 if role is FEATURE else 12) for role in self if used[role]}

    def by_column(self) -> dict[str, str]:
        given = {column: (FEATURE if role is VECTOR else role) for role in self for column in self[role]}
        return {c.header: given[c].name.lower() for c in self.columns if c in given and self._is_used(c)}

    def _is_used(self, column: Column) -> bool:
        return not self.table.implied_columns or any(column.sample.to_pylist())

    def question(self, *parts: str | Option) -> ReadError:
        return ReadError(f"{self.table.name}: ", *parts, ".")

    def ask_for(self, role: Role, what: str) -> ReadError:
        among = f"none of the columns {listing(self.table.names, 12)}"
        return self.question(f"{among} is known to hold {what}. Name it with ", role.option())

    def _called(self, name: str, role: Role) -> list[Column]:
        key = None if "*" in name else column_key(name)
        found = [c for c in self.columns if c.header == name] or [c for c in self.columns if c.key == key]
        if found := found or [c for c in self.columns if fnmatchcase(c.header.lower(), name.lower())]:
            return found
        raise self.question(role.option(name), f" names none of the columns {listing(self.table.names, 12)}")

    def _only(self, found: list[Column], role: Role) -> list[Column]:
        if len({column.header for column in found}) > 1:
            raise self.question(f"several columns fit: {listing(found)}. Choose with ", role.option())
        if len(found) > 1:
            raise self.question(f"there is more than one column named {found[0].header!r}. Rename one")
        return found
