"""A session's descriptions of its classes, as instances that its model can take."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import orjson

from nextbag_store.matrices import Matrix


def described(settings: Mapping[str, Any]) -> dict[int, Matrix]:
    """By class index. The featurizer is unknown only until the first documents are imported."""
    descriptions = settings.get("descriptions", {}) if settings["featurizer"] else {}
    return {
        settings["classes"].index(name): _as_instances(orjson.dumps(settings["featurizer"]), words)
        for name, words in descriptions.items()
    }


@lru_cache(maxsize=1024)
def _as_instances(featurizer: bytes, words: str) -> Matrix:
    from nextbag_ingest import featurize_words  # slow to import

    return featurize_words(orjson.loads(featurizer), words)
