"""One `.npy` or `.h5` file for each bag, as CLAM, TRIDENT and torchmil write them."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nextbag_ingest.classes import label_text
from nextbag_ingest.contents import Contents, Entry, Loaded, checked_features
from nextbag_ingest.errors import ReadError, attempt, attempting, reading
from nextbag_ingest.files import relative_name
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.text import cell_text, listing

FEATURE_DATASETS = ("features", "feats", "embeddings")


class _File(NamedTuple):
    size: int
    width: int
    is_placed: bool
    label: str | None


def read_feature_files(folder: Path, files: list[Path], options: ReadOptions) -> Contents:
    def describe(path: Path) -> _File:
        with _opened(path, folder) as (features, coords):
            size, width = _shape(path, features)
            if not size:  # A slide on which no tissue was found.
                raise ReadError(f"{path} has no instances")
            return _File(size, width, _is_placed(path, size, coords), _label(path, folder))

    found = [attempt(describe, path) for path in files]
    width = usual_width(
        folder, {p: f.width for p, f in zip(files, found, strict=True) if isinstance(f, _File)}
    )
    if width is None:
        raise next(error for error in found if isinstance(error, ReadError))

    def load(number: int) -> Loaded:
        path, file = files[number], found[number]
        if isinstance(file, ReadError):
            raise file
        with _opened(path, folder) as (features, coords):
            instances = checked_features(np.array(features).reshape(file.size, -1), str(path), width)
            places = np.asarray(coords).reshape(file.size, -1).tolist() if file.is_placed else []
            sizes = _sizes(path, folder, coords) if places else {}
        return Loaded(instances, [{"coords": xy} for xy in places] or None, meta=sizes)

    entries = [
        Entry(
            relative_name(path.with_suffix(""), folder), *((f.size, f.label) if isinstance(f, _File) else ())
        )
        for path, f in zip(files, found, strict=True)
    ]
    placed = sum(isinstance(file, _File) and file.is_placed for file in found)
    notes = {"coordinates": f"kept for {placed:,} bags"} if placed else {}
    return Contents("one feature file for each bag", entries, width, attempting(load), notes)


def usual_width(folder: Path, widths: Mapping[Path, int]) -> int | None:
    """The number of features that most files have. The others are left out, unless there is no majority."""
    for width, count in Counter(widths.values()).most_common(1):
        if 2 * count > len(widths):
            return width
        first = {width: path for path, width in reversed(list(widths.items()))}
        found = listing(f"{width:,} in {relative_name(path, folder)}" for width, path in first.items())
        raise ReadError(f"{folder}: the files differ in their number of features: {found}")
    return None


def _is_placed(path: Path, size: int, coords: Any | None) -> bool:
    """A whole slide's one vector comes with the coordinates of the patches that it was made from."""
    if coords is None:
        return False
    fits = coords.ndim > 1 and math.prod(coords.shape[:-1]) == size
    if not fits and size > 1:
        raise ReadError(f"{path} has {size:,} instances, but coords of shape {coords.shape}")
    return bool(fits)


def _sizes(path: Path, folder: Path, coords: Any) -> dict[str, Any]:
    """Of a patch and of the slide, in the pixels that `coords` count. CLAM states them only in `patches/`."""
    stated = dict(getattr(coords, "attrs", {}))
    patches = folder.absolute().parent / "patches" / path.name
    # The features are worth having without their sizes.
    with suppress(LookupError, OSError, TypeError, ValueError, ArithmeticError):
        if not stated and path.suffix.lower() != ".npy" and patches.is_file():
            import h5py

            with h5py.File(patches, "r") as file:
                stated = dict(file["coords"].attrs)
        return _stated_sizes(stated)
    return {}


def _stated_sizes(stated: Mapping[str, Any]) -> dict[str, Any]:
    patch = slide = None
    if "downsample" in stated:  # CLAM
        shrink = np.ravel(stated["downsample"])
        patch = stated["patch_size"] * shrink[0]
        slide = stated["level_dim"] * shrink if "level_dim" in stated else None
    elif "patch_size_level0" in stated:  # TRIDENT
        patch = stated["patch_size_level0"]
    elif "target_magnification" in stated:
        patch = stated["patch_size"] * stated["level0_magnification"] / stated["target_magnification"]
    elif stated.get("patch_level") == 0:
        patch = stated["patch_size"]
    if "level0_width" in stated:
        slide = stated["level0_width"], stated["level0_height"]
    sizes: dict[str, Any] = {} if slide is None else {"slide_size": [round(float(side)) for side in slide]}
    return sizes if patch is None else sizes | {"patch_size": round(float(patch))}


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
        if any(_lies_outside(file, each) for each in (name, "coords") if each in file):
            raise ReadError(f"{path} keeps its data in other files, which are never opened")
        yield file[name], file.get("coords")


def _lies_outside(file: Any, name: str) -> bool:
    """An uploaded file could otherwise read any file of the server's."""
    return bool(file[name].file != file or file[name].external or file[name].is_virtual)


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
