"""Properties of the two forms of bags, without a server."""

import io
import json
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from werkzeug.exceptions import HTTPException

from nextbag_schemas.bags import NewBag
from nextbag_service.body import UPLOAD, parse_json
from nextbag_service.errors import Faults
from nextbag_service.intake.json_form import from_json
from nextbag_service.intake.npz_file import Npz
from nextbag_service.intake.npz_form import from_npz
from tests.service.wire import npz

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)

names = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=4)
any_json = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | st.floats() | names,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(names, inner, max_size=2),
    max_leaves=4,
)


def unpacked(intake):
    bags = intake.bags
    rows = np.concatenate([np.array(block, bags.dtype) for block in bags.row_blocks])
    assert rows.shape == (bags.offsets[-1], bags.features)
    assert np.isfinite(rows).all()
    assert np.diff(bags.offsets).min() > 0
    return (
        list(bags.records),
        dict(intake.given_labels),
        [bag.tolist() for bag in np.split(rows, bags.offsets[1:-1])],
    )


def read_json(content):
    return unpacked(from_json(parse_json(content, "The body", UPLOAD), 1000, None))


def read_npz(content):
    return unpacked(from_npz(Npz(io.BytesIO(content), len(content), Path(tempfile.gettempdir())), 1000, None))


def read_or_refused(read, content):
    try:
        return read(content)
    except (Faults, HTTPException):
        return None


@st.composite
def pools(draw):
    bag_ids, features = draw(st.lists(names, min_size=1, max_size=4, unique=True)), draw(st.integers(1, 3))
    dtype = draw(st.sampled_from(["<f2", "<f4", ">f4", "<f8", "u1", ">i2"]))
    elements = {"min_value": -1024, "max_value": 1024} if "f" in dtype else None
    bags = [
        {
            "bag_id": bag_id,
            "instances": draw(arrays(dtype, (draw(st.integers(1, 3)), features), elements=elements)),
        }
        | draw(st.fixed_dictionaries({}, optional={"label": names, "group": names}))
        for bag_id in bag_ids
    ]
    return bags, dtype


@seeded
@given(pools(), st.sampled_from("CF"), st.sampled_from([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED]))
def test_both_forms_give_the_bags_that_were_sent(pool, order, compression):
    bags, dtype = pool
    as_json = read_json(json.dumps({"bags": bags}, default=np.ndarray.tolist).encode())
    as_npz = npz(
        compression,
        instances=np.array(np.concatenate([bag["instances"] for bag in bags]), dtype, order=order),
        offsets=np.cumsum([0, *(len(bag["instances"]) for bag in bags)]),
        **{f"{name}s": [bag.get(name, "") for bag in bags] for name in ("bag_id", "label", "group")},
    )
    assert as_json == read_npz(as_npz)
    assert as_json == (
        [{name: bag[name] for name in ("bag_id", "group") if name in bag} for bag in bags],
        {position: bag["label"] for position, bag in enumerate(bags) if "label" in bag},
        [bag["instances"].astype(np.float32).tolist() for bag in bags],
    )


@pytest.mark.parametrize("order", "CF")
def test_a_matrix_of_many_blocks_arrives_whole_and_its_fault_is_placed(order):
    rows = np.asarray(np.random.default_rng(0).random((2200, 1000)), order=order)
    content = npz(instances=rows, offsets=[0, 7, 2200], bag_ids=["a", "b"])
    intake = from_npz(Npz(io.BytesIO(content), len(content), Path(tempfile.gettempdir())), 2, None)
    assert np.array_equal(np.concatenate(list(intake.bags.row_blocks)), rows)
    rows[2190, 5] = np.nan
    with pytest.raises(Faults, match=r"Instance 2183 holds NaN as feature 5.*'b'"):
        read_npz(npz(instances=rows, offsets=[0, 7, 2200], bag_ids=["a", "b"]))


@settings(seeded, max_examples=300)
@given(
    st.sampled_from([*NewBag().fields, "other", "row", "number"]),
    any_json.filter(lambda value: value == value),  # NaN stands for a detail left out
    st.sampled_from([0, 63, 64, 69]),
)
def test_the_quick_checks_refuse_exactly_what_the_schema_does(part, value, position):
    bags = [{"bag_id": f"bag-{number}", "instances": [[0.5, 0], [1, 2]]} for number in range(70)]
    rows = {"row": [[0.5, 0], value], "number": [[0.5, 0], [value, 2]]}
    bags[position] |= {"instances": rows[part]} if part in rows else {part: value}
    schema_faults = NewBag().faults(bags[position])
    try:
        read_json(json.dumps({"bags": bags}).encode())
    except Faults as error:
        [first, *_] = error.faults
        assert part == "bag_id" or first["bag_id"] == f"bag-{position}"
        assert schema_faults or "wrong width" in first["message"] or "entries for" in first["message"]
    else:
        assert not schema_faults


@seeded
@given(any_json | st.fixed_dictionaries({"bags": any_json}, optional={"more": any_json}))
def test_json_that_is_not_bags_is_refused_with_a_fault(body):
    with pytest.raises(Faults) as refusal:
        read_json(json.dumps(body).encode())
    assert refusal.value.faults


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_damaged_npz_is_refused_or_read_as_it_was(compression):
    content = npz(compression, instances=np.arange(6.0).reshape(3, 2), offsets=[0, 1, 3], bag_ids=["a", "b"])
    whole = read_npz(content)
    for position, byte in enumerate(content):
        assert read_or_refused(read_npz, content[:position]) is None
        for damage in (byte ^ 1, byte ^ 0xFF):
            damaged = content[:position] + bytes([damage]) + content[position + 1 :]
            assert read_or_refused(read_npz, damaged) in (None, whole)


@settings(seeded, max_examples=300)
@given(
    name=st.sampled_from(["instances", "offsets", "bag_ids", "labels", "groups", "details"]),
    descr=st.sampled_from(
        [
            "<f4",
            "<f16",
            ">u8",
            "|u1",
            "|b1",
            "<U1",
            ">U1",
            "|S4",
            "|S0",
            "O",
            "<c8",
            "<M8[s]",
            "2f4",
            [("a", "f4")],
            7,
        ]
    ),
    shape=st.lists(st.sampled_from([1, 1, 2, 0, -1, 2**64, True, 1.0]), max_size=3).map(tuple) | any_json,
    by_columns=st.booleans(),
    data=st.sampled_from([0, 1, 2, 4, 8, 16]).flatmap(lambda size: st.binary(min_size=size, max_size=size)),
)
def test_any_header_is_refused_or_gives_usable_bags(name, descr, shape, by_columns, data):
    header = ascii({"descr": descr, "fortran_order": by_columns, "shape": shape}).encode()
    member = (b"\x93NUMPY\1\0", len(header).to_bytes(2, "little"), header, data)
    if read := read_or_refused(read_npz, npz(**{name: member})):
        assert json.dumps(read[0], ensure_ascii=False).encode()
