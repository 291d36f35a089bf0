"""A table with one row for each instance, or for each document."""

from collections.abc import Iterator, Sequence
from typing import Any

from nextbag_ingest.contents import Contents, Loaded
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers.documents import document_contents
from nextbag_ingest.readers.tables import names
from nextbag_ingest.readers.tables.gathering import Gathered
from nextbag_ingest.readers.tables.proposal import places, propose
from nextbag_ingest.readers.tables.questions import FeatureQuestions, question_bags
from nextbag_ingest.readers.tables.roles import BAG, FEATURE, LABEL, META, TEXT, VECTOR, Roles
from nextbag_ingest.rows import open_table
from nextbag_ingest.rows.table import Table
from nextbag_ingest.text import cell_text


def read_table(data: Any, options: ReadOptions) -> Contents:
    return table_contents(open_table(data, names.header_keys(options), options), options)


def table_contents(table: Table, options: ReadOptions) -> Contents:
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

    def texts(numbers: Sequence[int]) -> Iterator[str]:
        for _, columns in grouping.bags(numbers, roles[TEXT]):
            rows = (map(cell_text, row) for row in zip(*columns.values(), strict=True))
            yield "\n\n".join("\n\n".join(filter(None, row)) for row in rows)

    if roles[TEXT]:
        if (rows := grouping.sizes.sum()) > len(entries):
            notes["rows joined"] = f"{rows:,} rows became {len(entries):,} documents, since they share ids"
        contents = document_contents(f"{table.format} of documents", entries, texts, options)
        contents.notes |= notes
        return contents
    keys = [column.key for column in roles[FEATURE]]
    named = None if table.headerless or roles[VECTOR] or len(set(keys)) < len(keys) else keys
    return Contents(table.format, entries, grouping.features, load, notes, feature_names=named)
