"""From a path or a data frame to the reader that understands it."""

import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from nextbag_ingest.contents import Contents
from nextbag_ingest.errors import Option, ReadError, reading
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers import BIRDNET, TABLES, Reader, reader_for
from nextbag_ingest.readers.folders import read_folder
from nextbag_ingest.readers.tables.names import header_keys
from nextbag_ingest.source import Source
from nextbag_ingest.text import column_key

_ENDS_IN_NUMBERS = re.compile(r"[\t,;] ?-?[\d.]+[\t,;] ?-?[\d.]+\n")


def read(data: str | PathLike[str] | Any, options: ReadOptions, known_classes: Sequence[str] = ()) -> Source:
    """Understand a file, a folder, or a pandas or polars frame. A known class is never asked about."""
    return Source(*_understood(_located(data), options), options, known_classes)


def read_unlabeled(data: str | PathLike[str] | Any, options: ReadOptions) -> Source:
    """Like `read`, for bags that are only scored: their labels need not make classes."""
    name, contents = _understood(_located(data), options)
    for entry in contents.entries:
        entry.label = None
    return Source(name, contents, ReadOptions())


def column_names(path: Path, options: ReadOptions) -> list[str]:
    """Of an input's table, or else of its table of labels: the answers to a question about columns."""
    from nextbag_ingest.rows import open_table

    table = path if path.is_file() and _reader(path, options) is TABLES else options.labels
    return [] if table is None else open_table(_located(table), header_keys(options), options).names


def _understood(data: Any, options: ReadOptions) -> tuple[str, Contents]:
    name = str(data) if isinstance(data, Path) else "The data frame"
    for option in ("labels_from_folders", "bag_per_folder"):
        if getattr(options, option) and not _is_folder(data):
            raise ReadError(Option(option), f" needs a folder, which {name} is not")
    if options.labels_by_prefix and options.labels is None:
        raise ReadError(Option("labels_by_prefix"), " needs ", Option("labels"))
    contents = _contents(data, options) if options.labels is None else _labeled_contents(data, options)
    for role in ("bag", "label", "group"):
        given = getattr(options, f"{role}_column") is not None
        if given and options.labels is None and f"{role} column" not in contents.notes:
            raise ReadError(
                Option(f"{role}_column"),
                f" does not apply: {name} has no columns, and there is no ",
                Option("labels"),
            )
    for option in ("featurizer", "weights", "split"):
        if contents.featurizing is None and isinstance(getattr(options, option), str):
            raise ReadError(f"{name} holds features already: ", Option(option), " does not apply")
    return name, contents


def _located(data: Any) -> Any:
    if not isinstance(data, str | PathLike):
        return data
    path = Path(data).expanduser()
    if not (path.is_file() or path.is_dir()):
        raise ReadError(
            f"{path} is a pipe or device: save it as a file" if path.exists() else f"{path} does not exist"
        )
    return path


def _is_folder(data: Any) -> bool:
    return isinstance(data, Path) and data.is_dir()


def _reader(data: Any, options: ReadOptions) -> Reader:
    if not isinstance(data, Path) or _is_table_by_another_name(data, options):
        return TABLES
    if (reader := reader_for(data)) is None:
        raise ReadError(
            f"{data}: {data.suffix.lower()} files are not read. "
            "Save a table as .xlsx or CSV, references as RIS, and a document as .docx, PDF or text."
        )
    return reader


def _is_table_by_another_name(path: Path, options: ReadOptions) -> bool:
    suffix = path.suffix.lower()
    if suffix in (".txt", ".data") and (options.bag_column or options.text_column):
        return True
    if suffix != ".txt" or reader_for(path) is BIRDNET:
        return False
    from nextbag_ingest.readers.document_files.exports import is_export

    if is_export(path, options):
        return True
    with reading(path, "text"), path.open(encoding=options.codec, errors="replace") as file:
        first, second = file.readline(2**20), file.readline(2**20)
    is_header = len(header_keys(options).intersection(map(column_key, first.split("\t")))) > 1
    return is_header or bool(_ENDS_IN_NUMBERS.search(second[-200:]))


def _contents(data: Any, options: ReadOptions) -> Contents:
    if _is_folder(data):
        return read_folder(data, options)
    reader = _reader(data, options)
    return reader.read(data.parent, [data], options) if reader.file_per_bag else reader.read(data, options)


def _labeled_contents(data: Any, options: ReadOptions) -> Contents:
    from nextbag_ingest.readers.tables.labels import apply_labels, share_options
    from nextbag_ingest.rows import open_table

    table = open_table(_located(options.labels), header_keys(options), options)
    has_columns = not _is_folder(data) and _reader(data, options) is TABLES
    main, labels = share_options(table, options) if has_columns else (options, options)
    contents = _contents(data, main)
    apply_labels(table, contents, labels)
    return contents
