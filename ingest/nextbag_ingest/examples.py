"""A file or some words from outside a session's pool, as instances to compare the pool with."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import orjson

from nextbag_ingest.contents import Matrix
from nextbag_ingest.errors import ReadError
from nextbag_ingest.featurizers import (
    FEATURIZERS,
    Record,
    TextFeaturizer,
    describe_record,
    make_featurizer,
    same_features,
)
from nextbag_ingest.featurizers.splitting import spans
from nextbag_ingest.opening import read_unlabeled
from nextbag_ingest.options import ReadOptions


def featurize_example(record: Record | None, path: Path) -> Matrix:
    """A picture, a crop, a recording of any length or a document, by the featurizer with this record."""
    kind = FEATURIZERS.get((record or {}).get("name"))
    if record is None or kind is None:
        raise ReadError(
            "The session's features were made elsewhere, so a file cannot be compared with them. "
            "Search by instances that were made in the same way, or by a bag of the session."
        )
    if kind.describes == "photographs":
        from nextbag_ingest.readers.pictures import open_picture

        picture = open_picture(path)
        instances: Matrix = _featurizer(kind.describes, orjson.dumps(record)).describe(picture)[0]
        return instances
    if kind.describes == "recordings":
        from nextbag_ingest.readers.recordings import describe_recording

        return describe_recording(path, _featurizer(kind.describes, orjson.dumps(record)))[0]
    source = read_unlabeled(path, ReadOptions(featurizer=record))
    _require_same(record, source.featurizer)
    if len(source) != 1:
        raise ReadError(f"{path} holds {len(source):,} {kind.describes}, and an example is one")
    for bag in source:
        return bag.instances
    raise next(iter(source.left_out.values()))


def featurize_words(record: Record | None, words: str) -> Matrix:
    """An instance for each sentence or paragraph, by the featurizer with this record."""
    kind = FEATURIZERS.get((record or {}).get("name"))
    if record is None or kind is None or kind.describes != "documents":
        raise ReadError(
            f"Words cannot be compared with this session's features: {describe_record(record)}. "
            "Search by an example instead."
        )
    featurizer: TextFeaturizer = _featurizer(kind.describes, orjson.dumps(record))
    passages = [words[start:end] for start, end in spans(words, featurizer.record["split"])]
    if not passages:
        raise ReadError(f"{words[:40]!r} holds no word")
    return featurizer.describe(passages)


@lru_cache(maxsize=2)
def _featurizer(describes: str, record: bytes) -> Any:
    """Kept for the next search, as a pretrained one takes seconds to load."""
    featurizer = make_featurizer(describes, ReadOptions(featurizer=orjson.loads(record)))
    _require_same(orjson.loads(record), featurizer.record)
    return featurizer


def _require_same(record: Record, given: Record | None) -> None:
    if not same_features(record, given):
        raise ReadError(
            f"The session has {describe_record(record)}, but the example would have {describe_record(given)}"
        )
