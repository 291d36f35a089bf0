"""The three layouts in which multiple-instance data sets circulate as MATLAB files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import io, sparse

from nextbag_ingest.contents import Contents, check_width
from nextbag_ingest.errors import ReadError, reading
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.rows.cells import from_values
from nextbag_ingest.rows.grouping import Block, group_blocks
from nextbag_ingest.rows.table import BATCH_VALUES
from nextbag_ingest.text import listing

LABEL_VARIABLES = ("labels", "bag_labels", "label", "y")
ADVICE = (
    "In MATLAB, save plain arrays with a row for each instance: "
    "save(file, 'features', 'bag_ids', 'labels', '-v7')"
)


def read_matlab(path: Path, options: ReadOptions) -> Contents:
    with reading(path, "a MATLAB file"), path.open("rb") as file:
        if io.matlab.matfile_version(file)[0] == 2:
            raise ReadError(f"{path} is a MATLAB 7.3 file. {ADVICE}")
        variables = {
            name: value
            for name, value in io.loadmat(file, spmatrix=False).items()
            if not str(name).startswith("__")
        }
        layout, features, bag_ids, labels = _layout(path, variables)
        check_width(str(path), features.shape[1])
        for name, values in (("bag ids", bag_ids), ("labels", labels)):
            if values is not None and len(values) != features.shape[0]:
                raise ReadError(f"{path} has {len(values):,} {name} for {features.shape[0]:,} instances")
        return group_blocks(path, f"MATLAB ({layout})", _blocks(features, bag_ids, labels))


def _layout(path: Path, variables: dict[str, Any]) -> tuple[str, Any, pa.Array, pa.Array | None]:
    labels = next((_column(variables[name]) for name in LABEL_VARIABLES if name in variables), None)
    if {"features", "bag_ids"} <= variables.keys():
        bag_ids = _column(variables["bag_ids"])
        if labels is not None and len(labels) == len(bag_ids.unique()) != len(bag_ids):
            labels = labels.take(_bag_positions(path, bag_ids))
        return "features, bag_ids", variables["features"], bag_ids, labels
    for value in variables.values():
        if {"data", "nlab", "ident"} <= set(value.dtype.names or ()):
            return "PRTools", *_prtools(path, value.ravel()[0])
    cell_arrays = {
        name: v for name, v in variables.items() if v.dtype == object and name not in LABEL_VARIABLES
    }
    if len(cell_arrays) == 1:
        [(name, cell_array)] = cell_arrays.items()
        return f"cell array {name}", *_cells(path, cell_array, labels)
    if any(isinstance(value, io.matlab.MatlabOpaque) for value in variables.values()):
        raise ReadError(f"{path} holds an object of a MATLAB class, which only MATLAB can read. {ADVICE}")
    raise ReadError(f"{path} holds {listing(variables) or 'nothing'}, which is no known layout. {ADVICE}")


def _bag_positions(path: Path, bag_ids: pa.Array) -> pa.Array:
    """One label for each bag could follow the ids or the rows, so both orders must agree."""
    encoded = bag_ids.dictionary_encode()
    if not encoded.dictionary.equals(encoded.dictionary.sort()):
        raise ReadError(f"{path} has one label for each bag, but its bags are out of order. {ADVICE}")
    return encoded.indices


def _prtools(path: Path, dataset: Any) -> tuple[Any, pa.Array, pa.Array]:
    if "milbag" not in (dataset["ident"].dtype.names or ()):
        raise ReadError(f"{path} is a PRTools data set without ident.milbag, so its bags are unknown")
    names = dataset["lablist"]
    names = _column(names[0, 0] if names.dtype == object else names)
    numbers = dataset["nlab"][:, 0].astype(np.int64)  # From 1; 0 is unlabeled.
    labels = names.take(pa.array(numbers - 1, mask=numbers == 0))
    return dataset["data"], _column(dataset["ident"]["milbag"].ravel()[0]), labels


def _cells(path: Path, cell_array: Any, labels: pa.Array | None) -> tuple[Any, pa.Array, pa.Array | None]:
    if (
        cell_array.shape[0] > 1
        and cell_array.shape[1] == 2
        and all(np.size(v) == 1 for v in cell_array[:, 1])
    ):
        cell_array, labels = cell_array[:, 0], _column(cell_array[:, 1])
    bags = [_dense(bag) for bag in cell_array.ravel()]
    for number, bag in enumerate(bags, 1):
        if bag.ndim != 2 or bag.dtype.kind not in "fiub" or not bag.size or bag.shape[1] != bags[0].shape[1]:
            raise ReadError(
                f"{path}: cell {number} must be a matrix of numbers with a row for each instance and as many "
                f"columns as cell 1. Its shape is {bag.shape}."
            )
    if labels is not None and len(labels) != len(bags):
        raise ReadError(f"{path} has {len(labels):,} labels for {len(bags):,} bags")
    owners = np.repeat(np.arange(len(bags)), [len(bag) for bag in bags])
    return np.concatenate(bags), pa.array(owners + 1), None if labels is None else labels.take(owners)


def _blocks(features: Any, bag_ids: pa.Array, labels: pa.Array | None) -> Iterator[Block]:
    features = features.tocsr() if sparse.issparse(features) else features
    step = max(1, BATCH_VALUES // features.shape[1])
    for start in range(0, len(bag_ids), step):
        rows = slice(start, min(start + step, len(bag_ids)))
        numbers = np.arange(rows.start, rows.stop) + 1
        yield Block(numbers, bag_ids[rows], _dense(features[rows]), None if labels is None else labels[rows])


def _column(values: Any) -> pa.Array:
    return from_values([np.asarray(value).item() for value in _dense(values).ravel()])


def _dense(values: Any) -> Any:
    return values.toarray() if sparse.issparse(values) else np.asarray(values)
