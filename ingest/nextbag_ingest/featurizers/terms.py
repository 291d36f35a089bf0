"""A passage as hashed counts of its words, stems and word pairs. The learner weighs them by the pool."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from struct import pack
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array

from nextbag_ingest.featurizers import Record
from nextbag_ingest.featurizers.splitting import wanted_split

BITS = 20
STEM_LETTERS = 4, 7
WORD_COUNTS = np.array([1, 0.5, 0.5, 0.75], np.float32)
"""What a word adds to its own feature, to those of its stems, and to that of the pair that it ends."""

TITLE_WEIGHT = 3

# Thai, Lao, Myanmar, Khmer, kana and Han have no spaces, so there each character is a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_SIGNS = "%<=>±$€£"
# Not \W, which would also cut at Indic and Arabic vowel signs.
_BETWEEN = r"\s!-/:-@\[-`{-~¡-¿\u060c\u061b\u061f\u06d4\u0964\u0965\u0f0b-\u0f0d\u2000-\u206f\u3001-\u3011"
_WORD = re.compile(f"[^{_BETWEEN}{_UNSPACED}{_SIGNS}]+|[{_UNSPACED}{_SIGNS}]")
_DIGIT = re.compile(r"\d")
_ACCENT = re.compile("[\u00ad\u0300-\u036f]")  # and the soft hyphen
_MIX = np.uint32(0x9E3779B1)


class Terms:
    features = 2**BITS

    def __init__(self, wanted: Record) -> None:
        self.record: Record = {"name": "terms", "version": 1, "split": wanted_split(wanted)}

    def describe(self, passages: Sequence[str], titles: int = 0) -> csr_array:
        words = [_WORD.findall(_plain(passage)) for passage in passages]
        ends = np.cumsum([0, *map(len, words)], dtype=np.int32)
        hashes = np.frombuffer(bytearray().join(map(_hashes, chain(*words))), "<u4").reshape(
            -1, len(WORD_COUNTS)
        )
        hashes[1:, -1] = hashes[:-1, -1] * _MIX + (hashes[1:, -1] >> 1)
        hashes[ends[:-1][np.diff(ends) > 0], -1] = 0
        counts = np.where(hashes > 0, WORD_COUNTS, 0)
        counts[: ends[titles]] *= TITLE_WEIGHT
        columns = (hashes * _MIX >> 32 - BITS).astype(np.int32)
        instances = csr_array(
            (counts.ravel(), columns.ravel(), ends * len(WORD_COUNTS)), shape=(len(passages), self.features)
        )
        instances.eliminate_zeros()
        instances.sum_duplicates()
        return instances


def _plain(passage: str) -> str:
    if passage.isascii():
        return passage.lower()
    return _ACCENT.sub("", unicodedata.normalize("NFKD", passage).casefold())


@lru_cache(maxsize=2**16)
def _hashes(word: str) -> bytes:
    """Of the word, its stems, and the form in which it enters pairs. 0 stands for none.

    That a passage says "n = 48" tells more than the number does, so only the word itself keeps its digits.
    """
    form = _DIGIT.sub("0", word)
    stems = (
        crc32(form[:letters].encode(), 1) if len(form) >= letters or form[0] == "0" else 0
        for letters in STEM_LETTERS
    )
    return pack("<4I", crc32(word.encode()), *stems, crc32(form.encode()))
