"""A filled-in sheet, read back as answers: all of them or none."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from nextbag.campaign.cells import (
    DEFAULT_ANNOTATOR,
    ROW_KEY,
    could_be,
    digest,
    holder_mark,
    how_to_answer,
    parse_label,
    unguarded,
)
from nextbag.errors import InputError, NotFound
from nextbag.readers.contents import listing, tidy
from nextbag.readers.rows import TextTable, read_rows
from nextbag.replies import Answer, Status
from nextbag.session import Session, StrPath
from nextbag_schemas import limits

REQUIRED = ("bag_id", "label")
COLUMNS = (*REQUIRED, "annotator", "row_key")
_OVERFLOW = "overflow"
_REF_PREFIX = "sheet:"
_UNNAMED = ("", DEFAULT_ANNOTATOR)


class FaultySheet(InputError):
    """`faults` says what is wrong with each faulty row, by its number. Nothing was imported."""

    def __init__(self, path: Path, faults: dict[int, str], advice: str) -> None:
        lines = (f"  row {number}: {fault}" for number, fault in faults.items())
        super().__init__("\n".join([f"Nothing was imported from {path}. Faulty rows:", *lines, advice]))
        self.faults = faults


@dataclass(frozen=True)
class ImportedSheet:
    labeled: int
    skipped: int
    unchanged: int
    """Rows whose answer the session already had."""
    empty: int
    overruled: list[int]
    """The numbers of the unchanged rows that have since been corrected or undone, and stay so."""


class _Filled(NamedTuple):
    number: int
    answer: dict[str, Any]
    holder: str | None
    """The mark of the annotator for whom the row was written, unless the sheet was made by hand."""
    names_its_author: bool


def read_sheet(session: Session, path: StrPath, *, annotator: str | None = None) -> ImportedSheet:
    """Imports a sheet's answers. `annotator` names who filled it in, if the sheet does not."""
    status = session.status()
    filled, empty = _parse(session, status, read_rows(path, expect=COLUMNS), annotator)
    if status.answers_per_bag > 1:
        _refuse_a_second_vote(session, Path(path), filled)
    latest = next(session.history(newest_first=True), None)
    stored = session.answer_many([row.answer for row in filled])
    _withdraw_skipped_labels(session, stored)
    _release(session, filled)
    known = latest.id if latest else 0
    new = [answer for answer in stored if answer.id > known]
    old = {row.number: answer for row, answer in zip(filled, stored, strict=True) if answer.id <= known}
    return ImportedSheet(
        labeled=sum(not answer.skip for answer in new),
        skipped=sum(answer.skip for answer in new),
        unchanged=len(old),
        empty=empty,
        overruled=_overruled(session, status, old),
    )


def _parse(
    session: Session, status: Status, table: TextTable, annotator: str | None
) -> tuple[Sequence[_Filled], int]:
    finder = _BagFinder(session)
    filled: dict[tuple[str, str], _Filled] = {}
    faults: dict[int, str] = {}
    empty = 0
    mark = "row_key" if "row_key" in table.keys else "bag_id"  # of a bag's row, unlike a total or a note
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
            ref = f"{_REF_PREFIX}{digest(row['row_key'], bag_id, repr(said))}"
            answer = {"bag_id": bag_id, "annotator": name, **said}
            key, is_named = ROW_KEY.fullmatch(row["row_key"]), row["annotator"] not in _UNNAMED
            this = _Filled(number, answer | {"ref": ref}, key and key["holder"], is_named)
            first = filled.setdefault((bag_id, name), this)
            if not answer.items() <= first.answer.items():
                raise InputError(f"Row {first.number} gives the bag {bag_id!r} another label.")
        except InputError as error:
            faults[number] = str(error)
        if len(filled) + len(faults) > limits.ANSWERS_PER_CALL:
            raise InputError(f"{table.path} has more than {limits.ANSWERS_PER_CALL:,} answers. Split it.")
    if faults:
        raise FaultySheet(table.path, faults, how_to_answer(status))
    return list(filled.values()), empty


def _rows(table: TextTable) -> Iterator[tuple[int, dict[str, str]]]:
    keys = table.keys
    for name in COLUMNS:
        if keys.count(name) > 1:
            raise InputError(f"{table.path} has {keys.count(name)} columns named {name}. Keep one.")
        if name in REQUIRED and name not in keys:
            raise InputError(f"{table.path} has no column {name}. It has {listing(table.header.cells, 12)}.")
    for number, raw in table.raw_rows():
        cells = [cell.strip() for cell in raw]
        # Sheets that were pasted under one another repeat their header.
        if number > table.header.number and cells != table.header.cells:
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


def _refuse_a_second_vote(session: Session, path: Path, filled: Sequence[_Filled]) -> None:
    """A sheet that is read once with its author's name and once without would agree with itself."""
    for row in (row for row in filled if row.holder and not row.names_its_author):
        for earlier in session.history(bag_id=row.answer["bag_id"]):
            names = {earlier.annotator, row.answer["annotator"]}
            is_same_row = earlier.ref == row.answer["ref"] and not earlier.undone
            if is_same_row and len(names) > 1 and DEFAULT_ANNOTATOR in names:
                raise InputError(
                    f"Nothing was imported from {path}: row {row.number} was imported before under the name "
                    f"{earlier.annotator!r}, and would count twice. Read it under that name or, if this is "
                    "another person's copy, put their name in the annotator column."
                )


def _withdraw_skipped_labels(session: Session, stored: Sequence[Answer]) -> None:
    """A skip leaves a label standing, but a row that was changed to a skip no longer gives one."""
    for skip in (answer for answer in stored if answer.skip and not answer.undone):
        for earlier in list(session.history(bag_id=skip.bag_id, annotator=skip.annotator)):
            is_a_rows = earlier.label is not None and (earlier.ref or "").startswith(_REF_PREFIX)
            if is_a_rows and earlier.id < skip.id and not earlier.undone:
                session.undo(earlier)


def _release(session: Session, filled: Sequence[_Filled]) -> None:
    """An answer ends its own author's lease only, and the sheet may have been written for another name."""
    answered = {(row.holder, row.answer["bag_id"]) for row in filled}
    held: defaultdict[str, list[str]] = defaultdict(list)
    for lease in session.leases():
        if lease.annotator and (holder_mark(lease.annotator), lease.bag_id) in answered:
            held[lease.annotator].append(lease.bag_id)
    for annotator, bag_ids in held.items():
        session.release(bag_ids, annotator=annotator)


def _overruled(session: Session, status: Status, rows: dict[int, Answer]) -> list[int]:
    if not rows:
        return []
    oldest = min(answer.id for answer in rows.values())

    def slot(answer: Answer) -> tuple[str, str | None]:
        """A later answer takes the place of an earlier one in the same slot."""
        return answer.bag_id, answer.annotator if answer.skip or status.answers_per_bag > 1 else None

    standing: dict[tuple[str, str | None], Answer] = {}
    for answer in itertools.takewhile(lambda answer: answer.id >= oldest, session.history(newest_first=True)):
        if not answer.undone:
            standing.setdefault(slot(answer), answer)
    return [
        number
        for number, answer in rows.items()
        if slot(answer) not in standing or standing[slot(answer)].label != answer.label
    ]
