"""A folder with one file for each bag."""

import re
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path

from nextbag_ingest.classes import label_text
from nextbag_ingest.contents import Contents
from nextbag_ingest.errors import Option, ReadError
from nextbag_ingest.files import FEATURE_SUFFIXES, list_files, relative_name
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers import (
    BIRDNET,
    DOCUMENTS,
    FEATURE_FILES,
    READERS,
    RECORDINGS,
    TABLES,
    Reader,
    reader_for,
)
from nextbag_ingest.text import listing

FEATURE_FOLDERS = (
    "h5_files/",
    "features*/",
    "*px_overlap/features*/",
    "features/features*/",
    "patches_*/features/features*/",
)
"""Where CLAM, TRIDENT and torchmil put them."""
_COMPANION = re.compile(r"(readme|licen[cs]e|citation)\b.*|.*\.(db|ini|xml|ya?ml|log|py)", re.IGNORECASE)


def read_folder(folder: Path, options: ReadOptions) -> Contents:
    folder = _features_inside(folder) if options.pattern is None else folder
    label_table = Path(options.labels).name if isinstance(options.labels, str | Path) else None
    files = _without_page_parts([path for path in list_files(folder) if path.name != label_table])
    if options.pattern is not None:
        files = [
            path
            for path in files
            if fnmatchcase(relative_name(path, folder).lower(), options.pattern.lower())
        ]
    readers = {path: reader_for(path) for path in files}
    reader = _reader(folder, readers, options)
    kinds = (reader, TABLES) if reader is DOCUMENTS else (reader,)
    chosen = [path for path in files if readers[path] in kinds]
    if options.bag_per_folder:
        from nextbag_ingest.readers.tiles import read_subfolders

        contents = read_subfolders(reader, folder, chosen, options)
    else:
        contents = reader.read(folder, chosen, options)
    if others := [path for path in files if readers[path] not in kinds]:
        contents.notes["other files, ignored"] = listing((relative_name(path, folder) for path in others), 4)
        if contents.featurizing is not None:
            contents.unread |= _unread(folder, others, chosen, options)
    if options.labels_from_folders:
        _label_by_subfolder(folder, contents)
    return contents


def _unread(
    folder: Path, others: list[Path], chosen: list[Path], options: ReadOptions
) -> dict[str, ReadError]:
    """The ignored files that a user may have meant as bags, unlike a README, a table or a bag's sidecar."""
    stems = {path.stem for path in chosen} | {path.name for path in chosen}
    media = options.media and Path(options.media).resolve()
    return {
        relative_name(path, folder): ReadError(
            f"{path} is of another kind than the rest. To leave it out on purpose, give ",
            Option("pattern", f"*{chosen[0].suffix}"),
            ".",
        )
        for path in others
        if not (path.stem in stems or _COMPANION.fullmatch(path.name) or reader_for(path) is TABLES)
        and not (media and path.resolve().is_relative_to(media))
    }


def _without_page_parts(files: list[Path]) -> list[Path]:
    """A browser saves the pictures and scripts of `a.html` in `a_files/`."""
    parts = {
        path.with_name(f"{path.stem}_files") for path in files if path.suffix.lower() in (".html", ".htm")
    }
    return [path for path in files if parts.isdisjoint(path.parents)] if parts else files


def _features_inside(folder: Path) -> Path:
    """These tools write their features beside folders of coordinates, labels and thumbnails."""
    found = [
        path
        for pattern in FEATURE_FOLDERS
        for path in sorted(folder.glob(pattern))
        if path.is_dir() and any(file.suffix.lower() in FEATURE_SUFFIXES for file in path.iterdir())
    ]
    if len(found) > 1:
        raise ReadError(
            f"{folder} has features in {listing(relative_name(path, folder) for path in found)}. "
            "Import one of them."
        )
    return found[0] if found else folder


def _reader(folder: Path, files: dict[Path, Reader | None], options: ReadOptions) -> Reader:
    suffixes = Counter(path.suffix.lower() for path in files)
    readers = Counter(reader for reader in files.values() if reader and reader.file_per_bag)
    if not readers:
        if ".pt" in suffixes:
            raise ReadError(
                f"{folder}: .pt files are pickles, which are never loaded. Import the .h5 files instead."
            )
        if any(suffix in TABLES.suffixes for suffix in suffixes if suffix):
            return DOCUMENTS
        wanted = " or ".join(reader.name for reader in READERS if reader.file_per_bag)
        found = f" It has {listing(suffix or 'no extension' for suffix in suffixes)} files." if files else ""
        matching = f" that match {options.pattern!r}" if options.pattern else ""
        raise ReadError(f"{folder} has no {wanted}{matching}.{found}")
    features = max((FEATURE_FILES, BIRDNET), key=readers.__getitem__)
    if options.media is not None and features in readers:
        return features
    if 2 * readers[features] > readers[RECORDINGS]:
        del readers[RECORDINGS]  # They are what the features were made from.
    (reader, count), *others = readers.most_common()
    # A README or a logo is no second kind.
    if others and 2 * others[0][1] > count:
        found = " and ".join(f"{count:,} {reader.name}" for reader, count in readers.most_common())
        example = max(reader.suffixes, key=suffixes.__getitem__)
        raise ReadError(
            f"{folder} has {found}. Choose some, such as with ", Option("pattern", f"*{example}"), "."
        )
    return reader


def _label_by_subfolder(folder: Path, contents: Contents) -> None:
    """A file at the top has no label."""
    parents = [(entry.file or entry.bag_id).split("/")[:-1] for entry in contents.entries]
    if deep := next((parts for parts in parents if len(parts) > 1), None):
        raise ReadError(
            f"{folder} has folders within folders, such as {'/'.join(deep)}, so the label is unclear. "
            "Import the folder that holds one subfolder for each class, or use ",
            Option("labels"),
            ".",
        )
    if not any(parents):
        raise ReadError(f"{folder} has no subfolders for ", Option("labels_from_folders"))
    for entry, parts in zip(contents.entries, parents, strict=True):
        entry.label = label_text(parts[0]) if parts else None
