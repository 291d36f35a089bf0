"""What a table's bags are made of: a column of vectors, documents, or else its columns of numbers."""

import re
from collections import Counter

from nextbag_ingest.classes import CODES, NAMES, label_text
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers.tables import names
from nextbag_ingest.readers.tables.roles import BAG, FEATURE, LABEL, META, TEXT, VECTOR, Column, Roles
from nextbag_ingest.rows import cells
from nextbag_ingest.text import column_key, listing

FEW_NUMBERED = 16


def propose(roles: Roles, options: ReadOptions) -> tuple[list[Column], list[Column]]:
    """Columns that stay free are metadata. Returns the features in question: numbered, and other."""
    if roles.table.headerless and not (roles[BAG] or roles[TEXT]):
        _give_leading_label_and_bag(roles)
    # A bare * answers every question, but makes no feature of an id, a place or a note.
    roles.give_matching(FEATURE, [name for name in options.feature_columns if name != "*"])
    roles[VECTOR] = list(filter(_holds_vectors, roles[FEATURE]))
    roles[FEATURE] = [column for column in roles[FEATURE] if column not in roles[VECTOR]]
    numbered, others = _measures(roles)
    if roles.is_citation and not options.feature_columns:  # Its whole numbers count pages and citations.
        others = [column for column in others if not column.is_whole]
        if len(numbered) < FEW_NUMBERED and all(
            column.is_whole or not column.is_numeric for column in numbered
        ):
            numbered = []
    may_have_vector = not roles.is_citation or any(column.key in names.VECTOR for column in roles.free)
    if may_have_vector and not (roles[TEXT] or roles[VECTOR]):
        roles.give(VECTOR, _vector_column(roles, len(numbered) + sum(not c.is_whole for c in others)))
    if roles[TEXT] or not (roles[VECTOR] or numbered or options.feature_columns):
        give_documents(roles, others, set(map(column_key, options.session_meta)))
    if roles[TEXT] or roles[VECTOR]:
        numbered, others = [], []
    roles.give(FEATURE, numbered + others)
    roles[META] += [column for column in roles.free if column.header or any(column.sample.to_pylist())]
    if not (roles[TEXT] or roles[BAG]):
        raise roles.ask_for(BAG, "the bag ids")
    if not (roles[TEXT] or roles[VECTOR] or roles[FEATURE]):
        raise roles.ask_for(TEXT, "numbers or documents")
    if roles[TEXT]:
        _number_namesakes(roles[META])
    for role in (FEATURE, META):
        roles[role].sort(key=lambda column: column.at)
        if repeated := [name for name, count in Counter(map(str, roles[role])).items() if count > 1]:
            raise roles.question(f"there is more than one column named {repeated[0]!r}. Rename one")
    return ([], []) if "*" in options.feature_columns else (numbered, others)


def places(among: list[Column]) -> dict[str, list[Column]]:
    """Pairs of columns that say where an instance is."""
    by_key = {column.key: column for column in among if column.is_numeric}
    pairs = ((place, pair) for place, pairs in names.PLACES.items() for pair in pairs)
    return {place: [by_key[key] for key in pair] for place, pair in pairs if by_key.keys() >= set(pair)}


def give_documents(roles: Roles, measures: list[Column], session_meta: set[str]) -> None:
    """A session's documents must all be named and made up alike, so its metadata stays metadata."""
    body = roles.usual(TEXT, names.TEXT)
    if body or all(names.CITATION.search(column.key) for column in measures):
        roles.give(TEXT, [c for c in roles.usual(TEXT, [names.TITLE]) if c.key not in session_meta] + body)
    if roles[TEXT]:
        roles[TEXT].sort(key=lambda column: column.key not in names.TITLE)
        roles.give(BAG, (c for c in roles.usual(BAG, [names.RECORD]) if c.key not in session_meta))
        roles.give(LABEL, (c for c in roles.usual(LABEL, [names.INCLUDED]) if not _is_a_flag(c)))
        if roles[FEATURE] or roles[VECTOR]:
            raise roles.question("bags are made of text or of features. Leave out ", FEATURE.option())


def _is_a_flag(column: Column) -> bool:
    """EPPI-Reviewer has I under `Included` for every record that is in the review, screened or not."""
    return set(map(str, column.sample.to_pylist())) <= {"I", "E", "D", "S"}


