"""A passage as the words in it, hashed, so that no vocabulary has to be fitted or downloaded."""

import re
import unicodedata
import zlib
from collections.abc import Sequence

import numpy as np

from nextbag.featurizers import Matrix, Record

# Scripts written without spaces count each character as a word; Indic vowel signs belong to their word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(f"[{_UNSPACED}]|(?:[^\\W{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff]){{2,}}")
# With no corpus to weigh words by, the commonest would make all English passages alike. Negations stay.
_FILLERS = frozenset(
    _WORD.findall(
        "about after all also am an and any are as at be because been before being between both but by can "
        "could did do does each for from had has have he her here him his how if in into is it its just ll "
        "may me might more most must my of on one only or other our out over re she should so some such than "
        "that the their them then there these they this those through to too up us ve very was we were what "
        "when where which while who why will with would you your"
    )
)


class Words:
    features = 2048

    def __init__(self, split: str) -> None:
        self.record: Record = {"name": "words", "version": 1, "split": split}

    def describe(self, passages: Sequence[str]) -> Matrix:
        instances = np.zeros((len(passages), self.features), np.float16)
        for instance, passage in zip(instances, passages, strict=True):
            words = set(_WORD.findall(unicodedata.normalize("NFKC", passage).casefold())) - _FILLERS
            if slots := list({zlib.crc32(word.encode()) % self.features for word in words}):
                instance[slots] = len(slots) ** -0.5
        return instances
