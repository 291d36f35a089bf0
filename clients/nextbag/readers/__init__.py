"""One reader for what people hold: tables, feature files, photographs and documents."""

import re
from os import PathLike
from pathlib import Path
from typing import Any

from nextbag.errors import InputError
from nextbag.readers.contents import Contents, reading
from nextbag.readers.folders import KINDS, read_files, read_folder
from nextbag.readers.npz import read_npz
from nextbag.readers.options import ReadOptions
from nextbag.readers.source import Source

__all__ = ["Source", "read", "read_unlabeled"]

SVMLIGHT_SUFFIXES = (".svm", ".svmlight", ".libsvm")
_OTHER_SUFFIXES = (*KINDS, *SVMLIGHT_SUFFIXES, ".npz", ".mat", ".arff", ".data", ".names")
_NUMERIC_SECOND_LINE = re.compile(rb".*\n.*[\t,;] ?-?[\d.]+[\t,;] ?-?[\d.]+\r?\n")


def read(data: str | PathLike[str] | Any, **options: Any) -> Source:
    """Understand a file, a folder, or a pandas or polars frame. `options` are the fields of `ReadOptions`."""
    settings = ReadOptions(**options)
    return Source(*_understood(_located(data), settings), settings)


def read_unlabeled(data: str | PathLike[str] | Any, **options: Any) -> Source:
    """Like `read`, for bags that are only scored: their labels need not make classes."""
    name, contents = _understood(_located(data), ReadOptions(**options))
    for entry in contents.entries:
        entry.label = None
    return Source(name, contents, ReadOptions())


def _understood(data: Any, settings: ReadOptions) -> tuple[str, Contents]:
    name = str(data) if isinstance(data, Path) else "The data frame"
    if settings.labels_from_folders and not (isinstance(data, Path) and data.is_dir()):
        raise InputError(f"--labels-from-folders needs a folder, which {name} is not")
    contents = _contents(data, settings) if settings.labels is None else _labeled_contents(data, settings)
    roles = {"bag": settings.bag_column, "label": settings.label_column, "group": settings.group_column}
    for role, column in roles.items():
        if column is not None and settings.labels is None and f"{role} column" not in contents.notes:
            raise InputError(
                f"--{role}-column does not apply: {name} has no columns, and there is no --labels"
            )
    if contents.featurizing is None and any(
        (isinstance(settings.featurizer, str), settings.weights, settings.split)
    ):
        raise InputError(f"{name} holds features already: --featurizer, --weights and --split do not apply")
    return name, contents


def _located(data: Any) -> Any:
    if not isinstance(data, str | PathLike):
        return data
    path = Path(data).expanduser()
    if not (path.is_file() or path.is_dir()):
        raise InputError(
            f"{path} is a pipe or device: save it as a file" if path.exists() else f"{path} does not exist"
        )
    return path


def _is_table(data: Any, options: ReadOptions) -> bool:
    if not isinstance(data, Path):
        return True
    suffix = data.suffix.lower()
    if suffix in (".txt", ".data") and (options.bag_column or options.text_column):
        return True
    if suffix == ".txt" and data.is_file():
        with reading(data, "text"), data.open("rb") as file:
            return bool(_NUMERIC_SECOND_LINE.match(file.read(2**20)))
    return data.is_file() and suffix not in _OTHER_SUFFIXES


def _contents(data: Any, options: ReadOptions) -> Contents:
    """Each format's libraries are loaded only when it is met: together they take seconds."""
    if _is_table(data, options):
        from nextbag.readers.tables.instances import read_table

        return read_table(_open_table(data, options), options)
    suffix = data.suffix.lower()
    if data.is_dir():
        return read_folder(data, options)
    if suffix in KINDS:
        return read_files(data.parent, [data], options)
    if suffix == ".npz":
        return read_npz(data)
    if suffix == ".mat":
        from nextbag.readers.matlab import read_matlab

        return read_matlab(data)
    from nextbag.readers import classic

    if suffix == ".arff":
        return classic.read_arff(data, options)
    if suffix in SVMLIGHT_SUFFIXES:
        return classic.read_svmlight(data)
    return classic.read_c45(_located(data.with_suffix(".data")) if suffix == ".names" else data)


def _labeled_contents(data: Any, options: ReadOptions) -> Contents:
    from nextbag.readers.tables.labels import apply_labels, share_options

    table = _open_table(_located(options.labels), options)
    main, labels = share_options(table, options) if _is_table(data, options) else (options, options)
    contents = _contents(data, main)
    apply_labels(table, contents, labels)
    return contents


def _open_table(data: Any, options: ReadOptions) -> Any:
    from nextbag.readers.tables.names import header_keys
    from nextbag.readers.tables.opening import open_table

    return open_table(data, header_keys(options), options.sheet)
