"""Rows, in any order, gathered into bags that agree on their label and group."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nextbag_ingest.classes import label_text
from nextbag_ingest.contents import Contents, Entry, Loaded, Matrix, as_features
from nextbag_ingest.errors import ReadError
from nextbag_ingest.rows.cells import distinct_texts, json_values
from nextbag_ingest.rows.spill import Columns, Spill
from nextbag_ingest.text import tidy

Numbers = NDArray[np.int64]
SHOWN_FAULTS = 5
UNSET = -1
_ROUNDED = re.compile(r"\d([.,]\d{1,8})?E\+[1-9]\d")


@dataclass(slots=True)
class Block:
    """Some rows of an input, each an instance. `rows` numbers them for messages."""

    rows: Numbers
    bag: pa.Array
    instances: NDArray[Any]
    label: pa.Array | None = None
    group: pa.Array | None = None
    meta: Mapping[Any, pa.Array] = field(default_factory=dict)
    explain: Callable[[int, int], str] = lambda row, feature: f"feature {feature + 1} is missing or infinite"


class Vocabulary:
    """Numbers the values of a column in order of appearance."""

    def __init__(self, clean: Callable[[str], str | None]) -> None:
        self.values: list[str] = []
        self._clean = clean
        self._numbers: dict[str, int] = {}

    def encode(self, column: pa.Array) -> Numbers:
        texts, indices = distinct_texts(column)
        known = self._numbers
        numbers = [known[text] if text in known else self._add(text) for text in texts]
        return np.array(numbers, np.int64)[indices]

    def _add(self, text: str) -> int:
        value = self._clean(text)
        if value is not None and value not in self._numbers:
            self._numbers[value] = len(self.values)
            self.values.append(value)
        self._numbers[text] = UNSET if value is None else self._numbers[value]
        return self._numbers[text]


class PerBag:
    """The first value that each bag has in a column, and the row that gave it."""

    def __init__(self, clean: Callable[[str], str | None] = str) -> None:
        self.vocabulary = Vocabulary(clean)
        self.numbers = np.empty(0, np.int64)
        self.rows = np.empty(0, np.int64)
        self.originals: list[Any] = []
        """The vocabulary's values, with the types that they have in the table."""

    def add(self, rows: Numbers, bags: Numbers, column: pa.Array) -> list[tuple[int, str]]:
        """Returns the first few rows that contradict their bag, by position, with their values."""
        numbers = self.vocabulary.encode(column)
        distinct, firsts = np.unique(numbers, return_index=True)
        self.originals += json_values(column.take(firsts[distinct >= len(self.originals)]))
        self.numbers, self.rows = _grown(self.numbers, bags, UNSET), _grown(self.rows, bags, UNSET)
        fresh = np.flatnonzero((numbers != UNSET) & (self.numbers[bags] == UNSET))
        first = fresh[np.unique(bags[fresh], return_index=True)[1]]
        self.numbers[bags[first]], self.rows[bags[first]] = numbers[first], rows[first]
        clashes = np.flatnonzero((numbers != UNSET) & (numbers != self.numbers[bags]))[: SHOWN_FAULTS + 1]
        return [(at, self.vocabulary.values[numbers[at]]) for at in clashes]

    def value(self, bag: int) -> str | None:
        unset = bag >= len(self.numbers) or self.numbers[bag] == UNSET
        return None if unset else self.vocabulary.values[self.numbers[bag]]


