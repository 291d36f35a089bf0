"""Nextbag's own array form: `instances`, `offsets`, `bag_ids`, and optionally `labels` and `groups`."""

import zipfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from nextbag_ingest.classes import label_text
from nextbag_ingest.contents import Contents, Entry, Loaded, checked_features
from nextbag_ingest.errors import ReadError, attempt, reading
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.text import cell_text, listing, tidy

KIND = "NumPy arrays"


def read_npz(path: Path, options: ReadOptions) -> Contents:
    with reading(path, KIND), path.open("rb") as file:
        if not zipfile.is_zipfile(file):
            raise ReadError(f"{path} is not an .npz archive, or is cut short")
        file.seek(0)
        arrays = np.load(file)
        if missing := {"instances", "offsets", "bag_ids"} - set(arrays):
            raise ReadError(f"{path} lacks {listing(sorted(missing))}. It holds {listing(arrays)}.")
        with arrays.zip.open("instances.npy") as member:
            shape, by_column, dtype = _header(member)
        offsets = arrays["offsets"]
        texts = {
            name: [cell_text(value) for value in arrays[name].tolist()]
            for name in ("bag_ids", "labels", "groups")
            if name in arrays
        }
    if len(shape) != 2 or dtype.kind not in "fiub":
        raise ReadError(f"{path}: instances must be a matrix of numbers, not {dtype} of shape {shape}")
    rising = offsets.ndim == 1 and offsets.dtype.kind in "iu" and (offsets[1:] > offsets[:-1]).all()
    if not rising or offsets[:1].tolist() != [0] or offsets[-1] != shape[0]:
        raise ReadError(f"{path}: offsets must be whole numbers that rise from 0 to {shape[0]:,}")
    starts, sizes = offsets.tolist(), np.diff(offsets).tolist()
    for name, values in texts.items():
        if len(values) != len(sizes):
            raise ReadError(f"{path} has {len(values):,} {name} for {len(sizes):,} bags")
    blank = [""] * len(sizes)
    columns = zip(
        texts["bag_ids"], sizes, texts.get("labels", blank), texts.get("groups", blank), strict=True
    )
    entries = [
        Entry(tidy(i), size, label_text(label), tidy(group) or None) for i, size, label, group in columns
    ]

    def load(numbers: Sequence[int]) -> Iterator[Loaded | ReadError]:
        with reading(path, KIND), zipfile.ZipFile(path) as archive, archive.open("instances.npy") as member:
            # An array saved column by column has no row that can be read alone.
            whole = npy.read_array(member) if by_column else None
            member.seek(0)
            _header(member)
            origin, row_bytes = member.tell(), shape[1] * dtype.itemsize
            for number in numbers:
                if whole is None:
                    member.seek(origin + starts[number] * row_bytes)
                    data = bytearray(member.read(sizes[number] * row_bytes))
                    values = np.frombuffer(data, dtype).reshape(sizes[number], shape[1])
                else:
                    values = whole[starts[number] : starts[number + 1]]
                where = f"{path}, bag {entries[number].bag_id!r}"
                instances = attempt(partial(checked_features, where=where), values)
                yield instances if isinstance(instances, ReadError) else Loaded(instances)

    return Contents(KIND, entries, shape[1], load)


def _header(member: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    old = npy.read_magic(member) == (1, 0)
    return npy.read_array_header_1_0(member) if old else npy.read_array_header_2_0(member)
