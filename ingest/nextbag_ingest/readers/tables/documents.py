"""A table with a row for each document, such as a database's export."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import orjson

from nextbag_ingest import limits
from nextbag_ingest.citations import DOCUMENT, Citation, citation
from nextbag_ingest.readers.documents import Document, Documents
from nextbag_ingest.readers.tables import names
from nextbag_ingest.readers.tables.gathering import Gathered
from nextbag_ingest.readers.tables.roles import BAG, TEXT, Column, Roles
from nextbag_ingest.text import cell_text, listing

META_BYTES = limits.META_BYTES // 2  # The citation and a table of labels need room too.
_NO_TEXT = frozenset({"", "[No abstract available]"})
_BETWEEN_AUTHORS = re.compile(r";|\n| and ")


class Citer:
    """Makes a row's text and citation."""

    def __init__(self, roles: Roles) -> None:
        by_key = {column.key: column for column in reversed(roles.columns)}
        self._titled = bool(roles[TEXT]) and roles[TEXT][0].key in names.TITLE
        self.columns: dict[str, Column] = {
            part: by_key[key] for part, keys in names.CITED.items() for key in reversed(keys) if key in by_key
        }

    @staticmethod
    def text(cells: Sequence[Any]) -> str:
        return "\n\n".join(text for text in map(cell_text, cells) if text not in _NO_TEXT)

    def cite(self, text: str, first_cell: Any, row: Mapping[str, Any]) -> Citation:
        """`row` has cells by their columns' names. A text with no title and no DOI has no citation."""
        parts = {part: cell_text(row.get(column.name)) for part, column in self.columns.items()}
        authors = list(filter(None, map(str.strip, _BETWEEN_AUTHORS.split(parts.pop("authors", "")))))
        cited = citation(text, cell_text(first_cell) if self._titled else "", authors, **parts)
        return cited if text and cited.keys() & {"title", "doi"} else {}


def table_documents(roles: Roles, gathered: Gathered, notes: dict[str, str], prefix: str) -> Documents:
    entries, grouping, citer = gathered.entries, gathered.grouping, Citer(roles)

    def texts(numbers: Sequence[int]) -> Iterator[tuple[str, Any]]:
        for _, columns in grouping.bags(numbers, roles[TEXT]):
            rows = list(zip(*columns.values(), strict=True))
            yield "\n\n".join(map(citer.text, rows)), rows[0][0]

    kept, headings = [], []
    for number, (entry, (text, first)) in enumerate(zip(entries, texts(range(len(entries))), strict=True)):
        cells = [] if text else [*entry.meta.values(), *([entry.bag_id] if roles[BAG] else [])]
        if len(cells) == 1 and len(str(cells[0]).split()) > 2:  # "citations that are not yet labeled"
            headings.append(cells[0])
            continue
        cited = citer.cite(
            text, first, {**entry.meta, **{column.name: entry.bag_id for column in roles[BAG]}}
        )
        entry.meta = _fitted(entry.meta) | ({DOCUMENT: cited} if cited else {})
        entry.size, entry.length = None, len(text)
        if roles[BAG]:
            entry.bag_id = prefix + entry.bag_id
        elif cited or prefix:
            entry.bag_id = "" if cited else prefix + entry.bag_id.rpartition(":")[2]
        kept.append(number)
    if (rows := grouping.sizes.sum()) > len(entries):
        notes["rows joined"] = f"{rows:,} rows became {len(entries):,} documents, since they share ids"
    if headings:
        notes["headings, ignored"] = listing(headings, 3)

    def read(numbers: Sequence[int]) -> Iterator[Document]:
        return (Document(text) for text, _ in texts([kept[number] for number in numbers]))

    format = f"{roles.table.format} of documents"
    return Documents(format, [entries[number] for number in kept], read, notes, roles.by_column())


def _fitted(meta: Mapping[str, Any]) -> dict[str, Any]:
    """One record's list of references can pass the limit for a bag's metadata. The longest values are cut."""
    fitted, longest = dict(meta), META_BYTES
    while longest and len(orjson.dumps(fitted)) > META_BYTES:
        longest //= 2
        fitted = {
            k: f"{v[:longest]}…" if isinstance(v, str) and len(v) > longest else v for k, v in meta.items()
        }
    return fitted
