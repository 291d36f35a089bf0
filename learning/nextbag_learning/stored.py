"""Dataclasses of arrays and numbers that can be saved without pickling."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Stored:
    """Each field of a subclass is a dense or sparse array, a number or another `Stored`.

    The names of the subclass and its fields are part of the model file's format, so none may be renamed.
    A field that is added needs a default, which older files get.
    """

    kinds: ClassVar[dict[str, type[Stored]]] = {}

    def __init_subclass__(cls) -> None:
        Stored.kinds[cls.__name__] = cls


SPARSE = "csr"
SPARSE_PARTS = "data", "indices", "indptr", "shape"
SAME_AS = "="


def flatten(path: str, value: Any, written: dict[int, str] | None = None) -> dict[str, Any]:
    """Named arrays: the kind of a `Stored` at `path`, and each of its fields at `path.field`.

    `written` has the path of each `Stored` and array so far, by its id. A repeat is only pointed to.
    """
    written = {} if written is None else written
    if isinstance(value, csr_array):
        parts = {f"{path}.{name}": np.asarray(getattr(value, name)) for name in SPARSE_PARTS}
        return {path: np.asarray(SPARSE), **parts}
    if isinstance(value, Stored | np.ndarray) and (first := written.setdefault(id(value), path)) != path:
        return {path: np.asarray(SAME_AS + first)}
    if not isinstance(value, Stored):
        return {path: np.asarray(value)}
    arrays = {path: np.asarray(type(value).__name__)}
    for field in fields(value):
        arrays |= flatten(f"{path}.{field.name}", getattr(value, field.name), written)
    return arrays


def restore(path: str, arrays: Mapping[str, Any], read: dict[str, Any] | None = None) -> Any:
    """`read` has each `Stored` and array so far, by its path."""
    read = {} if read is None else read
    array = arrays[path]
    if array.dtype.kind != "U":
        return read.setdefault(path, array if array.ndim else array.item())
    if array.item() == SPARSE:
        *parts, shape = (arrays[f"{path}.{name}"] for name in SPARSE_PARTS)
        matrix = csr_array(tuple(parts), shape=tuple(shape))
        matrix.check_format()  # SciPy's products trust the indices
        return matrix
    if array.item().startswith(SAME_AS):
        return read[array.item().removeprefix(SAME_AS)]
    kind = Stored.kinds[array.item()]
    paths = {field.name: f"{path}.{field.name}" for field in fields(kind)}
    read[path] = kind(**{name: restore(each, arrays, read) for name, each in paths.items() if each in arrays})
    return read[path]
