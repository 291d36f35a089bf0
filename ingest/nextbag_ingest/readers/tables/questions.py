"""Where names do not settle a column's role and its values speak against the proposal, the user is asked."""

from typing import NoReturn

import numpy as np

from nextbag_ingest.contents import Entry
from nextbag_ingest.errors import Option, ReadError
from nextbag_ingest.readers.tables import names
from nextbag_ingest.readers.tables.grouping import Numbers, Steady
from nextbag_ingest.readers.tables.proposal import Measures, places
from nextbag_ingest.readers.tables.roles import OPTIONS, Role, Roles
from nextbag_ingest.rows import cells
from nextbag_ingest.rows.table import Batch

MIN_COUNTED_ROWS = 4
MIN_UNIQUE_ROWS = 100
TOTALS = frozenset({"total", "totals", "grand total", "subtotal", "sum", "mean", "average"})


class FeatureQuestions:
    """Watches for a feature that behaves like an id or a label, and for metadata that is a feature."""

    def __init__(self, roles: Roles, guessed: Measures) -> None:
        self._roles, sample = roles, roles.table.sample
        self._uncounted = whole = [at for at in guessed.others if cells.is_whole(sample[at])]
        apart = guessed.others if len(guessed.numbered) > len(guessed.others) else []
        for at in whole:
            if apart:
                self._ask(at, "holds whole numbers, apart from the numbered features")
            if 2 * len(whole) < len(guessed.others) and len(sample[at].unique()) <= 2:
                self._ask(at, "looks like a yes or no")
        self._steady = Steady(whole + apart)
        self._blank = guessed.blank

    def add(self, batch: Batch, bags: Numbers) -> None:
        self._steady.add(batch, bags)
        for at in self._blank:
            if cells.is_numeric(batch.columns[at]):
                raise ReadError(
                    f"{self._roles.table.name}: {self._roles.name(at)} starts out missing, but has numbers "
                    f"by row {batch.rows[-1]}. Fill it in or, if it is no feature, use ",
                    OPTIONS[Role.META],
                    ".",
                )
        for at in self._uncounted:
            if _counts_rows(
                cells.numbers(batch.columns[at], cells.uses_decimal_comma([batch.columns[at]])), bags
            ):
                self._ask(at, "numbers the rows")
        self._uncounted = []

    def settle(self, sizes: Numbers) -> None:
        # Bags of one row prove nothing, unless there are no others and the label is still to be found.
        seeks_label = sizes.max() == 1 and not self._roles[Role.LABEL]
        for at, known in self._steady.items():
            values = known.numbers[: len(sizes)]
            if len(set(values[sizes > 1])) > 1 or (seeks_label and len(set(values)) == 2 < len(sizes)):
                self._ask(at, "has one number for each bag")

    def _ask(self, at: int, reason: str) -> NoReturn:
        name = self._roles.table.names[at]
        label, group, meta, feature = (
            Option(OPTIONS[role].name, name) for role in (Role.LABEL, Role.GROUP, Role.META, Role.FEATURE)
        )
        question = f"{self._roles.table.name}: column {name!r} {reason}, so it may be an id or a label. "
        raise ReadError(question, "Say what it is: ", label, ", ", group, ", ", meta, " or ", feature, ".")


def question_bags(roles: Roles, entries: list[Entry], is_proposed: bool, last_row: int) -> None:
    [at], table, last = roles[Role.BAG], roles.table.name, entries[-1]
    name, shared = roles.name(at), next((entry.bag_id for entry in entries if entry.size != 1), None)
    if roles[Role.TEXT]:
        if is_proposed and shared is not None and roles.key[at] not in names.DOCUMENT:
            raise ReadError(
                f"{table}: several rows share the {name} {shared!r}. If they are one document, give ",
                Option("bag_column", name),
                "; if not, ",
                Option("meta_columns", name),
                ".",
            )
    elif last.bag_id.casefold().rstrip(":") in TOTALS and last.size == 1 and last.label is None:
        raise ReadError(
            f"{table}, row {last_row}: {last.bag_id!r} looks like a row of totals. "
            "Delete it or, if it is a bag, move it up."
        )
    elif (
        is_proposed
        and shared is None
        and len(entries) > 2
        and roles.key[at] not in names.BAG[0]
        and "window" not in places(roles, roles[Role.META])
    ):  # A clip may be one window long.
        raise ReadError(
            f"{table}: {name} differs in every row, so it may name rows rather than bags. Name the column of "
            "bag ids with ",
            OPTIONS[Role.BAG],
            ", or that of documents with ",
            OPTIONS[Role.TEXT],
            ".",
        )


def _counts_rows(values: Numbers, bags: Numbers) -> bool:
    order = np.lexsort((values, bags))
    within_bags = np.diff(values[order])[np.diff(bags[order]) == 0]
    runs = (
        len(steps) >= MIN_COUNTED_ROWS - 1 and (steps == 1).all()
        for steps in (within_bags, np.diff(np.sort(values)))
    )
    return any(runs) or MIN_UNIQUE_ROWS <= len(values) == len(np.unique(values))
