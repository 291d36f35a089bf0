"""Sparse instances in an npz file, as `scipy.sparse.save_npz` writes a CSR matrix. They are held whole."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextbag_schemas import limits
from nextbag_schemas.instances import first_bad_value
from nextbag_service.errors import bad_field
from nextbag_service.intake.checks import FLOAT32, Intake, Records
from nextbag_service.intake.npz_file import NUMBERS, TEXT, WHOLE_NUMBERS, Npz
from nextbag_store import matrices
from nextbag_store.matrices import Matrix


def _check_count(name: str, values: int) -> None:
    if values > limits.SPARSE_VALUES:
        message = f"Has {values:,} values; the limit is {limits.SPARSE_VALUES:,}. Send fewer bags at once."
        raise bad_field(name, message)


def _whole(npz: Npz, name: str, kinds: str) -> NDArray[Any]:
    array = npz.array(name, kinds, limits.NPZ_SIDE_ARRAY_BYTES)
    _check_count(name, array.shape[0])
    return np.concatenate([np.empty(0, array.dtype), *array.blocks()])


def sparse_shape(npz: Npz) -> tuple[int, int]:
    if "format" in npz and npz.array("format", TEXT, limits.KIB, dimensions=0).tolist() != ["csr"]:
        raise bad_field("format", "Sparse instances must be in CSR form: convert them with tocsr().")
    shape = _whole(npz, "shape", WHOLE_NUMBERS)
    if len(shape) != 2:
        raise bad_field("shape", "Must be the number of instances, then the number of features.")
    return int(shape[0]), int(shape[1])


def sparse_rows(npz: Npz, records: Records, offsets: NDArray[np.int64], features: int) -> Matrix:
    values = _whole(npz, "data", NUMBERS)
    columns, starts = (_whole(npz, name, WHOLE_NUMBERS) for name in ("indices", "indptr"))
    is_rising = len(starts) == offsets[-1] + 1 and (starts[:-1] <= starts[1:]).all()
    if not is_rising or starts[0] != 0 or starts[-1] != len(values):
        raise bad_field("indptr", f"Must give each instance's start in `data`, and end at {len(values):,}.")
    if len(columns) != len(values) or not 0 <= columns.min(initial=0) <= columns.max(initial=0) < features:
        raise bad_field("indices", f"Must give each value's feature, from 0 to {features - 1:,}.")
    with np.errstate(over="ignore"):
        rows = matrices.as_sparse(
            [values.astype(FLOAT32), columns.astype("i4"), starts.astype("i4")], features
        )
    rows.sum_duplicates()
    rows.eliminate_zeros()
    if rows.nnz and (bad := first_bad_value(rows.data[:, None], rows.indices)):
        row = int(rows.indptr.searchsorted(bad[0], "right")) - 1
        position = int(offsets.searchsorted(row, "right")) - 1
        raise bad_field(
            "instances", f"Instance {row - offsets[position]} {bad[1]}", records.bag_ids[position]
        )
    return rows


def _counted(blocks: Iterable[NDArray[Any]]) -> Iterator[NDArray[Any]]:
    values = 0
    for block in blocks:
        _check_count("instances", values := values + int(np.count_nonzero(block)))
        yield block.astype(FLOAT32)


def _densified(rows: Matrix) -> Iterator[NDArray[Any]]:
    step = 1 + limits.MIB // rows.shape[1]
    return (rows[start : start + step].toarray() for start in range(0, rows.shape[0], step))


def stored_as(intake: Intake, *, sparse: bool) -> Intake:
    """A session keeps all its bags in the form of its first ones."""
    bags = intake.bags
    if bags.sparse == sparse:
        return intake
    blocks = _counted(bags.row_blocks) if sparse else _densified(*bags.row_blocks)
    return replace(intake, bags=replace(bags, row_blocks=blocks, dtype=FLOAT32, sparse=sparse))
