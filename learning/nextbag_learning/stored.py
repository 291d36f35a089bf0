"""Dataclasses of arrays and numbers that can be saved without pickling."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np


@dataclass(frozen=True, eq=False)
class Stored:
    """Each field of a subclass is an array, a number or another `Stored`.

    The names of the subclass and its fields are part of the model file's format, so none may be renamed.
    A field that is added needs a default, which older files get.
    """

    kinds: ClassVar[dict[str, type[Stored]]] = {}

    def __init_subclass__(cls) -> None:
        Stored.kinds[cls.__name__] = cls


def flatten(path: str, value: Any) -> dict[str, Any]:
    """Named arrays: the kind of a `Stored` at `path`, and each of its fields at `path.field`."""
    if not isinstance(value, Stored):
        return {path: np.asarray(value)}
    arrays = {path: np.asarray(type(value).__name__)}
    for field in fields(value):
        arrays |= flatten(f"{path}.{field.name}", getattr(value, field.name))
    return arrays


def restore(path: str, arrays: Mapping[str, Any]) -> Any:
    array = arrays[path]
    if array.dtype.kind != "U":
        return array if array.ndim else array.item()
    kind = Stored.kinds[array.item()]
    paths = {field.name: f"{path}.{field.name}" for field in fields(kind)}
    return kind(**{name: restore(each, arrays) for name, each in paths.items() if each in arrays})
