"""Whole-slide files as bags of tissue patches."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from nextbag_ingest.contents import Contents, Loaded, Matrix
from nextbag_ingest.errors import ReadError, attempt
from nextbag_ingest.featurizers import PictureFeaturizer, make_featurizer
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers.file_bags import file_contents, on_all_cores
from nextbag_ingest.readers.pictures import describe_whole
from nextbag_ingest.readers.slide import PATCH_PIXELS, open_slide, slide_media

COORDS_BYTES = 26


def _patch_count(path: Path) -> int:
    with open_slide(path) as slide:
        return len(slide.tissue())


def _load(path: Path, describe: Callable[[Image.Image], Matrix]) -> Loaded:
    with open_slide(path) as slide:
        corners = slide.tissue()
        instances = np.array(list(on_all_cores(lambda corner: describe(slide.patch(corner)), corners)))
        sizes = {"slide_size": list(slide.size), "patch_size": slide.patch_size}
        return Loaded(instances, [{"coords": list(corner)} for corner in corners], slide.media(), meta=sizes)


def read_slides(folder: Path, files: list[Path], options: ReadOptions) -> Contents:
    featurizer: PictureFeaturizer = make_featurizer("photographs", options)

    describe = partial(describe_whole, featurizer)

    def estimate(numbers: Sequence[int]) -> tuple[int, int]:
        """Describing even a few slides would take many minutes."""
        counts = on_all_cores(lambda number: attempt(_patch_count, files[number]), numbers)
        patches = sum(count for count in counts if not isinstance(count, ReadError))
        patch_bytes = describe(Image.new("RGB", (PATCH_PIXELS, PATCH_PIXELS))).nbytes + COORDS_BYTES
        return patches, patches * patch_bytes + sum(files[number].stat().st_size for number in numbers)

    contents = file_contents(
        "slides",
        folder,
        files,
        featurizer,
        load=lambda path: _load(path, describe),
        check=lambda path: _load(path, lambda patch: np.empty(0))._replace(media=None),
        media=slide_media,
        one_at_a_time=True,
    )
    contents.estimate = estimate
    return contents
