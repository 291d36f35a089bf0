"""A session's results, written into the user's own file or as RIS."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from nextbag_ingest.citations import DOCUMENT, Copies, citation_in, letters
from nextbag_ingest.errors import ReadError
from nextbag_ingest.matching import NoMatch, match
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers.tables import names
from nextbag_ingest.readers.tables.documents import Citer
from nextbag_ingest.readers.tables.proposal import give_documents
from nextbag_ingest.readers.tables.roles import BAG, TEXT, Roles
from nextbag_ingest.rows import delimited, is_tagged, open_table, tagged, workbook
from nextbag_ingest.rows.table import Table
from nextbag_ingest.text import cell_text, column_key, tidy

ADDED = {
    "nextbag_label": "label",
    "nextbag_prediction": "model_prediction",
    "nextbag_score": "model_score",
    "nextbag_probability": "model_probability",
    "nextbag_bag_id": "bag_id",
}
"""The columns that a table gains, and the fields of an export that they hold."""

Result = Mapping[str, Any]
"""A row of a session's export."""


class Results:
    def __init__(self, rows: Iterable[Result]) -> None:
        self._by_id: dict[str, Result] = {}
        self._titles: dict[str, bytes] = {}
        self._copies = Copies()
        for row in rows:
            self._by_id[row["bag_id"]] = {field: row[field] for field in ADDED.values()}
            self._titles[row["bag_id"]] = letters(str(citation_in(row["meta"]).get("title", "")))
            self._copies.add(row["bag_id"], row["meta"])

    def by_row(self, table: Table, options: ReadOptions) -> dict[int, Result]:
        """A duplicate gets the result of the bag that stands for it."""
        roles, file = Roles(table, options), Path(table.name).name
        give_documents(roles, [], set())
        if not (roles[BAG] or roles[TEXT]):
            raise roles.ask_for(BAG, "the bag ids")
        citer, found, unknown = Citer(roles), {}, {}
        columns = list({*roles[BAG], *roles[TEXT], *citer.columns.values()})
        for batch in table.batches(()):
            values = zip(*(batch.columns[column.at].to_pylist() for column in columns), strict=True)
            for number, cells in zip(batch.rows.tolist(), values, strict=True):
                row = {column.name: cell for column, cell in zip(columns, cells, strict=True)}
                texts = [row[column.name] for column in roles[TEXT]]
                cited = citer.cite(citer.text(texts), texts[0], row) if texts else {}
                own = tidy(cell_text(row[roles[BAG][0].name])) if roles[BAG] else f"{file}:{number}"
                if bag_id := self._bag_id(cited, own, f"{file}:{own}"):
                    found[number] = bag_id
                elif roles[BAG] and not cited:
                    unknown[number] = own
        found |= self._by_file_name(unknown, table.name)
        if not found:
            raise ReadError(f"No row of {table.name} is a bag of the session. Read it as it was imported.")
        return {number: self._by_id[bag_id] for number, bag_id in found.items()}

    def _bag_id(self, cited: Mapping[str, Any], *ids: str) -> str | None:
        """Two exports may both count from 1, so an id must come with the right title."""
        title = letters(cited.get("title", ""))
        same = (i for i in ids if i in self._titles and (not title or self._titles[i] in (title, b"")))
        return next(same, None) or self._copies.find({DOCUMENT: cited})

    def _by_file_name(self, rows: Mapping[int, str], where: str) -> dict[int, str]:
        """As a table of labels finds its bags: `a.svs` is the bag `a`."""
        bag_ids, own = list(self._by_id), list(set(rows.values()))
        with suppress(NoMatch):
            meant = {own[at]: bag_ids[bag] for at, bag in match(own, bag_ids, where).items()} if own else {}
            return {number: meant[name] for number, name in rows.items() if name in meant}
        return {}


