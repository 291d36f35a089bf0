"""A passage as the pieces of its words, hashed, so that no vocabulary has to be fitted or downloaded."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer

from nextbag_ingest.contents import Matrix
from nextbag_ingest.featurizers import Record
from nextbag_ingest.featurizers.splitting import wanted_split

# Not \W, which would also cut at accents and at Indic, Thai and Arabic vowel signs.
_BETWEEN_WORDS = re.compile(r"[\s!-/:-@\[-`{-~¡-¿\u2000-\u206f\u3001-\u3003\u3008-\u3011]+")
_IDEOGRAPH = re.compile("[\u3400-\u9fff]")  # Each is a word.
# With no corpus to weigh words by, the commonest would make all English passages alike. Negations stay.
_FILLERS = frozenset(
    _BETWEEN_WORDS.split(
        "a about after all also am an and any are as at be because been before being between both but by can "
        "could did do does each for from had has have he her here him his how if in into is it its just ll "
        "may me might more most must my of on one only or other our out over re she should so some such than "
        "that the their them then there these they this those through to too up us ve very was we were what "
        "when where which while who why will with would you your"
    )
)


class Words:
    """Pieces match across inflections and compounds, and in scripts that are written without spaces."""

    features = 2048

    def __init__(self, wanted: Record) -> None:
        self.record: Record = {"name": "words", "version": 2, "split": wanted_split(wanted)}
        self._hashing = HashingVectorizer(
            preprocessor=_telling_words,
            analyzer="char_wb",
            ngram_range=(2, 4),
            n_features=self.features,
            binary=True,
            alternate_sign=False,
        )

    def describe(self, passages: Sequence[str], titles: int = 0) -> Matrix:
        hashed = self._hashing.transform(passages).tocoo()
        instances = np.zeros(hashed.shape, np.float16)
        instances[hashed.coords] = hashed.data
        return instances


def _telling_words(passage: str) -> str:
    words = _BETWEEN_WORDS.split(
        _IDEOGRAPH.sub(r" \g<0> ", unicodedata.normalize("NFKD", passage).casefold())
    )
    return " ".join(word for word in words if word not in _FILLERS)
