"""What both forms of bags must satisfy. Each check costs a bag a few microseconds at most."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
from marshmallow import ValidationError
from numpy.typing import NDArray

from nextbag_schemas import limits
from nextbag_schemas.bags import BagDetails
from nextbag_schemas.instances import first_bad_value
from nextbag_schemas.labels import Classes
from nextbag_service.errors import bad_field
from nextbag_store.events import Label
from nextbag_store.matrices import Matrix
from nextbag_store.segments import IncomingBags, Record

DETAIL_FIELDS = BagDetails().fields
FLOAT16, FLOAT32 = np.dtype("<f2"), np.dtype("<f4")
_KEPT = ("group", "meta", "instance_meta")


def check_count(bags: int, most_bags: int) -> None:
    if not 1 <= bags <= most_bags:
        raise bad_field("bags", f"One call takes from 1 to {most_bags:,} bags, not {bags:,}.")


def check_width(bag_id: str, features: int, wanted: int | None, whose: str = "session's") -> None:
    if wanted not in (None, features):
        message = f"Has the wrong width: {features} features, where the {whose} bags have {wanted}."
        raise bad_field("instances", message, bag_id)


def is_blank(value: Any) -> bool:
    """A table's empty cell, as NumPy and pandas write it."""
    return value is None or value == "" or (isinstance(value, float) and math.isnan(value))


@dataclass
class Records(Sequence[Record]):
    """The bags' ids and details by column: a dict for each of a million bags would outweigh the rest."""

    bag_ids: list[str]
    columns: dict[str, dict[int, Any]] = field(default_factory=lambda: {name: {} for name in DETAIL_FIELDS})

    def __len__(self) -> int:
        return len(self.bag_ids)

    def __getitem__(self, position: Any) -> Any:
        kept = {name: value for name in _KEPT if (value := self.columns[name].get(position))}
        return {"bag_id": self.bag_ids[position]} | kept

    def __iter__(self) -> Iterator[Record]:
        if any(self.columns[name] for name in _KEPT):
            return map(self.__getitem__, range(len(self)))
        return cast(Iterator[Record], ({"bag_id": bag_id} for bag_id in self.bag_ids))

    def add(self, name: str, values: Iterable[Any], place: str) -> None:
        """Takes one detail of every bag, through its field of the schema. `place` formats a position."""
        column, load = self.columns[name], DETAIL_FIELDS[name].deserialize
        for position, value in enumerate(values):
            if not is_blank(value):
                try:
                    column[position] = load(value)
                except ValidationError as error:
                    message = " ".join(error.messages)
                    raise bad_field(place.format(position), message, self.bag_ids[position]) from None

    def add_details(self, details: Sequence[Mapping[str, Any]], array: str) -> None:
        for name in sorted(DETAIL_FIELDS.keys() & set().union(*details)):
            self.add(name, (each.get(name) for each in details), f"{array}[{{}}].{name}")


@dataclass(frozen=True)
class Intake:
    bags: IncomingBags
    given_labels: Mapping[int, Any]

    def labels(self, classes: Classes) -> dict[int, Label]:
        if len(self.given_labels) > limits.LABELS_PER_UPLOAD:
            message = f"One call takes up to {limits.LABELS_PER_UPLOAD:,}, not {len(self.given_labels):,}."
            raise bad_field("labels", message)
        labels = {}
        for position, label in self.given_labels.items():
            try:
                labels[position] = classes.parse(label)
            except ValidationError as error:
                raise bad_field("label", error.messages[0], self.bags.records[position]["bag_id"]) from None
        return dict(sorted(labels.items()))


def finite_blocks(
    blocks: Iterable[NDArray[Any]], records: Records, offsets: NDArray[np.int64]
) -> Iterator[NDArray[Any]]:
    start = 0
    for block in blocks:
        if bad := first_bad_value(block):
            position = int(np.searchsorted(offsets, start + bad[0], side="right")) - 1
            message = f"Instance {start + bad[0] - offsets[position]} {bad[1]}"
            raise bad_field("instances", message, records.bag_ids[position])
        start += len(block)
        yield block


def checked(
    records: Records,
    offsets: NDArray[np.int64],
    features: int,
    dtype: np.dtype[Any],
    row_blocks: Iterable[Matrix],
    sparse: bool = False,
) -> Intake:
    bag_ids = records.bag_ids
    for bag_id in (min(bag_ids, key=len), max(bag_ids, key=len)):
        if not 1 <= len(bag_id) <= limits.BAG_ID_CHARACTERS:
            message = f"An id has from 1 to {limits.BAG_ID_CHARACTERS:,} characters, not {len(bag_id):,}."
            raise bad_field("bag_id", f"{message} This is bag {bag_ids.index(bag_id)} of the call.", bag_id)
    if len(set(bag_ids)) < len(bag_ids):
        [(bag_id, _)] = Counter(bag_ids).most_common(1)
        raise bad_field("bag_id", "The same id is used twice in this call.", bag_id)
    for position, entries in records.columns["instance_meta"].items():
        if len(entries) != (size := offsets[position + 1] - offsets[position]):
            message = f"Has {len(entries):,} entries for {size:,} instances."
            raise bad_field("instance_meta", message, bag_ids[position])
    return Intake(
        IncomingBags(records, offsets, features, dtype, row_blocks, sparse), records.columns["label"]
    )
