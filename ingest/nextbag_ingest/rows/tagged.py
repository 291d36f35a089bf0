"""The tagged exports of reference managers and databases, as tables with a row for each record.

RIS, MEDLINE, and the forms of Web of Science and EndNote differ only in their tags.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from nextbag_ingest.errors import ReadError, reading
from nextbag_ingest.files import TAGGED_SUFFIXES
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.rows.table import SAMPLE_ROWS, Batch, Table, batched, typed_table

SUFFIXES = TAGGED_SUFFIXES
HEAD_CHARACTERS = 2048
BATCH_RECORDS = 10 * SAMPLE_ROWS

_TAGS = {
    # Each column's tags, best first, in:  RIS, MEDLINE, Web of Science, EndNote
    "title": ("TI T1 CT BT ST", "TI BTI TT", "TI", "%T"),
    "abstract": ("AB N2", "AB OAB", "AB", "%X"),
    "authors": ("AU A1 A2", "FAU AU CN", "AF AU", "%A"),
    "journal": ("JF T2 JO JA J2", "JT TA", "SO", "%J %B"),
    "year": ("PY Y1 DA", "DP", "PY", "%D"),
    "doi": ("DO DI", "LID AID", "DI", "%R"),
    "pmid": ("PM", "PMID", "PM", ""),
    "volume": ("VL", "VI", "VL", "%V"),
    "issue": ("IS", "IP", "IS", "%N"),
    "pages": ("SP", "PG", "BP", "%P"),
    "last page": ("EP", "", "EP", ""),
    "type": ("TY", "PT", "DT", "%0"),
    "keywords": ("KW", "OT MH", "DE ID", "%K"),
    "language": ("LA", "LA", "LA", "%G"),
    "url": ("UR L2", "", "", "%U"),
    "notes": ("N1", "", "", "%Z"),
    "accession": ("AN ID", "PMC", "UT", "%M"),
}
_LISTS = frozenset({"authors", "keywords", "type", "language", "url", "notes", "doi"})
"""In the other columns, further lines continue the value."""
_SCREENED = {"ASReview_relevant": "1", "ASReview_irrelevant": "0"}


class Dialect(NamedTuple):
    name: str
    line: re.Pattern[str]
    first: str
    """The tag that starts a record."""
    start: re.Pattern[str]
    """How a file's first record begins."""

    @property
    def tags(self) -> dict[str, list[str]]:
        return {column: each[DIALECTS.index(self)].split() for column, each in _TAGS.items()}


# Records that were copied from a web page may have no-break spaces and dashes in their tags.
DIALECTS = RIS, MEDLINE, WEB_OF_SCIENCE, ENDNOTE = (
    Dialect(
        "RIS", re.compile(r"\ufeff?([A-Z][A-Z0-9])\s\s[-\u2013]"), "TY", re.compile(r"\nTY\s\s[-\u2013]\s")
    ),
    Dialect(
        "MEDLINE",
        re.compile(r"\ufeff?(?=.{4}[-\u2013])([A-Z]{2,4})\s*[-\u2013]"),
        "PMID",
        re.compile(r"\nPMID- *\d"),
    ),
    Dialect(
        "Web of Science",
        re.compile(r"\ufeff?([A-Z][A-Z0-9])(?:\s|$)"),
        "PT",
        re.compile(r"\A\n(FN .*\nVR |PT [A-Z]\n)"),
    ),
    Dialect("EndNote", re.compile(r"\ufeff?(%\S)\s"), "%0", re.compile(r"\A\s*%0 \w")),
)


class Record(NamedTuple):
    lines: dict[str, list[str]]
    """By tag."""
    end: int
    """How many of the file's lines come before the place where a further tag would go."""


def head(path: Path, codec: str) -> str:
    with reading(path, "text"), path.open(encoding=codec, errors="replace") as file:
        return file.read(HEAD_CHARACTERS)


def dialect_of(head: str) -> Dialect | None:
    """By the text, since PubMed's .txt and .ris files hold MEDLINE."""
    return next((dialect for dialect in DIALECTS if dialect.start.search(f"\n{head}")), None)


def column_names(header: list[str]) -> list[str]:
    """Web of Science heads its tab-separated columns with its tags."""
    if header[:1] != ["PT"] or "TI" not in header:
        return header
    best = {next((t for t in tags if t in header), None): name for name, tags in WEB_OF_SCIENCE.tags.items()}
    return [(best | {"ID": "keywords plus"}).get(tag, tag) for tag in header]


def open_table(path: Path, expect: Collection[str], options: ReadOptions) -> Table:
    with reading(path, "text"), path.open(encoding=options.codec) as file:
        dialect = dialect_of(file.read(HEAD_CHARACTERS))
    if dialect is None:
        raise ReadError(f"{path} holds no RIS, MEDLINE, Web of Science or EndNote records")
    tags = dialect.tags

    def batches() -> Iterator[Batch]:
        with reading(path, dialect.name), path.open(encoding=options.codec) as file:
            numbered = enumerate(records(file, dialect), 1)
            sample = batched(islice(numbered, SAMPLE_ROWS), SAMPLE_ROWS)  # which is read twice
            for batch in chain(sample, batched(numbered, BATCH_RECORDS)):
                rows = (cells(record, tags).values() for _, record in batch)
                columns = [pa.array(column, pa.string()) for column in zip(*rows, strict=True)]
                yield Batch(np.array([number for number, _ in batch]), columns)

    return replace(typed_table(path, dialect.name, [*_TAGS, "included"], batches), implied_columns=True)


def records(lines: Iterable[str], dialect: Dialect) -> Iterator[Record]:
    """A record that lacks its closing tag is kept. Lines between records, such as Ovid's numbers, are not."""
    record: dict[str, list[str]] | None = None
    values: list[str] = []
    end, tagged, first = 0, dialect.line.match, dialect.first
    for number, line in enumerate(lines, 1):
        if found := tagged(line):
            if (tag := found[1]) == first or tag == "ER":
                if record:
                    yield Record(record, end)
                record = {} if tag == first else None
            values, line = [] if record is None else record.setdefault(tag, []), line[found.end() :]
        if line := line.strip():
            values.append(line)
            end = number
    if record:
        yield Record(record, end)


def cells(record: Record, tags: Mapping[str, list[str]]) -> dict[str, str]:
    row = dict.fromkeys(tags, "")
    for column, names in tags.items():
        for tag in names:
            if values := record.lines.get(tag):
                row[column] = ("; " if column in _LISTS else " ").join(values)
                break
    dois = (
        value for tag in tags["doi"] for value in record.lines.get(tag, ()) if "10." in value and "/" in value
    )
    row["doi"] = next(dois, "").removesuffix(" [doi]")
    row["included"] = next((label for note, label in _SCREENED.items() if note in row["notes"]), "")
    return row
