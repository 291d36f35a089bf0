"""A search's or a description's words as instances, comparable with those of a session's documents."""

from functools import lru_cache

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
from nextbag_ingest.options import ReadOptions


def featurize_words(record: Record | None, words: str) -> Matrix:
    """One instance for each sentence or paragraph, by the featurizer that `record` describes."""
    kind = FEATURIZERS.get(record.get("name")) if record else None
    if record is None or kind is None or kind.describes != "documents":
        raise ReadError(
            f"Words cannot be compared with this session's features: {describe_record(record)}. "
            "Search by an example instead."
        )
    featurizer = _featurizer(orjson.dumps(dict(record)))
    if not same_features(record, featurizer.record):
        raise ReadError(
            f"The session's features are {describe_record(record)}, but words would now get "
            f"{describe_record(featurizer.record)}. Search by an example instead."
        )
    passages = [words[start:end] for start, end in spans(words, featurizer.record["split"])]
    if not passages:
        raise ReadError(f"{words[:40]!r} holds no word")
    return featurizer.describe(passages)


@lru_cache(maxsize=4)
def _featurizer(record: bytes) -> TextFeaturizer:
    """A pretrained one takes seconds to load."""
    featurizer: TextFeaturizer = make_featurizer("documents", ReadOptions(featurizer=orjson.loads(record)))
    return featurizer
