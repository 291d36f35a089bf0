"""A filled-in sheet, read back as answers: all of them or none."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nextbag.campaign.cells import (
    DEFAULT_ANNOTATOR,
    recipient_mark,
)
from nextbag.campaign.sheets import REF_PREFIX, FilledRow
from nextbag.errors import InputError
from nextbag.reading import using_ingest
from nextbag.replies import Answer, Status
from nextbag.session import Session, StrPath


@dataclass(frozen=True)
class ImportedSheet:
    labeled: int
    skipped: int
    unchanged: int
    """Rows whose answer the session already had."""
    empty: int
    overruled: list[int]
    """The numbers of the unchanged rows that have since been corrected or undone, and stay so."""
    disputed: list[int] = field(default_factory=list)
    """The numbers of the rows that disagree with someone else's label, so that their bags await review."""


def read_sheet(
    session: Session, path: StrPath, *, annotator: str | None = None, encoding: str | None = None
) -> ImportedSheet:
    """Imports a sheet's answers. `annotator` names who filled it in, if the sheet does not."""
    with using_ingest():
        from nextbag.campaign.parsing import parse_sheet

        status = session.status()
        filled, empty = parse_sheet(session, status, Path(path), annotator, encoding)
    if status.answers_per_bag > 1:
        _refuse_a_second_vote(session, Path(path), filled)
    latest = next(session.history(newest_first=True), None)
    stored = session.answer_many([row.answer for row in filled])
    _withdraw_skipped_labels(session, stored)
    _release(session, filled)
    known = latest.id if latest else 0
    new = [answer for answer in stored if answer.id > known]
    old = {row.number: answer for row, answer in zip(filled, stored, strict=True) if answer.id <= known}
    in_review = {bag.bag_id for bag in session.review()}
    disputed = [row.number for row in filled if "label" in row.answer and row.answer["bag_id"] in in_review]
    return ImportedSheet(
        labeled=sum(not answer.skip for answer in new),
        skipped=sum(answer.skip for answer in new),
        unchanged=len(old),
        empty=empty,
        overruled=[number for number in _overruled(session, status, old) if number not in disputed],
        disputed=disputed,
    )


def _refuse_a_second_vote(session: Session, path: Path, filled: Sequence[FilledRow]) -> None:
    """A sheet that is read once with its author's name and once without would agree with itself."""
    for row in (row for row in filled if row.recipient and not row.names_its_author):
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
            is_a_rows = earlier.label is not None and (earlier.ref or "").startswith(REF_PREFIX)
            if is_a_rows and earlier.id < skip.id and not earlier.undone:
                session.undo(earlier)


def _release(session: Session, filled: Sequence[FilledRow]) -> None:
    """An answer ends its own author's lease only, and the sheet may have been written for another name."""
    answered = {(row.recipient, row.answer["bag_id"]) for row in filled}
    held: defaultdict[str, list[str]] = defaultdict(list)
    for lease in session.leases():
        if lease.annotator and (recipient_mark(lease.annotator), lease.bag_id) in answered:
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
