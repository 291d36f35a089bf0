"""A table with one row for each instance, or for each document."""

from collections.abc import Iterator, Sequence
from typing import Any

from nextbag_ingest.contents import Contents, Loaded
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers.documents import Documents, document_contents
from nextbag_ingest.readers.tables import names
from nextbag_ingest.readers.tables.documents import table_documents
from nextbag_ingest.readers.tables.gathering import Gathered
from nextbag_ingest.readers.tables.proposal import places, propose
from nextbag_ingest.readers.tables.questions import FeatureQuestions, question_bags
from nextbag_ingest.readers.tables.roles import BAG, FEATURE, LABEL, META, TEXT, VECTOR, Roles
from nextbag_ingest.rows import open_table
from nextbag_ingest.rows.table import Table


def read_table(data: Any, options: ReadOptions) -> Contents:
    return table_contents(open_table(data, names.header_keys(options), options), options)


def table_contents(table: Table, options: ReadOptions) -> Contents:
    read = read_rows(table, options)
    return document_contents([read], options) if isinstance(read, Documents) else read


def read_rows(table: Table, options: ReadOptions, prefix: str = "") -> Contents | Documents:
    """`prefix` goes before the ids of documents."""
    roles = Roles(table, options)
    questions = FeatureQuestions(roles, *propose(roles, options))
    gathered = Gathered(roles, places(roles[META]), questions.add)
    entries, grouping, metadata = gathered.entries, gathered.grouping, gathered.metadata
    if roles[BAG]:
        question_bags(roles, entries, options.bag_column is None, gathered.last_row)
    questions.settle(grouping.sizes)
    notes = roles.shown()
    if roles[META] and options.labels is None:
        notes.setdefault(LABEL.value, "none has a usual name")

    def load(numbers: Sequence[int]) -> Iterator[Loaded]:
        for instances, meta in grouping.bags(numbers, [c for c in roles[META] if c not in metadata.of_bags]):
            yield Loaded(instances, metadata.of_instances(meta) if meta else None)

    if roles[TEXT]:
        return table_documents(roles, gathered, notes, prefix)
    keys = [column.key for column in roles[FEATURE]]
    named = None if table.headerless or roles[VECTOR] or len(set(keys)) < len(keys) else keys
    return Contents(
        table.format, entries, grouping.features, load, notes, feature_names=named, roles=roles.by_column()
    )
