"""Bags and media cut into request bodies, so that a pool of any size is sent in bounded memory."""

import base64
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


def _with_matrices(bags: Bags) -> Iterator[tuple[Bag, NDArray[Any]]]:
    width = None
    for bag in map(Bag, bags, bags.values()) if isinstance(bags, Mapping) else bags:
        if not isinstance(bag, Bag):
            raise InputError(
                f"Expected Bag(bag_id, instances) or a dict of ids to arrays, not {type(bag).__name__}."
            )
        try:
            matrix = np.asarray(bag.instances)
        except ValueError:
            raise InputError(f"Bag {bag.bag_id!r} is ragged: its instances differ in length.") from None
        if not matrix.size:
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


def _size(item: tuple[Bag, NDArray[Any]]) -> int:
    bag, matrix = item
    extras = INSTANCE_META_BYTES * len(bag.instance_meta or ()) + (len(bag.media.data) if bag.media else 0)
    return matrix.nbytes + extras


def _details(bag: Bag) -> dict[str, Any]:
    group = None if is_missing(bag.group) else id_text(bag.group)
    return given(label=bag.label, group=group, meta=bag.meta or None, instance_meta=bag.instance_meta)


def _id_array(bag_ids: list[str]) -> NDArray[np.str_]:
    if cut := next((bag_id for bag_id in bag_ids if bag_id.endswith("\0")), None):
        raise InputError(f"{cut!r} cannot be an id: NumPy drops the NUL at its end.")
    return np.array(bag_ids)


def npz_chunks(bags: Bags) -> Iterator[Chunk]:
    for batch in _batches(_with_matrices(bags), _size):
        matrices = [matrix for _, matrix in batch]
        dtype = np.float16 if all(matrix.dtype == np.float16 for matrix in matrices) else np.float32
        details = [_details(bag) for bag, _ in batch]
        arrays: dict[str, Any] = (
            {"details": np.frombuffer(to_json(details), np.uint8)} if any(details) else {}
        )
        body = io.BytesIO()
        with np.errstate(over="ignore"):  # the service names the bag that now holds infinity
            instances = np.concatenate(matrices, dtype=dtype, casting="unsafe")
        np.savez(
            body,
            instances=np.ascontiguousarray(instances),
            offsets=np.cumsum([0, *map(len, matrices)]),
            bag_ids=_id_array([id_text(bag.bag_id) for bag, _ in batch]),
            **arrays,
        )
        yield Chunk(body.getvalue(), [(bag.bag_id, bag.media) for bag, _ in batch if bag.media])


def media_bodies(media: Iterable[tuple[str, Media]]) -> Iterator[dict[str, Any]]:
    for batch in _batches(media, lambda item: len(item[1].data)):
        yield {
            "media": [
                {
                    "bag_id": id_text(bag_id),
                    "content_type": file.content_type,
                    "data": base64.b64encode(file.data).decode(),
                }
                for bag_id, file in batch
            ]
        }
