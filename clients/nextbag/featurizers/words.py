"""A passage as the words in it, hashed, so that no vocabulary has to be fitted or downloaded."""

import unicodedata
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer

from nextbag.featurizers import Matrix, Record

# Scripts written without spaces count each character as a word; Indic vowel signs belong to their word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TOKEN = f"[{_UNSPACED}]|(?:[^\\W{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff]){{2,}}"


class Words:
    features = 2048

    def __init__(self, split: str) -> None:
        self.record: Record = {"name": "words", "version": 1, "split": split}
        self._vectorizer = HashingVectorizer(
            n_features=self.features,
            preprocessor=lambda text: unicodedata.normalize("NFKC", text).casefold(),
            token_pattern=_TOKEN,
            stop_words="english",
            binary=True,
            alternate_sign=False,
            dtype=np.float32,
        )

    def describe(self, passages: Sequence[str]) -> Matrix:
        instances: Matrix = self._vectorizer.transform(passages).toarray().astype(np.float16)
        return instances
