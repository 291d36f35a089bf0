"""Where names do not settle a column's role and its values speak against the proposal, the user is asked."""

from typing import NoReturn

import numpy as np

from nextbag_ingest.contents import Entry
from nextbag_ingest.readers.tables import names
from nextbag_ingest.readers.tables.metadata import Steady
from nextbag_ingest.readers.tables.proposal import places
from nextbag_ingest.readers.tables.roles import BAG, FEATURE, GROUP, LABEL, META, TEXT, VECTOR, Column, Roles
from nextbag_ingest.rows import cells
from nextbag_ingest.rows.grouping import Numbers
from nextbag_ingest.rows.table import Batch

MIN_COUNTED_ROWS = 4
MIN_UNIQUE_ROWS = 100
TOTALS = frozenset({"total", "totals", "grand total", "subtotal", "sum", "mean", "average"})


class FeatureQuestions:
    """Watches for a feature that behaves like an id or a label, and for metadata that is a feature."""

    def __init__(self, roles: Roles, numbered: list[Column], others: list[Column]) -> None:
        self._roles = roles
        unnamed = (c for c in roles.free if roles[FEATURE] and not (roles[VECTOR] or c.is_numeric))
        self._blank = [
            c for c in unnamed if cells.is_blank(c.sample) and not names.is_id_or_label(c.key, True)
        ]
        self._uncounted = whole = [column for column in others if column.is_whole]
        apart = others if len(numbered) > len(others) else []
        for column in whole:
            if apart:
                self._ask(column, "holds whole numbers, apart from the numbered features")
            if 2 * len(whole) < len(others) and len(column.sample.unique()) <= 2:
                self._ask(column, "looks like a yes or no")
        self._steady = Steady(whole + apart)

    def add(self, batch: Batch, bags: Numbers) -> None:
        self._steady.add(batch, bags)
        for column in (column for column in self._blank if cells.is_numeric(batch.columns[column.at])):
            fault = f"{column} starts out missing, but has numbers by row {batch.rows[-1]}. "
            raise self._roles.question(fault, "Fill it in or, if it is no feature, use ", META.option())
        for column in self._uncounted:
            if _counts_rows(
                cells.numbers(batch.columns[column.at], cells.uses_decimal_comma([column.sample])), bags
            ):
                self._ask(column, "numbers the rows")
        self._uncounted = []

    def settle(self, sizes: Numbers) -> None:
        # Bags of one row prove nothing, unless there are no others and the label is still to be found.
        seeks_label = sizes.max() == 1 and not self._roles[LABEL]
        for column, known in self._steady.items():
            values = known.numbers[: len(sizes)]
            if len(set(values[sizes > 1])) > 1 or (seeks_label and len(set(values)) == 2 < len(sizes)):
                self._ask(column, "has one number for each bag")

    def _ask(self, column: Column, reason: str) -> NoReturn:
        label, group, meta, feature = (role.option(column.header) for role in (LABEL, GROUP, META, FEATURE))
        doubt = f"column {column.header!r} {reason}, so it may be an id or a label. Say what it is: "
        raise self._roles.question(doubt, label, ", ", group, ", ", meta, " or ", feature)


def question_bags(roles: Roles, entries: list[Entry], is_proposed: bool, last_row: int) -> None:
    [bag], last = roles[BAG], entries[-1]
    shared = next((entry.bag_id for entry in entries if entry.size != 1), None)
    if roles[TEXT]:
        if is_proposed and shared is not None and bag.key not in names.DOCUMENT:
            doubt = f"several rows share the {bag} {shared!r}. If they are one document, give "
            raise roles.question(doubt, BAG.option(bag.name), "; if not, ", META.option(bag.name))
        return
    if last.bag_id.casefold().rstrip(":") in TOTALS and last.size == 1 and last.label is None:
        doubt = f"row {last_row}: {last.bag_id!r} looks like a row of totals. "
        raise roles.question(doubt, "Delete it or, if it is a bag, move it up")
    may_be_single = bag.key in names.BAG[0] or "window" in places(roles[META])  # as a short clip is
    if is_proposed and shared is None and len(entries) > 2 and not may_be_single:
        doubt = f"{bag} differs in every row, so it may name rows rather than bags. Name the bag ids with "
        raise roles.question(doubt, BAG.option(), ", or the documents with ", TEXT.option())


def _counts_rows(values: Numbers, bags: Numbers) -> bool:
    order = np.lexsort((values, bags))
    in_bags, overall = np.diff(values[order])[np.diff(bags[order]) == 0], np.diff(np.sort(values))
    is_a_run = any(len(steps) >= MIN_COUNTED_ROWS - 1 and (steps == 1).all() for steps in (in_bags, overall))
    return is_a_run or MIN_UNIQUE_ROWS <= len(values) == len(np.unique(values))
