"""Tables of documents that lie in a folder, such as the exports of several databases."""

from collections.abc import Collection
from functools import partial
from pathlib import Path, PurePath

from nextbag_ingest.errors import ReadError, attempt
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers.documents import Documents
from nextbag_ingest.readers.tables import names
from nextbag_ingest.readers.tables.instances import read_rows
from nextbag_ingest.rows import open_table, tagged
from nextbag_ingest.text import cell_text, column_key


def is_export(path: Path, options: ReadOptions) -> bool:
    """PubMed and Web of Science call theirs .txt."""
    if path.suffix.lower() != ".txt":
        return False
    if isinstance(head := attempt(partial(tagged.head, codec=options.codec), path), ReadError):
        return False  # Reading it as a document gives the reason.
    header = tagged.column_names(head.partition("\n")[0].split("\t"))
    is_table = len(header) > 1 and not names.TITLE.isdisjoint(map(column_key, header))
    return is_table or tagged.dialect_of(head) is not None


def read_export(path: Path, name: str, options: ReadOptions, beside: Collection[str]) -> Documents | None:
    """None for a table that holds no documents, or that only describes the files `beside` it."""
    if beside and path.suffix.lower() in ("", ".json", ".dat"):
        return None
    table = open_table(path, names.header_keys(options), options)
    keys = list(map(column_key, table.names))
    untitled = [] if beside else [*names.TEXT, set(map(column_key, options.text_column))]
    if not any(rank & set(keys) for rank in (names.TITLE, *untitled)):
        return None
    ids = (column for key, column in zip(keys, table.sample, strict=True) if key in names.DOCUMENT)
    if any(PurePath(cell_text(value)).name in beside for column in ids for value in column.to_pylist()):
        return None
    documents = read_rows(table, options, prefix=f"{name}:")
    if not isinstance(documents, Documents):
        return None
    for entry in documents.entries:
        entry.file = name
    return documents
