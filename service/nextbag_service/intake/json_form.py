"""Bags as JSON.

Loading each bag through its schema would cost several times the parsing. So bags are checked many at a time,
and the schema is asked only to word the faults of the first bad one.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextbag_schemas import limits
from nextbag_schemas.bags import NewBag, NewBags
from nextbag_schemas.instances import pack_rows
from nextbag_service.errors import Faults, from_messages
from nextbag_service.intake.checks import (
    FLOAT32,
    Intake,
    Records,
    check_count,
    check_width,
    checked,
    finite_blocks,
)

BAGS_PER_BLOCK = 64
_BAG = NewBag()
_NAMES = _BAG.fields.keys()


def _is_well_formed(bag: Any) -> bool:
    return (
        type(bag) is dict
        and bag.keys() <= _NAMES
        and type(bag.get("bag_id")) is str
        and type(rows := bag.get("instances")) is list
        and 1 <= len(rows) <= limits.INSTANCES_PER_BAG
        and type(rows[0]) is list
        and 1 <= len(rows[0]) <= limits.FEATURES
    )


def _faults_of(bags: list[Any], position: int) -> Faults:
    return from_messages(_BAG.faults(bags[position]), bags[position], f"bags[{position}]")


def _blocks(bags: list[dict[str, Any]], features: int) -> Iterator[NDArray[Any]]:
    for start in range(0, len(bags), BAGS_PER_BLOCK):
        matrices = [bag["instances"] for bag in bags[start : start + BAGS_PER_BLOCK]]
        if (block := pack_rows(list(chain.from_iterable(matrices)), features)) is None:
            raise _faults_of(
                bags, start + [pack_rows(rows, features) is None for rows in matrices].index(True)
            )
        yield block


def from_json(body: Any, most_bags: int, session_features: int | None) -> Intake:
    bags = body.get("bags") if isinstance(body, dict) else None
    if not isinstance(bags, list) or len(body) > 1:
        envelope = body | {"bags": NewBags.example["bags"]} if isinstance(bags, list) else body
        raise from_messages(NewBags().faults(envelope))
    check_count(len(bags), most_bags)
    for position, bag in enumerate(bags):
        if not _is_well_formed(bag):
            raise _faults_of(bags, position)

    widths = [len(bag["instances"][0]) for bag in bags]
    features = session_features or Counter(widths).most_common(1)[0][0]
    if set(widths) != {features}:
        odd = next(position for position, width in enumerate(widths) if width != features)
        if pack_rows(bags[odd]["instances"], widths[odd]) is None:
            raise _faults_of(bags, odd)
        check_width(bags[odd]["bag_id"], widths[odd], features, "session's" if session_features else "other")

    records = Records([bag["bag_id"] for bag in bags])
    records.add_details(bags, "bags")
    offsets = np.cumsum([0, *(len(bag["instances"]) for bag in bags)])
    blocks = [block.astype(FLOAT32) for block in finite_blocks(_blocks(bags, features), records, offsets)]
    return checked(records, offsets, features, FLOAT32, blocks)
