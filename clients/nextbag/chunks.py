"""Bags cut into request bodies, so that a pool of any size is sent in bounded memory."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nextbag.bag import Bag, Media, id_text, is_missing
from nextbag.errors import InputError
from nextbag.transport import given, to_json

NPZ_TYPE = "application/x-npz"
CHUNK_BYTES = 32 * 1024**2
CHUNK_ITEMS = 10_000
LABELS_AT_ONCE = 250  # about 25 ms, during which the service records nobody's answer
INSTANCE_META_BYTES = 100  # a rough size for one entry

Bags = Iterable[Bag] | Mapping[str, ArrayLike]
T = TypeVar("T")


@dataclass(frozen=True)
class Chunk:
    npz: bytes
    media: list[tuple[str, Media]]


def _batches(items: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    batch: list[T] = []
    size = 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= CHUNK_BYTES or len(batch) >= CHUNK_ITEMS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _is_sparse(matrix: Any) -> bool:
    """SciPy is no dependency of the SDK: whoever has a sparse matrix has it installed."""
    return hasattr(matrix, "tocsr")


def _as_matrix(instances: Any) -> Any:
    return instances.tocsr() if _is_sparse(instances) else np.asarray(instances)


def _with_matrices(bags: Bags) -> Iterator[tuple[Bag, Any]]:
    width = None
    for bag in map(Bag, bags, bags.values()) if isinstance(bags, Mapping) else bags:
        if not isinstance(bag, Bag):
            raise InputError(
                f"Expected Bag(bag_id, instances) or a dict of ids to arrays, not {type(bag).__name__}."
            )
        try:
            matrix = _as_matrix(bag.instances)
        except ValueError:
            raise InputError(f"Bag {bag.bag_id!r} is ragged: its instances differ in length.") from None
        if 0 in matrix.shape:
            raise InputError(f"Bag {bag.bag_id!r} is empty; it needs at least one instance.")
        if matrix.dtype.kind not in "fiub":
            raise InputError(f"Bag {bag.bag_id!r} holds values that are not numbers ({matrix.dtype}).")
        if matrix.ndim != 2:
            raise InputError(
                f"Bag {bag.bag_id!r} has the shape {matrix.shape}; it needs (instances, features)."
            )
        width = width or matrix.shape[1]
        if matrix.shape[1] != width:
            raise InputError(
                f"Bag {bag.bag_id!r} has {matrix.shape[1]} features; the bags before it have {width}."
            )
        yield bag, matrix


def _size(item: tuple[Bag, Any]) -> int:
    bag, matrix = item
    extras = INSTANCE_META_BYTES * len(bag.instance_meta or ()) + (bag.media.size if bag.media else 0)
    size = int(8 * matrix.nnz + 4 * matrix.shape[0] if _is_sparse(matrix) else matrix.nbytes) + extras
    return size if bag.label is None else max(size, CHUNK_BYTES // LABELS_AT_ONCE + 1)


def _details(bag: Bag) -> dict[str, Any]:
    group = None if is_missing(bag.group) else id_text(bag.group)
    return given(label=bag.label, group=group, meta=bag.meta or None, instance_meta=bag.instance_meta)


def _id_array(bag_ids: list[str]) -> NDArray[np.str_]:
    if cut := next((bag_id for bag_id in bag_ids if bag_id.endswith("\0")), None):
        raise InputError(f"{cut!r} cannot be an id: NumPy drops the NUL at its end.")
    return np.array(bag_ids)


def _dense_arrays(matrices: list[Any]) -> dict[str, Any]:
    dtype = np.float16 if all(matrix.dtype == np.float16 for matrix in matrices) else np.float32
    return {"instances": np.ascontiguousarray(np.concatenate(matrices, dtype=dtype, casting="unsafe"))}


def _sparse_arrays(matrices: list[Any]) -> dict[str, Any]:
    as_csr = type(next(filter(_is_sparse, matrices)))
    parts = [matrix if _is_sparse(matrix) else as_csr(matrix.astype(np.float32)) for matrix in matrices]
    starts = np.cumsum(np.concatenate([[0], *(np.diff(part.indptr) for part in parts)]))
    return {
        "data": np.concatenate([part.data[: part.nnz] for part in parts], dtype=np.float32, casting="unsafe"),
        "indices": np.concatenate([part.indices[: part.nnz] for part in parts]),
        "indptr": starts,
        "shape": np.array([len(starts) - 1, parts[0].shape[1]]),
    }


def npz_chunks(bags: Bags) -> Iterator[Chunk]:
    for batch in _batches(_with_matrices(bags), _size):
        matrices = [matrix for _, matrix in batch]
        details = [_details(bag) for bag, _ in batch]
        arrays: dict[str, Any] = (
            {"details": np.frombuffer(to_json(details), np.uint8)} if any(details) else {}
        )
        body = io.BytesIO()
        with np.errstate(over="ignore"):  # the service names the bag that now holds infinity
            arrays |= _sparse_arrays(matrices) if any(map(_is_sparse, matrices)) else _dense_arrays(matrices)
        np.savez(
            body,
            offsets=np.cumsum([0, *(matrix.shape[0] for matrix in matrices)]),
            bag_ids=_id_array([id_text(bag.bag_id) for bag, _ in batch]),
            **arrays,
        )
        yield Chunk(body.getvalue(), [(bag.bag_id, bag.media) for bag, _ in batch if bag.media])
