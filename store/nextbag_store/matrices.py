"""Dense and sparse matrices as .npy files, written in blocks and read through memory maps."""

import io
import mmap
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, BinaryIO, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nextbag_store.blobs import BLOCK_BYTES, Pins

Matrix: TypeAlias = Any
"""A NumPy array, or SciPy's `csr_array`. SciPy is slow to load, so only sparse sessions import it."""

# Each map holds a file descriptor, and a pool may have thousands of tiny segments.
MAP_FROM_BYTES = 1024 * 1024
HEADER_BYTES = 256  # more than that of any .npy matrix
SPARSE_PARTS = {"instances": np.dtype("<f4"), "columns": np.dtype("<i4"), "rows": np.dtype("<i4")}


def write_dense(pins: Pins, shape: tuple[int, ...], dtype: np.dtype[Any], blocks: Iterable[Matrix]) -> str:
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": dtype.str, "fortran_order": False, "shape": shape})
    return pins.write(chain([header.getvalue()], (np.ascontiguousarray(each, dtype).data for each in blocks)))


def write_sparse(pins: Pins, blocks: Iterable[Matrix]) -> dict[str, str]:
    from scipy import sparse

    rows = [sparse.csr_array(block) for block in blocks]
    matrix = rows[0] if len(rows) == 1 else sparse.vstack(rows, "csr")
    arrays = zip(SPARSE_PARTS.items(), (matrix.data, matrix.indices, matrix.indptr), strict=True)
    return {part: write_dense(pins, array.shape, dtype, [array]) for (part, dtype), array in arrays}


def load(file: BinaryIO) -> bytes | mmap.mmap:
    """np.load maps only by name, and an S3 cache may evict that name at any moment."""
    with file:
        if os.fstat(file.fileno()).st_size < MAP_FROM_BYTES:
            return file.read()
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def as_array(content: bytes | mmap.mmap) -> NDArray[Any]:
    header = io.BytesIO(content[:HEADER_BYTES])
    np.lib.format.read_magic(header)
    shape, _, dtype = np.lib.format.read_array_header_1_0(header)
    return np.frombuffer(content, dtype, offset=header.tell()).reshape(shape)


def as_sparse(parts: Sequence[NDArray[Any]], width: int) -> Matrix:
    """From the values, their columns and the rows' starts, without a copy of them."""
    from scipy import sparse

    return sparse.csr_array(tuple(parts), shape=(len(parts[2]) - 1, width))


def row_blocks(matrix: Matrix) -> Iterator[Matrix]:
    rows = matrix.shape[0]
    step = max(1, BLOCK_BYTES * rows // (4 * matrix.size or 1))  # a sparse matrix's size is its non-zeros
    return (matrix[start : start + step] for start in range(0, rows, step))


def are_equal(one: Matrix, other: Matrix) -> bool:
    return one.shape == other.shape and not (one != other).sum()
