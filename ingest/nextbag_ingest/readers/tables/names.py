"""The usual names of columns. Each role lists its names in ranks: the first rank with a match wins."""

import re
from collections.abc import Collection, Sequence

from nextbag_ingest.options import ReadOptions
from nextbag_ingest.text import column_key


def _naming(*things: str) -> frozenset[str]:
    return frozenset(thing + end for thing in things for end in ("", "_id", "id", "_ids", "_name", "name"))


Ranks = Sequence[frozenset[str]]
BAG: Ranks = (
    _naming("bag"),
    _naming("slide", "wsi", "image", "img", "photo", "molecule", "recording", "video", "doc", "document")
    | _naming("file")
    | {"path", "file_path", "filepath", "image_path"},
    frozenset({"id", "sample_id"}),
    frozenset({"name", "sample"}),
)
LABEL: Ranks = (
    frozenset({"bag_label", "bag_labels", "slide_label"}),
    frozenset({"label", "labels"}),
    frozenset({"class", "class_label", "class_name", "target", "category", "diagnosis", "y"}),
)
# Beside a patient, a bare `group` is more often the arm of a study.
GROUP: Ranks = (
    _naming("group") - {"group"},
    _naming("patient"),
    _naming("case", "subject"),
    frozenset({"group", "groups"}),
)
DOCUMENT = _naming("bag", "doc", "document", "file") | {"id", "path", "file_path", "filepath"}
"""The bag columns whose rows are known to be parts of one document."""
SPLIT = frozenset({"fold", "split", "set", "subset"})
TEXT: Ranks = (
    frozenset({"text"}),
    frozenset({"body", "content", "abstract", "review", "article", "sentence"}),
    frozenset({"abstract_note"}),
)
TITLE = frozenset({"title", "article_title", "document_title", "primary_title", "item_title"})
CITED = {
    "authors": ("authors", "author", "author_names", "author_s", "author_full_names", "first_authors"),
    "source": (
        "journal",
        "source_title",
        "publication_title",
        "journal_book",
        "journal_name",
        "journal_title",
        "secondary_title",
        "publication",
        "pubtitle",
        "venue",
        "source",
    ),
    "year": ("year", "publication_year", "published_year", "pub_year", "publication_date", "date"),
    "doi": ("doi", "item_doi", "digital_object_identifier"),
    "pmid": ("pmid", "pubmed_id", "pub_med_id", "medline_pmid"),
}
"""The columns of a citation, best first."""
RECORD = frozenset({"record_id"})
INCLUDED = frozenset({"included", "label_included", "final_included", "included_label", "asreview_label"})
"""The id and the label of a screening table. They count only where there are documents."""
CITATION = re.compile(r"(^|_)(year|volume|issue|pages?|pmid|cited|included)(_|$)")
"""Numbers that describe a publication, and are no features of it."""
VECTOR = frozenset({"embedding", "embeddings", "features", "feature", "vector", "instances"})
PLACES = {
    "window": [("start", "end"), ("start_s", "end_s"), ("start_time", "end_time")],
    "coords": [("x", "y"), ("coord_x", "coord_y"), ("x_coord", "y_coord"), ("tile_x", "tile_y")],
}
DRAWN = frozenset({"box", "bbox", "outline", "span", "window", "coords"})
"""Lists of numbers that tell where an instance is, not what it is like."""
POSITION = re.compile(r"(|[a-z]|col|column|var|field)_?\d+")
FEATURE_STEMS = ("f", "feat", "feature")
NO_FEATURE = re.compile(
    r"(^|_)(id|ids|idx|index|uuid|name|label|labels|class|target|fold|split|unnamed)(_|\d*$)"
    r"|^(|instance|row|patch|tile|segment|region|frame|no|number|y_true|y_pred|gt|ground_truth|outcome)$"
)
"""Of whole numbers. With fractions, a `refractive_index` or a `target_distance` is a measure."""
NEVER_A_FEATURE = re.compile(r"(^|_)(id|label|y_true|y_pred)$")


def is_id_or_label(key: str, whole: bool) -> bool:
    usual = any(key in rank for ranks in (BAG, LABEL, GROUP) for rank in ranks)
    return usual or bool((NO_FEATURE if whole else NEVER_A_FEATURE).search(key))


def is_citation(keys: Collection[str]) -> bool:
    return not TITLE.isdisjoint(keys) and any(
        key in keys for part in ("authors", "doi") for key in CITED[part]
    )


def header_keys(options: ReadOptions) -> set[str]:
    """The keys by which a row is known to be the header."""
    given = (options.bag_column, options.label_column, options.group_column, *options.text_column)
    usual = {key for ranks in (BAG, LABEL, GROUP, TEXT, [RECORD, TITLE]) for rank in ranks for key in rank}
    return (usual - {"y"}) | VECTOR | {column_key(name) for name in given if name is not None}
