"""Photographs as bags of cells or regions."""

from pathlib import Path

from nextbag_ingest.contents import Contents
from nextbag_ingest.featurizers import PictureFeaturizer, make_featurizer
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers.file_bags import file_contents
from nextbag_ingest.readers.pictures import describe_picture, open_picture, picture_media


def read_photos(folder: Path, files: list[Path], options: ReadOptions) -> Contents:
    featurizer: PictureFeaturizer = make_featurizer("photographs", options)
    return file_contents(
        "photographs",
        folder,
        files,
        featurizer,
        load=lambda path: describe_picture(path, featurizer),
        check=open_picture,
        media=picture_media,
    )