def write_labeled_copy(
    path: Path, options: ReadOptions, results: Results, target: Path, guarded: Callable[[Any], Any]
) -> str:
    """Returns the suffix of what it wrote. `guarded` keeps a spreadsheet from running a CSV cell."""
    keys, suffix = names.header_keys(options), path.suffix.lower()
    if suffix not in (*tagged.SUFFIXES, *workbook.SUFFIXES, *delimited.SUFFIXES):
        raise ReadError(f"Labels are added to CSV, TSV, Excel and RIS files, and {path} is none of these")
    table = open_table(path, keys, options)
    by_row = results.by_row(table, options)
    if is_tagged(path, options):
        _copy_tagged(path, options, by_row, target)
        return ".ris"
    added = {row: [_shown(result[field]) for field in ADDED.values()] for row, result in by_row.items()}
    added |= {} if table.headerless else {table.header_row: list(ADDED)}
    if table.names[-len(ADDED) :] == list(ADDED):
        raise ReadError(f"{path} has these results already. Give the file as it was imported.")
    if suffix in workbook.SUFFIXES:
        workbook.copy_with_cells(path, options.sheet, len(table.names), added, target)
    else:
        added = {row: list(map(guarded, cells)) for row, cells in added.items()}
        delimited.csv_file(path, keys, options).copy_with_cells(len(table.names), added, target)
    return suffix


def _shown(value: Any) -> Any:
    return "; ".join(value) or "(none)" if isinstance(value, list) else value


def _copy_tagged(path: Path, options: ReadOptions, by_row: Mapping[int, Result], target: Path) -> None:
    """RIS keeps every line. The other forms become RIS."""
    dialect = tagged.dialect_of(tagged.head(path, options.codec))
    assert dialect is not None
    tags = dialect.tags
    with path.open(encoding=options.codec) as file, _open_ris(target) as copy:
        records = enumerate(tagged.records(file, dialect), 1)
        if dialect is not tagged.RIS:
            copy.writelines(_ris(tagged.cells(record, tags), by_row.get(at)) for at, record in records)
            return
        added = {record.end: _result_lines(by_row.get(at)) for at, record in records}
        file.seek(0)
        copy.writelines(line.rstrip("\n") + "\n" + added.get(at, "") for at, line in enumerate(file, 1))


def write_ris(target: Path, documents: Iterable[tuple[Result, str]]) -> None:
    """Takes each bag's result and its text."""
    with _open_ris(target) as file:
        for result, text in documents:
            cited = citation_in(result["meta"])
            fields = {column_key(name).replace("_", " "): value for name, value in result["meta"].items()}
            fields |= {name: cited.get(name) for name in ("authors", "year", "doi", "pmid")}
            title = cited.get("title", "")
            fields |= {"title": title or result["bag_id"], "journal": cited.get("source")}
            file.write(_ris(fields | {"abstract": text.removeprefix(title)}, result))


def _open_ris(path: Path) -> io.TextIOWrapper:
    return path.open("w", encoding="utf-8", newline="\r\n")


def _ris(fields: Mapping[str, Any], result: Result | None) -> str:
    lines = ["TY  - JOUR\n"]
    for name, [tag, *_] in tagged.RIS.tags.items():
        value = fields.get(name) if name != "type" else None
        is_listed = isinstance(value, str) and name in ("authors", "keywords")
        lines += _lines(tag, str(value).split(";") if is_listed else value)
    return "".join(lines) + _result_lines(result) + "ER  - \n\n"


def _result_lines(result: Result | None) -> str:
    """Reference managers show a keyword as a tag, by which records can be picked."""
    if result is None:
        return ""
    label = result["label"]
    keywords = [f"nextbag:{name}" for name in ([label] if isinstance(label, str) else label or ())]
    known = (f"{name}={_shown(result[field])}" for name, field in ADDED.items() if result[field] is not None)
    return "".join([*_lines("KW", keywords), *_lines("N1", ", ".join(known))])


def _lines(tag: str, value: Any) -> Iterator[str]:
    """A value is one line, so that no text can pass for a tag."""
    texts = (" ".join(cell_text(each).split()) for each in (value if isinstance(value, list) else [value]))
    return (f"{tag}  - {text}\n" for text in texts if text)
