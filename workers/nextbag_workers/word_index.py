"""Finds bags by the words in their text, id and metadata, whatever their features are."""

import re
import threading
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nextbag_store import media
from nextbag_store.places import extents
from nextbag_store.segments import Record
from nextbag_store.session import StoredSession
from nextbag_workers.pool import OpenPool
from nextbag_workers.scheduling import Job

SHELF_BAGS = 5000  # indexed together, so that new bags cost no more than this many
BEGINNING_WEIGHT = 0.5  # of a word that only begins with what is sought
SATURATION, LENGTH_WEIGHT = 1.2, 0.75  # BM25's k1 and b
BOOKKEEPING = {"checksum", "fingerprint", "sha256"}

_ASCII = re.sub(rb"[^a-z0-9\x80-\xff]", b" ", bytes(range(256)).lower())
_ACCENT = re.compile("[\u00ad\u0300-\u036f]")
_PUNCTUATION = re.compile("[¡-¿\u060c\u061b\u061f\u0964\u0965\u2000-\u206f\u3001-\u3011]")
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


def plain(text: str) -> bytes:
    """Without case, accents and punctuation."""
    if not text.isascii():
        text = _PUNCTUATION.sub(" ", _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold()))
    return text.encode().translate(_ASCII)


def _values(meta: Any) -> Iterator[str]:
    if isinstance(meta, dict):
        meta = [value for name, value in meta.items() if name not in BOOKKEEPING]
    if isinstance(meta, list):
        yield from chain.from_iterable(map(_values, meta))
    elif meta is not None:
        yield str(meta)


def _captions(record: Record) -> Iterator[str]:
    for meta in record.get("instance_meta", ()):
        yield " ".join([value for value in meta.values() if type(value) is str])


def _text(stored: StoredSession, place: media.Place | None) -> str:
    if place is None or place["content_type"] != "text/plain":
        return ""
    return media.content(stored.blobs.files, place).decode(errors="replace")


def _everything(record: Record, text: str) -> str:
    details = _values([record["bag_id"], record.get("group"), record.get("meta")])
    return " ".join([*details, *_captions(record), text])


def _passages(record: Record, text: str) -> Iterator[bytes]:
    for meta, caption in zip(record.get("instance_meta", ()), _captions(record), strict=True):
        spanned = "".join(text[int(start) : int(end)] for start, end in extents(meta, "span"))
        yield plain(f" {spanned} {caption}")


def _at_start(word: str) -> bytes:
    return (word if _UNSPACED.search(word) else f" {word}").encode()


@dataclass(frozen=True)
class Shelf:
    vocabulary: Any
    counts: csr_array  # (words, bags)
    lengths: NDArray[np.int64]

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Shelf":
        words = pc.ascii_split_whitespace(pa.array(map(plain, texts), pa.large_string()))
        coded, lengths = words.flatten().dictionary_encode(), np.diff(words.offsets.to_numpy())
        cells = coded.indices.to_numpy(), np.repeat(np.arange(len(texts), dtype=np.int32), lengths)
        counts = csr_array((np.ones(lengths.sum(), np.float32), cells), (len(coded.dictionary), len(texts)))
        return cls(coded.dictionary, counts, lengths)

    @property
    def nbytes(self) -> int:
        return int(self.vocabulary.nbytes + 2 * self.counts.data.nbytes + self.lengths.nbytes)

    def count(self, word: str) -> NDArray[np.float32]:
        """For each bag. A script without spaces has the word anywhere in a run."""
        find = pc.match_substring if _UNSPACED.search(word) else pc.starts_with
        rows = pc.indices_nonzero(find(self.vocabulary, word)).to_numpy()
        is_whole = np.array(self.vocabulary.take(rows).to_pylist(), object) == word
        return np.asarray(np.where(is_whole, 1, BEGINNING_WEIGHT).astype(np.float32) @ self.counts[rows])


@dataclass(frozen=True)
class WordMatches:
    scores: NDArray[np.float64]
    """For each bag: how many of the words it has, plus less than 1 for how much it is about them."""
    rarity: dict[str, float]

    def best_instances(
        self, stored: StoredSession, pool: OpenPool, bags: Sequence[int]
    ) -> Iterator[tuple[int, float] | None]:
        """Each bag's passage with most of the words. None if only its id or its metadata has any."""
        places = media.places(stored, bags)
        sought = [(_at_start(word), share) for word, share in self.rarity.items()]
        for bag in bags:
            passages = _passages(pool.record(bag), _text(stored, places.get(bag)))
            shares = [sum(share for word, share in sought if word in passage) for passage in passages]
            yield (shares.index(max(shares)), max(shares)) if any(shares) else None


class WordIndex:
    """Made by the first search, and brought up to date by each later one."""

    def __init__(self) -> None:
        self._shelves: list[Shelf] = []
        self._media_changes = 0
        self._lock = threading.Lock()

    @property
    def nbytes(self) -> int:
        return sum(shelf.nbytes for shelf in self._shelves)

    def _shelves_for(self, stored: StoredSession, pool: OpenPool, size: int, job: Job) -> list[Shelf]:
        with job.holding(self._lock):
            if self._media_changes != (changes := stored.count("media_changes")):
                self._shelves, self._media_changes = [], changes
            while sum(len(shelf.lengths) for shelf in self._shelves) < size:
                full = [shelf for shelf in self._shelves if len(shelf.lengths) == SHELF_BAGS]
                bags = range(len(full) * SHELF_BAGS, min(size, (len(full) + 1) * SHELF_BAGS))
                job.advance(bags.start, size)
                places = media.places(stored, bags)
                texts = [
                    _everything(record, _text(stored, places.get(bag)))
                    for bag, record in zip(bags, pool.records(bags), strict=True)
                ]
                self._shelves = [*full, Shelf.of(texts)]
            return self._shelves

    def search(self, stored: StoredSession, pool: OpenPool, size: int, words: str, job: Job) -> WordMatches:
        """By BM25 (Robertson and Zaragoza 2009), among bags that have equally many of the words."""
        shelves, sought = (
            self._shelves_for(stored, pool, size, job),
            dict.fromkeys(plain(words).decode().split()),
        )
        if not shelves or not sought:
            return WordMatches(np.zeros(size), {})
        lengths = np.concatenate([shelf.lengths for shelf in shelves])[:size]
        damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * lengths / max(1, lengths.mean()))
        found, strength, rarity = np.zeros(size), np.zeros(size), {}
        for word in sought:
            counts = np.concatenate([shelf.count(word) for shelf in shelves])[:size]
            rarity[word] = float(np.log((size + 1) / (np.count_nonzero(counts) + 0.5)))
            found += counts > 0
            strength += rarity[word] * counts / (counts + damping)
        total = sum(rarity.values())
        return WordMatches(found + strength / total, {word: each / total for word, each in rarity.items()})
