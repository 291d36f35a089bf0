"""One `.npy` or `.h5` file for each bag, as CLAM, TRIDENT and torchmil write them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from nextbag_ingest.classes import label_text
from nextbag_ingest.contents import Contents, Entry, Loaded, checked_features
from nextbag_ingest.errors import ReadError, reading
from nextbag_ingest.files import relative_name
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.text import cell_text, listing

FEATURE_DATASETS = ("features", "feats", "embeddings")


def read_feature_files(folder: Path, files: list[Path], options: ReadOptions) -> Contents:
    entries, shapes, placed = [], [], 0
    for path in files:
        with _opened(path, folder) as (features, coords):
            shapes.append(_shape(path, features))
            if coords is not None and (coords.ndim != 2 or len(coords) != shapes[-1][0]):
                raise ReadError(f"{path} has {shapes[-1][0]:,} instances, but coords of shape {coords.shape}")
            placed += coords is not None
        entries.append(
            Entry(relative_name(path.with_suffix(""), folder), shapes[-1][0] or None, _label(path, folder))
        )
    widths = {width: path for path, (size, width) in reversed(list(zip(files, shapes, strict=True))) if size}
    if len(widths) > 1:
        found = listing(f"{width:,} in {relative_name(path, folder)}" for width, path in widths.items())
        raise ReadError(f"{folder}: the files differ in their number of features: {found}")

    def load(numbers: Sequence[int]) -> Iterator[Loaded | ReadError]:
        for number in numbers:
            path = files[number]
            if not entries[number].size:  # A slide on which no tissue was found.
                yield ReadError(f"{path} has no instances")
                continue
            with _opened(path, folder) as (features, coords):
                instances = checked_features(np.array(features).reshape(shapes[number]), str(path))
                places = None if coords is None else [{"coords": xy} for xy in np.asarray(coords).tolist()]
            yield Loaded(instances, places)

    notes = {"coordinates": f"kept for {placed:,} bags"} if placed else {}
    return Contents("one feature file for each bag", entries, next(iter(widths), 0), load, notes)


@contextmanager
def _opened(path: Path, folder: Path) -> Iterator[tuple[Any, Any | None]]:
    """A file's features and coordinates, not yet read."""
    if path.suffix.lower() == ".npy":
        with reading(path, "a NumPy array"):
            coords = _beside(path, folder, "coords")
            yield np.lib.format.open_memmap(path, mode="r"), coords and np.load(coords, mmap_mode="r")
        return
    import h5py

    with reading(path, "HDF5"), h5py.File(path, "r") as file:
        name = next((name for name in FEATURE_DATASETS if name in file), None)
        if name is None and "coords" in file:
            raise ReadError(
                f"{path} has patch coordinates but no features: it comes from the patching step. "
                "Run feature extraction and import its output (CLAM: h5_files, TRIDENT: features_<encoder>)."
            )
        if name is None:
            raise ReadError(f"{path} has no dataset 'features'. It has {listing(file) or 'none'}.")
        yield file[name], file.get("coords")


def _shape(path: Path, features: Any) -> tuple[int, int]:
    shape = features.shape
    # A lone vector is one instance, and some extractors keep a batch axis of 1.
    if len(shape) == 1 and shape[0]:
        shape = (1, *shape)
    elif len(shape) == 3 and 1 in shape[:2]:
        shape = (shape[0] * shape[1], shape[2])
    if shape[:1] == (0,):
        return 0, 0
    if len(shape) != 2 or features.dtype.kind not in "fiub":
        raise ReadError(
            f"{path}: expected numbers of shape (instances, features), not {features.dtype} {shape}"
        )
    return shape[0], shape[1]


def _label(path: Path, folder: Path) -> str | None:
    if (file := _beside(path, folder, "labels")) is None:
        return None
    with reading(file, "one label"):
        return label_text(cell_text(np.load(file).item()))


def _beside(path: Path, folder: Path, kind: str) -> Path | None:
    """torchmil keeps `coords/` and `labels/` beside `features/`, which may have a folder for each model."""
    folder = folder.absolute()
    if not folder.name.startswith("features") or path.suffix.lower() != ".npy":
        return None
    root = folder.parents[1] if folder.parent.name == "features" else folder.parent
    other = root / kind / path.absolute().relative_to(folder)
    return other if other.is_file() else None
