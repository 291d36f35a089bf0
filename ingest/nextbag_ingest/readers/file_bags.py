"""Files of which a featurizer makes one bag each."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

from nextbag_ingest.contents import Contents, Entry, Featurizing, Loaded, Media
from nextbag_ingest.errors import ReadError, attempt, attempting
from nextbag_ingest.featurizers import Featurizer, advice_on
from nextbag_ingest.files import file_checksum, relative_name

S = TypeVar("S")
T = TypeVar("T")


def file_contents(
    kind: str,
    folder: Path,
    files: list[Path],
    featurizer: Featurizer,
    load: Callable[[Path], Loaded],
    check: Callable[[Path], object],
    media: Callable[[Path], Media],
    one_at_a_time: bool = False,
) -> Contents:
    """`check` raises what `load` would, without computing features."""

    def each(work: Callable[[Path], T], numbers: Iterable[int]) -> Iterator[T | ReadError]:
        paths = (files[number] for number in numbers)
        return attempting(work)(paths) if one_at_a_time else on_all_cores(partial(attempt, work), paths)

    featurizing = Featurizing(
        featurizer.record,
        checksums=attempting(lambda number: file_checksum(files[number])),
        media=partial(each, media),
    )
    return Contents(
        kind,
        [Entry(relative_name(path, folder)) for path in files],
        featurizer.features,
        partial(each, lambda path: load(path)._replace(checksum=file_checksum(path))),
        advice_on(featurizer.record),
        featurizing,
        check=partial(each, check),
    )


def on_all_cores(work: Callable[[S], T], items: Iterable[S]) -> Iterator[T]:
    """In order, and only a little ahead of the consumer. Decoding and filtering release the GIL."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    pending: deque[Future[T]] = deque()
    pool = ThreadPoolExecutor(cores)
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * cores:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
