"""A sheet's rows as answers."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from nextbag import limits
from nextbag.campaign.cells import DEFAULT_ANNOTATOR, ROW_KEY, could_be, digest, how_to_answer, unguarded
from nextbag.campaign.labels import parse_label
from nextbag.campaign.sheets import REF_PREFIX, FaultySheet, FilledRow
from nextbag.errors import InputError, NotFound
from nextbag.replies import Status
from nextbag.session import Session
from nextbag_ingest import ReadOptions
from nextbag_ingest.rows import open_table
from nextbag_ingest.rows.table import Table
from nextbag_ingest.text import cell_text, column_key, listing, tidy

REQUIRED = ("bag_id", "label")
COLUMNS = (*REQUIRED, "annotator", "row_key")
_OVERFLOW = "overflow"
_UNNAMED = ("", DEFAULT_ANNOTATOR)


def parse_sheet(
    session: Session, status: Status, path: Path, annotator: str | None, encoding: str | None
) -> tuple[Sequence[FilledRow], int]:
    """The filled rows, and how many were left empty."""
    table = open_table(path, COLUMNS, ReadOptions(encoding=encoding))
    finder = _BagFinder(session)
    filled: dict[tuple[str, str], FilledRow] = {}
    faults: dict[int, str] = {}
    empty = 0
    mark = (
        "row_key" if "row_key" in map(column_key, table.names) else "bag_id"
    )  # of a bag's row, unlike a total or a note
    for number, row in _rows(table):
        try:
            # The key is the last column, so if it is in its place, what follows is only a note.
            if row[_OVERFLOW] and not ROW_KEY.fullmatch(row["row_key"]):
                raise InputError("It has more cells than the header. Quote a value that holds the separator.")
            if (said := parse_label(row["label"], status)) is None:
                empty += bool(row[mark])
                continue
            bag_id, name = finder.find(row["bag_id"], row["row_key"]), _annotator(row["annotator"], annotator)
            # The same answer on the same sheet has the same ref, so it counts once, whatever follows it.
            ref = f"{REF_PREFIX}{digest(row['row_key'], bag_id, repr(said))}"
            answer = {"bag_id": bag_id, "annotator": name, **said}
            key, is_named = ROW_KEY.fullmatch(row["row_key"]), row["annotator"] not in _UNNAMED
            this = FilledRow(number, answer | {"ref": ref}, key and key["recipient"], is_named)
            first = filled.setdefault((bag_id, name), this)
            if not answer.items() <= first.answer.items():
                raise InputError(f"Row {first.number} gives the bag {bag_id!r} another label.")
        except InputError as error:
            faults[number] = str(error)
        if len(filled) + len(faults) > limits.ANSWERS_PER_CALL:
            raise InputError(f"{path} has more than {limits.ANSWERS_PER_CALL:,} answers. Split it.")
    if faults:
        raise FaultySheet(path, faults, how_to_answer(status))
    return list(filled.values()), empty


def _rows(table: Table) -> Iterator[tuple[int, dict[str, str]]]:
    keys = list(map(column_key, table.names))
    for name in COLUMNS:
        if keys.count(name) > 1:
            raise InputError(f"{table.name} has {keys.count(name)} columns named {name}. Keep one.")
        if name in REQUIRED and name not in keys:
            raise InputError(f"{table.name} has no column {name}. It has {listing(table.names, 12)}.")
    for batch in table.batches(()):
        for number, *values in zip(batch.rows.tolist(), *(c.to_pylist() for c in batch.columns), strict=True):
            cells = [cell_text(value).strip() for value in values]
            row = dict.fromkeys(COLUMNS, "") | dict(zip(keys, cells, strict=False))
            yield number, row | {_OVERFLOW: "".join(cells[len(keys) :])}


def _annotator(cell: str, given: str | None) -> str:
    name = unguarded(cell)
    if name in _UNNAMED:
        return given or DEFAULT_ANNOTATOR
    if given not in (None, name):
        raise InputError(f"The annotator is {name!r:.80} here, not {given!r}.")
    if len(name) > limits.NAME_CHARACTERS:
        raise InputError(f"The annotator's name is longer than {limits.NAME_CHARACTERS} characters.")
    return name


class _BagFinder:
    """Finds a row's bag by its key, which a spreadsheet leaves alone, and checks the id against it."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._by_digest: dict[str, str] = {}
        # Searched only as far as needed, and the likeliest first: the pool may be large.
        self._unsearched = itertools.chain(
            (lease.bag_id for lease in session.leases()),
            (answer.bag_id for answer in session.history(newest_first=True)),
            (bag.bag_id for bag in session.bags()),
        )

    def find(self, cell: str, row_key: str) -> str:
        if not cell:
            raise InputError("It has a label but no bag_id.")
        if not row_key:
            return self._by_id(cell)
        if not (key := ROW_KEY.fullmatch(row_key)):
            raise InputError(f"The row_key {row_key!r:.80} has been changed. Restore it, or clear it.")
        if digest(self._session.id, cell) == key["bag"]:
            return cell
        while key["bag"] not in self._by_digest:
            if (bag_id := next(self._unsearched, None)) is None:
                raise InputError(f"By its row_key, it was not written for the session {self._session.id}.")
            self._by_digest[digest(self._session.id, bag_id)] = bag_id
        bag_id = self._by_digest[key["bag"]]
        if not could_be(cell, bag_id):
            raise InputError(
                f"The bag_id is {cell!r:.80}, but the row was written for {bag_id!r}. Restore the id, "
                "or clear the row_key if the id is right."
            )
        return bag_id

    def _by_id(self, cell: str) -> str:
        for bag_id in dict.fromkeys([cell, unguarded(cell), tidy(cell)]):
            try:
                if len(bag_id) <= limits.BAG_ID_CHARACTERS:
                    return self._session.bag(bag_id).bag_id
            except NotFound:
                continue
        raise InputError(f"The session has no bag {cell!r:.80}.")
