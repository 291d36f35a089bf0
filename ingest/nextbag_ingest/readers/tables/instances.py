"""A table with one row for each instance, or for each document."""

from collections.abc import Iterator, Sequence
from typing import Any

from nextbag_ingest.contents import Contents, Document, Entry, Loaded
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers.tables import names
from nextbag_ingest.readers.tables.gathering import Gathering
from nextbag_ingest.readers.tables.grouping import Grouping
from nextbag_ingest.readers.tables.proposal import is_title, places, propose
from nextbag_ingest.readers.tables.questions import FeatureQuestions, question_bags
from nextbag_ingest.readers.tables.roles import Role, Roles
from nextbag_ingest.rows import open_table
from nextbag_ingest.rows.table import Table
from nextbag_ingest.text import cell_text


def read_table(data: Any, options: ReadOptions) -> Contents:
    return table_contents(open_table(data, names.header_keys(options), options), options)


def table_contents(table: Table, options: ReadOptions) -> Contents:
    roles = Roles(table, options)
    questions = FeatureQuestions(roles, propose(roles, options))
    gathering = Gathering(roles, places(roles, roles[Role.META]))
    for batch, bags in gathering:
        questions.add(batch, bags)
    entries, grouping, metadata = gathering.entries(), gathering.grouping, gathering.metadata
    if roles[Role.BAG]:
        question_bags(roles, entries, options.bag_column is None, last_row=batch.rows[-1])
    questions.settle(grouping.sizes)
    notes = roles.shown()
    if roles[Role.META] and options.labels is None:
        notes.setdefault(Role.LABEL.value, "none has a usual name")
    if roles[Role.TEXT]:
        return _documents(roles, grouping, entries, notes, options)

    def load(numbers: Sequence[int]) -> Iterator[Loaded]:
        for instances, columns in grouping.bags(numbers, metadata.instance_columns):
            yield Loaded(instances, metadata.of_instances(columns))

    keys = [roles.key[at] for at in roles[Role.FEATURE]]
    is_named = not (table.headerless or roles[Role.VECTOR]) and len(set(keys)) == len(keys)
    return Contents(
        table.format, entries, grouping.features, load, notes, feature_names=keys if is_named else None
    )


def _documents(
    roles: Roles, grouping: Grouping, entries: list[Entry], notes: dict[str, str], options: ReadOptions
) -> Contents:
    from nextbag_ingest.readers.documents import document_contents

    def texts(numbers: Sequence[int]) -> Iterator[Document]:
        for _, columns in grouping.bags(numbers, list(map(str, roles[Role.TEXT]))):
            rows = [list(map(cell_text, row)) for row in zip(*columns.values(), strict=True)]
            title = rows[0][0] if is_title(roles, roles[Role.TEXT][0]) else ""
            yield Document("\n\n".join("\n\n".join(filter(None, row)) for row in rows), len(title))

    if (row_count := grouping.sizes.sum()) > len(entries):
        notes["rows joined"] = f"{row_count:,} rows became {len(entries):,} documents, since they share ids"
    contents = document_contents(f"{roles.table.format} of documents", entries, texts, options)
    contents.notes |= notes
    return contents
