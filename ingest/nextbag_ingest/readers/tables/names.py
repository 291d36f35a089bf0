"""The usual names of columns. Each role lists its names in ranks: the first rank with a match wins."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from nextbag_ingest.errors import ReadError
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers.tables.opening import Table
from nextbag_ingest.rows import column_key
from nextbag_ingest.text import listing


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
)
VECTOR = frozenset({"embedding", "embeddings", "features", "feature", "vector", "instances"})
PLACES = {
    "window": [("start", "end"), ("start_s", "end_s"), ("start_time", "end_time")],
    "coords": [("x", "y"), ("coord_x", "coord_y"), ("x_coord", "y_coord"), ("tile_x", "tile_y")],
}
DRAWN = frozenset({"box", "bbox", "outline", "span", "window", "coords"})
"""Lists of numbers that tell where an instance is, not what it is like."""
NO_FEATURE = re.compile(
    r"(^|_)(id|ids|idx|index|uuid|name|label|labels|class|target|fold|split|unnamed)(_|\d*$)"
    r"|^(|instance|row|patch|tile|segment|region|frame|no|number|y_true|y_pred|gt|ground_truth|outcome)$"
)
"""Of whole numbers. With fractions, a `refractive_index` or a `target_distance` is a measure."""
NEVER_A_FEATURE = re.compile(r"(^|_)(id|label|y_true|y_pred)$")


def header_keys(options: ReadOptions) -> set[str]:
    """The keys by which a row is known to be the header."""
    given = (options.bag_column, options.label_column, options.group_column, options.text_column)
    usual = {key for ranks in (BAG, LABEL, GROUP, TEXT) for rank in ranks for key in rank}
    return (usual - {"y"}) | VECTOR | {column_key(name) for name in given if name is not None}


class Columns:
    """A table's columns, each of which is given one role."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.keys = [column_key(name) for name in table.names]
        self.free = dict.fromkeys(range(len(self.keys)))

    def has(self, name: str | None) -> bool:
        return name is not None and column_key(name) in self.keys

    def named(self, name: str | None, option: str) -> int | None:
        """The column that the user named."""
        if name is None:
            return None
        found = self._called(name)
        if not found:
            raise self._absent(name, option)
        self.free.pop(self._only(found, option), None)
        return found[0]

    def matching(self, patterns: Sequence[str], option: str) -> list[int]:
        found: set[int] = set()
        for pattern in patterns:
            matches = self._called(pattern) or [
                at for at, name in enumerate(self.table.names) if fnmatchcase(name.lower(), pattern.lower())
            ]
            if not matches:
                raise self._absent(pattern, option)
            found.update(matches)
        return self.take(sorted(found & self.free.keys()))

    def usual(self, ranks: Ranks, option: str) -> int | None:
        for rank in ranks:
            # Beside an `x`, a `y` is a position.
            found = [at for at in self.free if self.keys[at] in (rank - {"y"} if "x" in self.keys else rank)]
            if found:
                return self.take([self._only(found, option)])[0]
        return None

    def is_id_or_label(self, at: int, whole: bool) -> bool:
        key = self.keys[at]
        if key == "y":
            return "x" not in self.keys
        usual = any(key in rank for ranks in (BAG, LABEL, GROUP) for rank in ranks)
        return usual or bool((NO_FEATURE if whole else NEVER_A_FEATURE).search(key))

    def take(self, columns: list[int]) -> list[int]:
        for at in columns:
            del self.free[at]
        return columns

    def listing(self, columns: Sequence[int]) -> str:
        return listing(self.name(at) for at in columns)

    def name(self, at: int) -> str:
        name = self.table.names[at]
        return f"column {at + 1}" if self.table.headerless or not name else name

    def _called(self, name: str) -> list[int]:
        if "*" in name:
            return []
        exact = [at for at, other in enumerate(self.table.names) if other == name]
        return exact or [at for at, key in enumerate(self.keys) if key == column_key(name)]

    def _only(self, found: list[int], option: str) -> int:
        if len(found) > 1:
            same = len({self.table.names[at] for at in found}) == 1
            advice = "Rename one." if same else f"Choose one with {option}."
            raise ReadError(f"{self.table.name}: several columns fit: {self.listing(found)}. {advice}")
        return found[0]

    def _absent(self, name: str, option: str) -> ReadError:
        return ReadError(
            f"{self.table.name} has no column {name!r} for {option}. It has {listing(self.table.names, 12)}."
        )
