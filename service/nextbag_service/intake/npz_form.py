"""Bags as an npz file. The instances are checked as they are stored, and never held whole."""

from typing import Any

import numpy as np

from nextbag_schemas import limits
from nextbag_schemas.bags import BagDetails
from nextbag_schemas.instances import shape_fault
from nextbag_service.body import UPLOAD, in_turn, parse_json
from nextbag_service.errors import bad_field, from_messages
from nextbag_service.intake.checks import (
    DETAIL_FIELDS,
    FLOAT16,
    FLOAT32,
    Intake,
    Records,
    check_count,
    check_width,
    checked,
    finite_blocks,
)
from nextbag_service.intake.npz_file import NUMBERS, TEXT, WHOLE_NUMBERS, Array, Npz
from nextbag_service.intake.sparse_form import sparse_rows, sparse_shape


def _per_bag(npz: Npz, name: str, bags: int, kinds: str) -> list[Any]:
    array = npz.array(name, kinds, limits.NPZ_SIDE_ARRAY_BYTES)
    if array.shape[0] != bags:
        raise bad_field(name, f"Has the shape {array.shape}, but `offsets` describes {bags:,} bags.")
    return array.tolist()


def _add_details(array: Array, records: Records) -> None:
    details = parse_json(b"".join(block.data for block in array.blocks()), "`details`", UPLOAD)
    if not isinstance(details, list) or len(details) != len(records):
        raise bad_field("details", "Must be a JSON list with one object for each bag.")
    for position, given in enumerate(details):
        if type(given) is not dict or not given.keys() <= DETAIL_FIELDS.keys():
            messages = BagDetails().faults(given)
            raise from_messages(messages, None, f"details[{position}]", records.bag_ids[position])
    records.add_details(details, "details")


def _records(npz: Npz, bags: int) -> Records:
    records = Records(list(map(str, _per_bag(npz, "bag_ids", bags, TEXT + WHOLE_NUMBERS))))
    if "labels" in npz:
        records.add("label", _per_bag(npz, "labels", bags, TEXT + NUMBERS), "labels[{}]")
    if "groups" in npz:
        groups = _per_bag(npz, "groups", bags, TEXT + WHOLE_NUMBERS)
        records.add("group", map(str, groups), "groups[{}]")
    if "details" in npz:
        details = npz.array("details", "u", UPLOAD.max_bytes)
        in_turn(details.shape[0], lambda: _add_details(details, records))
    return records


def from_npz(npz: Npz, most_bags: int, session_features: int | None) -> Intake:
    is_sparse = "indptr" in npz and "instances" not in npz
    instances = None if is_sparse else npz.array("instances", NUMBERS, limits.NPZ_BYTES, dimensions=2)
    rows, features = instances.shape if instances else sparse_shape(npz)
    starts = npz.array("offsets", WHOLE_NUMBERS, limits.NPZ_SIDE_ARRAY_BYTES)
    check_count(max(0, starts.shape[0] - 1), most_bags)
    offsets = np.concatenate(list(starts.blocks())).astype(np.int64)
    sizes = np.diff(offsets)
    if offsets[0] != 0 or offsets[-1] != rows or sizes.min() < 0 or offsets.min() < 0:
        raise bad_field("offsets", f"Must rise from 0 to the number of instances, {rows:,}.")

    records = _records(npz, len(sizes))
    most_features = limits.SPARSE_FEATURES if is_sparse else limits.FEATURES
    for position in (sizes.argmin(), sizes.argmax()):
        if fault := shape_fault(int(sizes[position]), features, most_features):
            raise bad_field("instances", fault, records.bag_ids[position])
    check_width(records.bag_ids[0], features, session_features)
    if not instances:
        return checked(
            records, offsets, features, FLOAT32, [sparse_rows(npz, records, offsets, features)], sparse=True
        )
    dtype = FLOAT16 if instances.dtype.name == "float16" else FLOAT32
    return checked(records, offsets, features, dtype, finite_blocks(instances.row_blocks(), records, offsets))
