"""A store for label-independent results that stays under a memory budget."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import csr_array

from .bags import Bags

T = TypeVar("T")

ENTRY_BYTES = 400
"""What a key and Python's own objects cost for each entry."""


def nbytes_of(value: object) -> int:
    """The bytes of the arrays in a value made of arrays, bags, tuples, lists and dataclasses."""
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, csr_array):
        return nbytes_of([value.data, value.indices, value.indptr])
    if isinstance(value, tuple | list):
        return sum(map(nbytes_of, value))
    if isinstance(value, Bags):
        return nbytes_of([value.instances, value.offsets])
    if is_dataclass(value):
        return sum(nbytes_of(getattr(value, field.name)) for field in fields(value))
    return 0


class Cache:
    """Drops the least recently used entries first.

    Entries are replaced, never changed, so a computation that is interrupted keeps a consistent view
    whatever happens to the cache in the meantime.
    """

    def __init__(self, budget_bytes: int) -> None:
        self.budget_bytes = budget_bytes
        self.nbytes = 0
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Any:
        with self._lock:
            entry = self._entries.get(key)
            if entry is None:
                return None
            self._entries.move_to_end(key)
        return entry[0]

    def put(self, key: Hashable, value: object) -> None:
        size = ENTRY_BYTES + nbytes_of(value)
        if size > self.budget_bytes:
            return
        with self._lock:
            self.nbytes += size - self._entries.pop(key, (None, 0))[1]
            self._entries[key] = value, size
            while self.nbytes > self.budget_bytes:
                self.nbytes -= self._entries.popitem(last=False)[1][1]

    def memo(self, key: Hashable, compute: Callable[[], T]) -> T:
        value: T | None = self.get(key)
        if value is None:
            value = compute()
            self.put(key, value)
        return value
