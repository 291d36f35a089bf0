"""Feature matrices: the checks that JSON and npz share."""

import reprlib
import struct
from collections.abc import Iterator
from itertools import chain, compress, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextbag_schemas import limits

_RULE = f"features must be finite and within ±{limits.FEATURE_MAGNITUDE:g}"


def shape_fault(instances: int, features: int, most_features: int = limits.FEATURES) -> str | None:
    if instances < 1:
        return "The bag is empty; it needs at least one instance."
    if instances > limits.INSTANCES_PER_BAG:
        return f"The bag has {instances:,} instances; the limit is {limits.INSTANCES_PER_BAG:,}."
    if not 1 <= features <= most_features:
        return f"Instances have {features:,} features; they need from 1 to {most_features:,}."
    return None


def first_bad_value(rows: NDArray[Any], features: NDArray[Any] | None = None) -> tuple[int, str] | None:
    """The first row that holds NaN, infinity or a huge number, and what is wrong with it.

    A sparse matrix's values come as rows of one, with the `features` that they stand for.
    """
    if rows.dtype == np.float16:
        usable = np.isfinite(rows)
    elif max(float(rows.max()), -float(rows.min())) <= limits.FEATURE_MAGNITUDE:
        return None
    else:
        usable = np.abs(rows, dtype=np.float64) <= limits.FEATURE_MAGNITUDE
    if usable.all():
        return None
    row, feature = np.argwhere(~usable)[0]
    value = float(rows[row, feature])
    name = "NaN" if np.isnan(value) else "infinity" if np.isinf(value) else f"{value:g}"
    return int(row), f"holds {name} as feature {feature if features is None else features[row]}; {_RULE}."


def _list_faults(rows: list[Any]) -> Iterator[str]:
    for index, row in enumerate(rows):
        if not isinstance(row, list):
            yield f"Instance {index} is {reprlib.repr(row)}, not a list of numbers."
        elif len(row) != len(rows[0]):
            yield f"Ragged: instance {index} has {len(row)} features, and instance 0 has {len(rows[0])}."
        elif set(map(type, row)) - {int, float}:
            feature = next(feature for feature, value in enumerate(row) if type(value) not in (int, float))
            shown = reprlib.repr(row[feature])
            yield f"Instance {index} holds {shown} as feature {feature}, which is not a number."
        elif pack_rows([row], len(row)) is None:
            yield f"Instance {index} holds a huge number; {_RULE}."


def pack_rows(rows: list[Any], features: int) -> NDArray[np.float64] | None:
    """None unless every row is a list of that many numbers. NumPy would read "1.5" and None as numbers."""
    try:
        packed = b"".join(starmap(struct.Struct(f"{features}d").pack, rows))
    except (struct.error, TypeError):
        return None
    matrix = np.frombuffer(packed).reshape(len(rows), features)
    may_hold_booleans = compress(rows, ((matrix == 0) | (matrix == 1)).any(axis=1).tolist())
    return None if bool in set(map(type, chain.from_iterable(may_hold_booleans))) else matrix


def matrix_from_lists(rows: Any) -> NDArray[np.float32]:
    if not isinstance(rows, list):
        raise ValueError("Instances must be a list of lists of numbers.")
    if rows and not isinstance(rows[0], list):
        raise ValueError(next(_list_faults(rows)))
    features = len(rows[0]) if rows else 0
    if fault := shape_fault(len(rows), features):
        raise ValueError(fault)
    if (matrix := pack_rows(rows, features)) is None:
        raise ValueError(next(_list_faults(rows)))
    if bad := first_bad_value(matrix):
        raise ValueError(f"Instance {bad[0]} {bad[1]}")
    return matrix.astype(np.float32)
