"""Feature matrices: the checks that JSON, npz and the SDK share."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextbag_schemas import limits


def shape_fault(instances: int, features: int) -> str | None:
    if instances < 1:
        return "The bag is empty; it needs at least one instance."
    if instances > limits.INSTANCES_PER_BAG:
        return f"The bag has {instances:,} instances; the limit is {limits.INSTANCES_PER_BAG:,}."
    if not 1 <= features <= limits.FEATURES:
        return f"Instances have {features:,} features; they need from 1 to {limits.FEATURES:,}."
    return None


def first_bad_value(rows: NDArray[Any]) -> tuple[int, str] | None:
    """The first row that holds NaN, infinity or a huge number, and what is wrong with it."""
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
    rule = f"features must be finite and within ±{limits.FEATURE_MAGNITUDE:g}"
    return int(row), f"holds {name} as feature {feature}; {rule}."


def _list_faults(rows: list[Any]) -> Iterator[str]:
    for index, row in enumerate(rows):
        if not isinstance(row, list):
            yield f"Instance {index} is {row!r:.40}, not a list of numbers."
        elif len(row) != len(rows[0]):
            yield f"Ragged: instance {index} has {len(row)} features, and instance 0 has {len(rows[0])}."
        else:
            for feature, value in enumerate(row):
                if type(value) not in (int, float):
                    yield f"Instance {index} holds {value!r:.40} as feature {feature}, which is not a number."


def matrix_from_lists(rows: Any) -> NDArray[np.float32]:
    """NumPy alone would read "1.5", None and True as numbers, so the types are checked first."""
    if not isinstance(rows, list):
        raise ValueError("Instances must be a list of lists of numbers.")
    if (
        set(map(type, rows)) - {list}
        or len(set(map(len, rows))) > 1
        or set(map(type, chain.from_iterable(rows))) - {int, float}
    ):
        raise ValueError(next(_list_faults(rows)))
    shape = (len(rows), len(rows[0]) if rows else 0)
    if fault := shape_fault(*shape):
        raise ValueError(fault)
    matrix = np.fromiter(chain.from_iterable(rows), np.float64, shape[0] * shape[1]).reshape(shape)
    if bad := first_bad_value(matrix):
        raise ValueError(f"Instance {bad[0]} {bad[1]}")
    return matrix.astype(np.float32)
