"""The bags that match some words or an example. No label has a say, so annotators may see the results."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from nextbag_learning import KeyInstance, smallest
from nextbag_store.errors import Invalid
from nextbag_store.pool import find_numbers
from nextbag_store.segments import Segment, SegmentEntry
from nextbag_workers.pool import OpenPool
from nextbag_workers.reports.request import ReportRequest
from nextbag_workers.reports.scoring import listable

if TYPE_CHECKING:
    from nextbag_workers.word_index import WordIndex

Found = tuple[NDArray[Any], Callable[[list[int]], list[KeyInstance | None] | list[KeyInstance]]]
"""Each bag's score, which is minus infinity if it does not match, and a way to the matching instances."""


def _word_index(pool: OpenPool) -> "WordIndex":
    from nextbag_workers.word_index import WordIndex  # PyArrow is large, and most workers never need it

    index: WordIndex = pool.indexes.setdefault("words", WordIndex())
    return index


def _by_words(request: ReportRequest, words: str) -> Found:
    stored, pool, size = request.stored, request.session.trainer.pool, request.session.state.bags
    matches = _word_index(pool).search(stored, pool, size, words, request.job)
    scores = np.where(matches.scores > 0, matches.scores, -np.inf)
    [named] = find_numbers(stored, [words.strip()])
    if named is not None and named < size:
        scores[named] = len(matches.rarity) + 1

    def instances(bags: list[int]) -> list[KeyInstance | None]:
        return [found and KeyInstance(*found) for found in matches.best_instances(stored, pool, bags)]

    return scores, instances


def _by_bag(request: ReportRequest, bag: int, instance: int | None) -> Found:
    session = request.session
    example = session.trainer.pool.features[session.known(bag)]
    scores, instances = session.model.search(
        example if instance is None else example[instance : instance + 1]
    )
    return np.where(np.arange(len(scores)) == bag, -np.inf, scores), instances


def _by_segment(request: ReportRequest, segment: SegmentEntry) -> Found:
    return request.session.model.search(Segment(request.stored.blobs.files, segment).instances)


def _by_file(request: ReportRequest, blob: str, suffix: str) -> Found:
    from nextbag_ingest import ReadError, featurize_example  # slow to import
    from nextbag_workers.upload import for_callers

    files = request.stored.blobs.files
    with tempfile.TemporaryDirectory() as folder, files.open(blob) as sent:
        path = Path(folder, f"example{suffix}")
        with path.open("wb") as copy:
            shutil.copyfileobj(sent, copy)
        try:
            example = featurize_example(request.session.state.settings["featurizer"], path)
        except ReadError as error:
            raise Invalid(for_callers(str(error).replace(str(path), "The file"))) from None
    return request.session.model.search(example)


_WAYS: dict[str, Callable[..., Found]] = {
    "words": _by_words,
    "bag": _by_bag,
    "segment": _by_segment,
    "file": _by_file,
}


def search_pool(
    request: ReportRequest, by: str, labeled: bool | None, cursor: int, limit: int, **sought: Any
) -> dict[str, Any]:
    scores, instances = _WAYS[by](request, **sought)
    bags = np.flatnonzero(listable(request.session.state, labeled) & (scores > -np.inf))
    best = bags[smallest(-scores[bags], cursor + limit)][cursor:].tolist()
    return {
        "bags": [
            {"bag": bag, "score": float(scores[bag]), "key_instances": [vars(key)] if key else []}
            for bag, key in zip(best, instances(best), strict=True)
        ],
        "next_cursor": cursor + limit if len(bags) > cursor + limit else None,
    }
