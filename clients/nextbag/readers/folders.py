"""What a folder holds: feature files, photographs or documents."""

from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path

from nextbag.errors import InputError
from nextbag.readers.classes import label_text
from nextbag.readers.contents import Contents, listing
from nextbag.readers.feature_files import read_feature_files
from nextbag.readers.files import FEATURE_SUFFIXES, IMAGE_SUFFIXES, TEXT_SUFFIXES, list_files, relative_name
from nextbag.readers.options import ReadOptions

FEATURES, PHOTOS, DOCUMENTS = "feature files", "pictures", "text files"
KINDS = {
    **dict.fromkeys(FEATURE_SUFFIXES, FEATURES),
    **dict.fromkeys(IMAGE_SUFFIXES, PHOTOS),
    **dict.fromkeys(TEXT_SUFFIXES, DOCUMENTS),
}
FEATURE_FOLDERS = ("h5_files/", "features*/", "*px_overlap/features*/", "features/features*/")
"""Where CLAM, TRIDENT and torchmil put them."""


def read_folder(folder: Path, options: ReadOptions) -> Contents:
    folder = _features_inside(folder) if options.pattern is None else folder
    label_table = Path(options.labels).name if isinstance(options.labels, str | Path) else None
    files = [path for path in list_files(folder) if path.name != label_table]
    if options.pattern is not None:
        files = [
            path
            for path in files
            if fnmatchcase(relative_name(path, folder).lower(), options.pattern.lower())
        ]
    kind = _kind(folder, files, options)
    chosen = [path for path in files if KINDS.get(path.suffix.lower()) == kind]
    contents = read_files(folder, chosen, options)
    if len(chosen) < len(files):
        others = (path for path in files if KINDS.get(path.suffix.lower()) != kind)
        contents.notes["other files, ignored"] = listing((relative_name(path, folder) for path in others), 4)
    if options.labels_from_folders:
        _label_by_subfolder(folder, contents)
    return contents


def read_files(folder: Path, files: list[Path], options: ReadOptions) -> Contents:
    kind = KINDS[files[0].suffix.lower()]
    if kind == FEATURES:
        return read_feature_files(folder, files)
    if kind == PHOTOS:
        from nextbag.readers.photos import read_photos

        return read_photos(folder, files, options)
    from nextbag.readers.documents import read_documents

    return read_documents(folder, files, options)


def _features_inside(folder: Path) -> Path:
    """These tools write their features beside folders of coordinates, labels and thumbnails."""
    found = [
        path
        for pattern in FEATURE_FOLDERS
        for path in sorted(folder.glob(pattern))
        if path.is_dir() and any(file.suffix.lower() in FEATURE_SUFFIXES for file in path.iterdir())
    ]
    if len(found) > 1:
        raise InputError(
            f"{folder} has features in {listing(relative_name(path, folder) for path in found)}. "
            "Import one of them."
        )
    return found[0] if found else folder


def _kind(folder: Path, files: list[Path], options: ReadOptions) -> str:
    suffixes = Counter(path.suffix.lower() for path in files)
    kinds = Counter(KINDS[path.suffix.lower()] for path in files if path.suffix.lower() in KINDS)
    if not kinds:
        if ".pt" in suffixes:
            raise InputError(
                f"{folder}: .pt files are pickles, which are never loaded. Import the .h5 files instead."
            )
        found = f" It has {listing(suffix or 'no extension' for suffix in suffixes)} files." if files else ""
        found += " Import tables one at a time." if {".csv", ".parquet"} & suffixes.keys() else ""
        matching = f" that match {options.pattern!r}" if options.pattern else ""
        raise InputError(f"{folder} has no .npy or .h5 files, pictures or .txt files{matching}.{found}")
    if options.media is not None and FEATURES in kinds:
        return FEATURES
    (kind, count), *others = kinds.most_common()
    # A README or a logo is no second kind.
    if others and 2 * others[0][1] > count:
        found = " and ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
        example = next(suffix for suffix, _ in suffixes.most_common() if KINDS.get(suffix) == kind)
        raise InputError(f"{folder} has {found}. Choose with --pattern, such as --pattern '*{example}'.")
    return kind


def _label_by_subfolder(folder: Path, contents: Contents) -> None:
    """A file at the top has no label."""
    parents = [entry.bag_id.split("/")[:-1] for entry in contents.entries]
    if deep := next((parts for parts in parents if len(parts) > 1), None):
        raise InputError(
            f"{folder} has folders within folders, such as {'/'.join(deep)}, so the label is unclear. "
            "Import the folder that holds one subfolder for each class, or use --labels."
        )
    if not any(parents):
        raise InputError(f"{folder} has no subfolders for --labels-from-folders")
    for entry, parts in zip(contents.entries, parents, strict=True):
        entry.label = label_text(parts[0]) if parts else None