def _number_namesakes(columns: list[Column]) -> None:
    """Screening tools repeat a column for each reviewer."""
    seen: Counter[str] = Counter()
    for column in columns:
        seen[name := column.name] += 1
        column.name = name if seen[name] == 1 else f"{name} ({seen[name]})"


def _measures(roles: Roles) -> tuple[list[Column], list[Column]]:
    """Numbered columns such as f0, f1, f2, of which one may hold no number, and the other numbers."""
    numeric = {column for column in roles.free if column.is_numeric or cells.is_true_or_false(column.sample)}
    # Where the bag ids are in column 2 or V2, any other such column may be the label.
    by_position = roles.table.headerless or any(names.POSITION.fullmatch(c.key) for c in roles[BAG])
    found = ((column, re.fullmatch(r"(.*?)\d+", column.key)) for column in [*roles.free, *roles[FEATURE]])
    stems = {c: key[1] for c, key in found if key and not (key[1] and names.NO_FEATURE.search(key[1]))}
    sizes = Counter(stems.values())
    live = {stem for column, stem in stems.items() if column in numeric or column not in roles.free}
    series = {s for s in live if not by_position and (sizes[s] > 1 or s.rstrip("_") in names.FEATURE_STEMS)}
    numbered = [column for column in roles.free if stems.get(column) in series]
    others = [c for c in roles.free if c in numeric and stems.get(c) not in series]
    others = [
        c for c in others if (c.key == "y" and roles.has_x) or not names.is_id_or_label(c.key, c.is_whole)
    ]
    placed = {column for pair in places(others).values() for column in pair}
    # In a table of nothing but x, y and z, those are the features.
    if numbered or roles[FEATURE] or any(column.key != "z" for column in set(others) - placed):
        others = [column for column in others if column not in placed]
    return numbered, others


def _holds_vectors(column: Column) -> bool:
    sample = column.sample
    if column.key in names.VECTOR and cells.is_text(sample):
        return any(re.match(r"[\[(]|[-+\d.eE]+[, ]+[-+\d.]", value or "") for value in sample.to_pylist())
    # Most cells are one short number, and a table may have thousands of columns.
    return not (cells.is_text(sample) and len(sample[0].as_py() or "") < 5) and cells.is_vector(sample)


def _vector_column(roles: Roles, measures: int) -> list[Column]:
    """A `centroid` beside many measures is no vector of features, unlike a `clip` beside two scores."""
    usual = [column for column in roles.free if column.key in names.VECTOR and not column.is_numeric]
    found = [
        column for column in usual or roles.free if column.key not in names.DRAWN and _holds_vectors(column)
    ]
    if usual and not found:
        fault = f"{usual[0]} must hold one list of numbers in each row, and a row for each instance."
        raise roles.question(fault, " If it holds no features, use ", META.option())
    found = [column for column in found if usual or cells.vector_width(column.sample) > measures]
    if len(found) > 1:
        raise roles.question(f"there are vectors in {listing(found)}. Choose with ", FEATURE.option())
    return found


def _give_leading_label_and_bag(roles: Roles) -> None:
    """The benchmark sets come without a header: a two-valued label and a bag id, then the features."""

    def fits(label: Column, bag: Column) -> bool:
        labels, bags = label.sample.to_pylist(), bag.sample.to_pylist()
        spellings = {(label_text(text) or "").casefold() for text in labels} - {""}
        is_binary = any(spellings <= set(pair) for pair in (*CODES, *NAMES))
        follows_bags = len(set(zip(bags, labels, strict=True))) == len(set(bags)) < len(bags)
        return roles[LABEL] in ([], [label]) and is_binary and follows_bags and bag.is_whole

    fitting = [two for two in (roles.columns[:2], roles.columns[1::-1]) if roles.columns[2:] and fits(*two)]
    if len(fitting) != 1:
        advice = "there is no header. Add one, or give the columns by number, such as "
        raise roles.question(advice, BAG.option("1"), " and ", LABEL.option("2"))
    roles.give(LABEL, [] if roles[LABEL] else fitting[0][:1])
    roles.give(BAG, fitting[0][1:])