class Grouping:
    def __init__(self, name: str) -> None:
        self.name = name
        self.ids = Vocabulary(lambda text: tidy(text) or None)
        self.features = 0
        self._spill = Spill()
        self._sizes = np.empty(0, np.int64)
        spellings: dict[str, str] = {}

        def spelling(text: str) -> str | None:
            label = "-" if text.strip() == "-" else label_text(text)
            return label and spellings.setdefault(label.casefold(), label)

        self._labels = PerBag(spelling)
        self._groups = PerBag(lambda text: label_text(text) and tidy(text))
        self._faults: list[tuple[int, str]] = []

    @property
    def sizes(self) -> Numbers:
        return self._sizes[: len(self.ids.values)]

    def add(self, block: Block) -> Numbers:
        """Returns the number of each row's bag."""
        known_bags = len(self.ids.values)
        bags, instances = self.ids.encode(block.bag), as_features(block.instances)
        for bag_id in filter(_ROUNDED.fullmatch, self.ids.values[known_bags:]):
            row = block.rows[bags == self.ids.values.index(bag_id)][0]
            raise ReadError(
                f"{self.name}, row {row}: a spreadsheet has rounded the bag id to {bag_id}, so bags may have "
                "merged. Format the column as text, and save it again from the original."
            )
        self.features = instances.shape[1]
        if not (finite := np.isfinite(instances)).all():
            for at in np.flatnonzero(~finite.all(axis=1))[: SHOWN_FAULTS + 1]:
                self._faults.append((block.rows[at], block.explain(at, int(finite[at].argmin()))))
        if len(nameless := block.rows[bags == UNSET][: SHOWN_FAULTS + 1]):
            self._faults += [(row, "the bag id is missing") for row in nameless]
            self._raise_faults()
        tracked = (("label", self._labels, block.label), ("group", self._groups, block.group))
        for role, known, column in tracked:
            for at, value in [] if column is None else known.add(block.rows, bags, column):
                bag_id, earlier = self.ids.values[bags[at]], known.value(bags[at])
                clash = f"has the {role} {value!r}, but {earlier!r} in row {known.rows[bags[at]]}"
                self._faults.append((block.rows[at], f"bag {bag_id!r} {clash}"))
        if len(self._faults) > SHOWN_FAULTS:
            self._raise_faults()
        self._sizes = _grown(self._sizes, bags, 0)
        np.add.at(self._sizes, bags, 1)
        self._spill.add(bags, instances, block.meta)
        return bags

    def entries(self) -> list[Entry]:
        self._raise_faults()
        # A dash is a class only where a plus is one.
        blank = None if "+" in self._labels.vocabulary.values else "-"
        bags = range(len(self.sizes))
        labels = (None if label == blank else label for label in map(self._labels.value, bags))
        return list(map(Entry, self.ids.values, self.sizes.tolist(), labels, map(self._groups.value, bags)))

    def bags(self, numbers: Sequence[int], meta: Sequence[Any]) -> Iterator[tuple[Matrix, Columns]]:
        return self._spill.bags(numbers, self.sizes, meta)

    def _raise_faults(self) -> None:
        if self._faults:
            shown = [f"row {row}: {fault}" for row, fault in sorted(self._faults)[:SHOWN_FAULTS]]
            more = ["and more"] if len(self._faults) > SHOWN_FAULTS else []
            raise ReadError(f"{self.name}, {'; '.join(shown + more)}")


def group_blocks(name: object, format: str, blocks: Iterable[Block]) -> Contents:
    """For formats that say which field is what. All `meta` stays with the instances."""
    grouping, meta = Grouping(str(name)), []
    for block in blocks:
        grouping.add(block)
        meta = list(block.meta)

    def load(numbers: Sequence[int]) -> Iterator[Loaded]:
        for instances, columns in grouping.bags(numbers, meta):
            yield Loaded(instances, records(columns))

    return Contents(format, grouping.entries(), grouping.features, load)


def records(columns: Mapping[str, list[Any]]) -> list[dict[str, Any]] | None:
    rows = (zip(columns, row, strict=True) for row in zip(*columns.values(), strict=True))
    return [{name: value for name, value in row if value not in (None, "")} for row in rows] or None


def _grown(values: Numbers, bags: Numbers, fill: int) -> Numbers:
    needed = int(bags.max()) + 1
    if needed <= len(values):
        return values
    return np.pad(values, (0, 2 * needed - len(values)), constant_values=fill)
