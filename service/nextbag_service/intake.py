"""Turns a request's bags, as JSON or npz, into checked bags for the store."""

import contextlib
import math
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from flask import g, request
from marshmallow import ValidationError
from numpy.typing import NDArray

from nextbag_schemas import limits
from nextbag_schemas.bags import BagDetails, NewBags
from nextbag_schemas.instances import first_bad_value, shape_fault
from nextbag_schemas.labels import Classes, as_class_name
from nextbag_service.body import limit_body, parse_json, read_json
from nextbag_service.context import service
from nextbag_service.errors import BadBag
from nextbag_service.npz import Npz
from nextbag_service.routing import BINARY
from nextbag_store.events import Label
from nextbag_store.segments import IncomingBags, Record

NPZ_TYPE = "application/x-npz"
BAGS_BODY = {
    "required": True,
    "content": {"application/json": {"schema": NewBags, "example": NewBags.example}, NPZ_TYPE: BINARY},
}
_RECORD_FIELDS = ("bag_id", "group", "meta", "instance_meta")
_FLOAT16, _FLOAT32 = np.dtype("<f2"), np.dtype("<f4")

Details = dict[str, Any]


@dataclass(frozen=True)
class Intake:
    bags: IncomingBags
    given_labels: Mapping[int, Any]

    def labels(self, classes: Classes) -> dict[int, Label]:
        labels = {}
        for position, label in self.given_labels.items():
            try:
                labels[position] = classes.parse(label)
            except ValidationError as error:
                raise BadBag(self.bags.records[position]["bag_id"], "label", error.messages[0]) from None
        return labels


@contextlib.contextmanager
def receiving_bags(most_bags: int) -> Iterator[Intake]:
    if request.mimetype != NPZ_TYPE:
        yield _from_json(most_bags)
        return
    limit_body(limits.NPZ_BYTES, "Send the bags in several uploads.")
    with tempfile.TemporaryFile(dir=service().store.blobs.files.scratch) as spool:
        yield _from_npz(Npz(request.stream, spool), most_bags)


def _check_count(bags: int, most_bags: int) -> None:
    if not 1 <= bags <= most_bags:
        raise ValidationError({"bags": [f"One call takes from 1 to {most_bags:,} bags, not {bags:,}."]})


def _from_json(most_bags: int) -> Intake:
    body = read_json(limits.JSON_UPLOAD_BYTES, f"Send large pools as {NPZ_TYPE}, as the SDK does.")
    if isinstance(body, dict) and isinstance(body.get("bags"), list):
        _check_count(len(body["bags"]), most_bags)
    bags = NewBags().load(body)["bags"]
    matrices = [bag["instances"] for bag in bags]
    [(features, _)] = Counter(matrix.shape[1] for matrix in matrices).most_common(1)
    for bag, matrix in zip(bags, matrices, strict=True):
        if matrix.shape[1] != features:
            message = f"Wrong width: {matrix.shape[1]} features, where the other bags have {features}."
            raise BadBag(bag["bag_id"], "instances", message)
    return _intake(bags, np.cumsum([0, *map(len, matrices)]), features, _FLOAT32, matrices)


def _from_npz(npz: Npz, most_bags: int) -> Intake:
    instances, offsets_member = npz.member("instances", "fiub", (2,)), npz.member("offsets", "iu")
    count = offsets_member.shape[0] - 1
    _check_count(count, most_bags)
    offsets, (rows, features) = offsets_member.whole().astype(np.int64), instances.shape
    bags = _npz_details(npz, count)

    sizes = np.diff(offsets)
    if offsets[0] != 0 or offsets[-1] != rows or sizes.min() < 0 or offsets.min() < 0:
        raise ValidationError({"offsets": [f"Must rise from 0 to the number of instances, {rows:,}."]})
    for position in (sizes.argmin(), sizes.argmax()):
        if fault := shape_fault(int(sizes[position]), features):
            raise BadBag(bags[position]["bag_id"], "instances", fault)

    def checked_blocks() -> Iterator[NDArray[Any]]:
        start = 0
        for block in instances.row_blocks(service().store.blobs.files.scratch):
            if bad := first_bad_value(block):
                position = int(np.searchsorted(offsets, start + bad[0], side="right")) - 1
                message = f"Instance {start + bad[0] - offsets[position]} {bad[1]}"
                raise BadBag(bags[position]["bag_id"], "instances", message)
            start += len(block)
            yield block

    dtype = _FLOAT16 if instances.dtype.name == "float16" else _FLOAT32
    return _intake(bags, offsets, features, dtype, checked_blocks())


def _is_blank(value: Any) -> bool:
    return value == "" or (isinstance(value, float) and math.isnan(value))


def _npz_details(npz: Npz, count: int) -> list[Details]:
    bags: list[Details] = [{"bag_id": str(bag_id)} for bag_id in npz.per_bag("bag_ids", count, "USiu")]
    for name, array, kinds in (("label", "labels", "USiubf"), ("group", "groups", "USiu")):
        for bag, value in zip(bags, npz.per_bag(array, count, kinds) if array in npz else (), strict=False):
            if not _is_blank(value):
                bag[name] = value if name == "label" else as_class_name(value)
    for bag in bags:
        if not 1 <= len(bag["bag_id"]) <= limits.BAG_ID_CHARACTERS >= len(bag.get("group", "")):
            message = f"An id or a group has from 1 to {limits.BAG_ID_CHARACTERS:,} characters."
            raise BadBag(bag["bag_id"][:200], "bag_ids", message)

    if "details" in npz:
        details = parse_json(npz.member("details", "u").whole().tobytes())
        if not isinstance(details, list) or len(details) != count:
            raise ValidationError({"details": ["Must be a JSON list with one object for each bag."]})
        schema = BagDetails()
        for bag, given in zip(bags, details, strict=True):
            if given != {}:
                g.body = bag  # so that a fault names this bag
                bag |= schema.load(given)
    return bags


def _intake(
    bags: Sequence[Details],
    offsets: NDArray[np.int64],
    features: int,
    dtype: np.dtype[Any],
    row_blocks: Iterable[NDArray[Any]],
) -> Intake:
    [(bag_id, uses)] = Counter(bag["bag_id"] for bag in bags).most_common(1)
    if uses > 1:
        raise BadBag(bag_id, "bag_id", "The same id is used twice in this call.")
    for bag, size in zip(bags, np.diff(offsets).tolist(), strict=True):
        if bag.get("instance_meta") is not None and len(bag["instance_meta"]) != size:
            message = f"Has {len(bag['instance_meta']):,} entries for {size:,} instances."
            raise BadBag(bag["bag_id"], "instance_meta", message)
    records = [
        cast(Record, bag if len(bag) == 1 else {name: bag[name] for name in _RECORD_FIELDS if bag.get(name)})
        for bag in bags
    ]
    labels = {position: bag["label"] for position, bag in enumerate(bags) if bag.get("label") is not None}
    return Intake(IncomingBags(records, offsets, features, dtype, row_blocks), labels)
