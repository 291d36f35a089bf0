"""The registry of readers, which are chosen by a file's suffix."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from nextbag_ingest.contents import Contents
from nextbag_ingest.files import (
    AUDIO_TYPES,
    BIRDNET_SUFFIX,
    DOCUMENT_SUFFIXES,
    FEATURE_SUFFIXES,
    IMAGE_SUFFIXES,
    SLIDE_SUFFIXES,
    TAGGED_SUFFIXES,
    TEXT_SUFFIXES,
)
from nextbag_ingest.registry import Registry


@dataclass(frozen=True, slots=True, eq=False)
class Reader:
    name: str
    """What its files are called in messages: "pictures"."""
    suffixes: Sequence[str]
    """In lower case, with the dot."""
    function: str
    """As `module:name`, and imported on first use: all the formats' libraries together take seconds.

    It takes `(path, options)`, or `(folder, files, options)` if `file_per_bag`, and returns `Contents`.
    """
    file_per_bag: bool = False

    def read(self, *arguments: Any) -> Contents:
        contents: Contents = resolve_name(self.function)(*arguments)
        return contents


TABLES = Reader(
    "tables",
    (
        ".csv",
        ".tsv",
        ".tab",
        ".psv",
        ".dat",
        "",
        ".xlsx",
        ".xlsm",
        ".parquet",
        ".pq",
        ".jsonl",
        ".ndjson",
        ".json",
        *TAGGED_SUFFIXES,
    ),
    f"{__name__}.tables.instances:read_table",
)
FEATURE_FILES = Reader(
    "feature files", FEATURE_SUFFIXES, f"{__name__}.feature_files:read_feature_files", file_per_bag=True
)
BIRDNET = Reader("BirdNET files", [BIRDNET_SUFFIX], f"{__name__}.birdnet:read_birdnet", file_per_bag=True)
PICTURES = Reader("pictures", IMAGE_SUFFIXES, f"{__name__}.photos:read_photos", file_per_bag=True)
SLIDES = Reader("slides", SLIDE_SUFFIXES, f"{__name__}.slides:read_slides", file_per_bag=True)
RECORDINGS = Reader("recordings", [*AUDIO_TYPES], f"{__name__}.recordings:read_recordings", file_per_bag=True)
DOCUMENTS = Reader(
    "documents",
    (*TEXT_SUFFIXES, *DOCUMENT_SUFFIXES),
    f"{__name__}.document_files:read_document_files",
    file_per_bag=True,
)

READERS = Registry(
    "nextbag.readers",
    Reader,
    [
        TABLES,
        FEATURE_FILES,
        BIRDNET,
        PICTURES,
        SLIDES,
        RECORDINGS,
        DOCUMENTS,
        Reader("NumPy archives", (".npz",), f"{__name__}.npz:read_npz"),
        Reader("MATLAB files", (".mat",), f"{__name__}.matlab:read_matlab"),
        Reader("ARFF files", (".arff",), f"{__name__}.classic:read_arff"),
        Reader("C4.5 files", (".data", ".names"), f"{__name__}.classic:read_c45"),
        Reader("SVMlight files", (".svm", ".svmlight", ".libsvm"), f"{__name__}.classic:read_svmlight"),
    ],
)


def reader_for(path: Path) -> Reader | None:
    if path.suffix.lower() in (".tif", ".tiff") and resolve_name(f"{__name__}.slide:is_slide")(path):
        return SLIDES
    suffix = BIRDNET_SUFFIX if path.name.lower().endswith(BIRDNET_SUFFIX) else path.suffix.lower()
    return next((reader for reader in READERS if suffix in reader.suffixes), None)
