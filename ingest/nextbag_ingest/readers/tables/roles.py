"""The mapping from a table's columns to their roles: first as options give them, then by usual names."""

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import StrEnum
from fnmatch import fnmatchcase

from nextbag_ingest.errors import Option, ReadError
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers.tables import names
from nextbag_ingest.rows.table import Table
from nextbag_ingest.text import column_key, listing


class Role(StrEnum):
    """Each value is the role's line in the summary."""

    BAG = "bag column"
    LABEL = "label column"
    GROUP = "group column"
    TEXT = "text columns"
    VECTOR = "vector column"
    FEATURE = "feature columns"
    META = "metadata columns"


OPTIONS = {
    Role.BAG: Option("bag_column"),
    Role.LABEL: Option("label_column"),
    Role.GROUP: Option("group_column"),
    Role.TEXT: Option("text_column"),
    Role.FEATURE: Option("feature_columns"),
    Role.META: Option("meta_columns"),
}


class Roles(dict[Role, list[int]]):
    """Columns go by their positions. Those that have no role yet are `free`."""

    def __init__(self, table: Table, options: ReadOptions) -> None:
        super().__init__({role: [] for role in Role})
        self.table = table
        self.key = list(map(column_key, table.names))
        self.free = dict.fromkeys(range(len(self.key)))
        for role in (Role.BAG, Role.LABEL, Role.GROUP, Role.TEXT):
            given = getattr(options, OPTIONS[role].name)
            for name in [given] if isinstance(given, str) else given or ():
                self.give(role, self._only(self._called(name, role), role))
        self.give_matching(Role.META, options.meta_columns)
        # A pattern of features means the columns that are left once the ids and labels are known.
        self.give_matching(Role.FEATURE, [name for name in options.feature_columns if "*" not in name])
        for role, ranks in ((Role.BAG, names.BAG), (Role.LABEL, names.LABEL), (Role.GROUP, names.GROUP)):
            self.give(role, [] if self[role] else self.usual(role, ranks))

    def give(self, role: Role, columns: Iterable[int]) -> None:
        for at in list(columns):
            self[role].append(at)
            self.free.pop(at, None)

    def give_matching(self, role: Role, patterns: Sequence[str]) -> None:
        self.give(
            role, sorted({at for name in patterns for at in self._called(name, role)} & self.free.keys())
        )

    def usual(self, role: Role, ranks: names.Ranks) -> list[int]:
        """The free column, if any, that has the best of these names."""
        for rank in ranks:
            if found := [at for at in self.free if self.key[at] in rank and not self.is_place_y(at)]:
                return self._only(found, role)
        return []

    def is_place_y(self, at: int) -> bool:
        return self.key[at] == "y" and "x" in self.key

    def name(self, at: int) -> str:
        name = self.table.names[at]
        return f"column {at + 1}" if self.table.headerless or not name else name

    def shown(self) -> dict[str, str]:
        return {
            role.value: listing(map(self.name, columns), 6 if role is Role.FEATURE else 12)
            for role, columns in self.items()
            if columns
        }

    def check_names(self) -> None:
        for role in (Role.FEATURE, Role.META):
            for name, count in Counter(map(self.name, self[role])).most_common(1):
                if count > 1:
                    raise ReadError(f"{self.table.name} has more than one column named {name!r}. Rename one.")

    def ask_for(self, role: Role, what: str) -> ReadError:
        columns = f". The columns are {listing(self.table.names, 12)}."
        return ReadError(
            f"{self.table.name}: no column is known to hold {what}. Name it with ", OPTIONS[role], columns
        )

    def _called(self, name: str, role: Role) -> list[int]:
        everything = self.table.names
        found = [at for at, other in enumerate(everything) if other == name]
        found = found or [
            at for at, key in enumerate(self.key) if "*" not in name and key == column_key(name)
        ]
        if not (
            found := found or [at for at, o in enumerate(everything) if fnmatchcase(o.lower(), name.lower())]
        ):
            raise ReadError(
                f"{self.table.name} has no column {name!r} for ",
                OPTIONS[role],
                f". It has {listing(everything, 12)}.",
            )
        return found

    def _only(self, found: list[int], role: Role) -> list[int]:
        if len(found) > 1:
            several = f"{self.table.name}: several columns fit: {listing(map(self.name, found))}. "
            if len({self.table.names[at] for at in found}) == 1:
                raise ReadError(several, "Rename one.")
            raise ReadError(several, "Choose with ", OPTIONS[role], ".")
        return found
