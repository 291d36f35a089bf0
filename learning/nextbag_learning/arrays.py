"""Names for the array types that the package passes around, and a few operations on them."""

import hashlib
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse, vstack

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = csr_array
Rows: TypeAlias = Floats | Sparse
"""A matrix of either kind. A sparse one has no `len`."""


def stacked(parts: Sequence[Rows]) -> Rows:
    return vstack(parts, format="csr") if issparse(parts[0]) else np.concatenate(parts)


def products(rows: Rows, columns: Rows) -> Floats:
    """The dot product of each of `rows` with each of `columns`, as a dense table."""
    table: Any = rows @ columns.T
    return np.asarray(table.toarray() if issparse(table) else table)


def digest(*arrays: Rows) -> bytes:
    """Of the values, for a key."""
    hashed = hashlib.blake2b(digest_size=16)
    for array in arrays:
        rows: Any = array
        for part in (rows.data, rows.indices, rows.indptr) if issparse(rows) else (rows,):
            hashed.update(part.tobytes())
    return hashed.digest()


def offsets_of(sizes: Ints | list[int]) -> Ints:
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """`arange(start, start + size)` for each pair, joined."""
    offsets = offsets_of(sizes)
    joined: Ints = np.repeat(starts - offsets[:-1], sizes) + np.arange(offsets[-1])
    return joined


def smallest(values: Floats, n: int) -> Ints:
    """The positions of the `n` smallest values, in order, with ties going to the earlier position."""
    if not 0 < n < len(values):
        return np.argsort(values, kind="stable")[:n]
    # The nth smallest of a subset is a bound for the whole, and spares a partition of a million values.
    # What passes the bound is sorted, which costs more for each value than the partition does.
    stride = max(1, int((len(values) / n) ** 0.5 / 4))
    kept = np.flatnonzero(values <= np.partition(values[::stride], n - 1)[n - 1])
    return kept[np.argsort(values[kept], kind="stable")[:n]]
