"""Photographs as bags of regions or patches."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from nextbag_ingest.contents import Contents, Entry, Featurizing, Loaded
from nextbag_ingest.errors import ReadError
from nextbag_ingest.featurizers import PictureFeaturizer, make_featurizer
from nextbag_ingest.files import checksum, read_bytes, relative_name
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers.pictures import describe_picture, display_copy, open_picture

T = TypeVar("T")


def read_photos(folder: Path, files: list[Path], options: ReadOptions) -> Contents:
    featurizer: PictureFeaturizer = make_featurizer("photographs", options)

    def load(number: int) -> Loaded | ReadError:
        try:
            return Loaded(*describe_picture(files[number], featurizer), checksum(read_bytes(files[number])))
        except ReadError as error:
            return error

    def load_all(numbers: Sequence[int]) -> Iterator[Loaded | ReadError]:
        return _on_all_cores(load, numbers)

    featurizing = Featurizing(
        featurizer.record,
        checksums=lambda numbers: (checksum(read_bytes(files[number])) for number in numbers),
        media=lambda numbers: (display_copy(open_picture(files[number])) for number in numbers),
    )
    entries = [Entry(relative_name(path, folder)) for path in files]
    return Contents("photographs", entries, featurizer.features, load_all, featurizing=featurizing)


def _on_all_cores(work: Callable[[int], T], numbers: Iterable[int]) -> Iterator[T]:
    """In order, and only a little ahead of the consumer. Decoding and segmenting release the GIL."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    pending: deque[Future[T]] = deque()
    pool = ThreadPoolExecutor(cores)
    try:
        for number in numbers:
            pending.append(pool.submit(work, number))
            if len(pending) > 4 * cores:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
