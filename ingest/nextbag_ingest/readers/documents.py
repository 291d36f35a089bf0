"""Documents as bags of sentences or paragraphs."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from nextbag_ingest.citations import citation_in, name_of
from nextbag_ingest.contents import Contents, Entry, Featurizing, Loaded, Media
from nextbag_ingest.errors import ReadError
from nextbag_ingest.featurizers import TextFeaturizer, make_featurizer
from nextbag_ingest.featurizers.splitting import spans, title_end
from nextbag_ingest.files import MAX_TEXT_BYTES, checksum
from nextbag_ingest.options import ReadOptions

MAX_SPANS = 50_000
TEXT = "text/plain"


class Document(NamedTuple):
    text: str
    meta: Mapping[str, Any] = {}
    """What only reading it can tell."""
    pages: Sequence[int] = ()
    """Where in the text each page starts."""


@dataclass(slots=True)
class Documents:
    """Those of one file. An entry with no id is named after its citation."""

    format: str
    entries: list[Entry]
    read: Callable[[Sequence[int]], Iterable[Document | ReadError]]
    notes: dict[str, str] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    checksum: Callable[[], str | ReadError] | None = None
    """Of a file that is one document and slow to read. Otherwise it is that of the text."""


class _Divided(NamedTuple):
    document: Document
    spans: list[tuple[int, int]]

    @property
    def meta(self) -> Mapping[str, Any]:
        return self.document.meta


class _Shelf:
    """The documents of several files, numbered through."""

    def __init__(self, files: Sequence[Documents]) -> None:
        self.entries = [entry for file in files for entry in file.entries]
        self._files = files
        self._starts = list(accumulate((len(file.entries) for file in files), initial=0))

    def by_file(self, numbers: Sequence[int]) -> Iterator[tuple[Documents, list[int]]]:
        for at, same in groupby(numbers, lambda number: bisect_right(self._starts, number) - 1):
            yield self._files[at], [number - self._starts[at] for number in same]

    def checksums(self, numbers: Sequence[int]) -> Iterator[str | ReadError]:
        for file, own in self.by_file(numbers):
            if file.checksum:
                yield file.checksum()
            else:
                yield from (
                    d if isinstance(d, ReadError) else checksum(d.text.encode()) for d in file.read(own)
                )

    def media(self, numbers: Sequence[int]) -> Iterator[Media | ReadError]:
        for file, own in self.by_file(numbers):
            yield from (
                d if isinstance(d, ReadError) else Media(TEXT, d.text.encode()) for d in file.read(own)
            )


def document_contents(files: Sequence[Documents], options: ReadOptions) -> Contents:
    featurizer: TextFeaturizer = make_featurizer("documents", options)
    shelf, split = _Shelf(files), featurizer.record["split"]
    _name_by_citation(shelf.entries)

    def divided(file: Documents, own: list[int]) -> Iterator[_Divided | ReadError]:
        for number, document in zip(own, file.read(own), strict=True):
            yield _divide(file.entries[number].bag_id, document, split)

    def check(numbers: Sequence[int]) -> Iterator[_Divided | ReadError]:
        return (each for file, own in shelf.by_file(numbers) for each in divided(file, own))

    def load(numbers: Sequence[int]) -> Iterator[Loaded | ReadError]:
        for file, own in shelf.by_file(numbers):
            for each in divided(file, own):
                yield each if isinstance(each, ReadError) else _describe(file, each, featurizer)

    formats = Counter(file.format for file in files)
    return Contents(
        ", ".join(f"{name} ({count:,})" if len(formats) > 1 else name for name, count in formats.items()),
        shelf.entries,
        featurizer.features,
        load,
        _notes(files),
        Featurizing(featurizer.record, shelf.checksums, shelf.media),
        check=check,
        roles=files[0].roles if len(files) == 1 else {},
    )


def _notes(files: Sequence[Documents]) -> dict[str, str]:
    names = dict.fromkeys(name for file in files for name in file.notes)
    told = {name: list(dict.fromkeys(f.notes[name] for f in files if name in f.notes)) for name in names}
    return {name: "; ".join(notes[:3]) + ("; ..." if notes[3:] else "") for name, notes in told.items()}


def _name_by_citation(entries: list[Entry]) -> None:
    """Of several copies, the one with the most text has the plain name."""
    used = Counter(entry.bag_id for entry in entries if entry.bag_id)
    for entry in sorted((entry for entry in entries if not entry.bag_id), key=lambda entry: -entry.length):
        used[name := name_of(citation_in(entry.meta))] += 1
        entry.bag_id = name if used[name] == 1 else f"{name} ({used[name]})"


def _divide(bag_id: str, document: Document | ReadError, split: str) -> _Divided | ReadError:
    if isinstance(document, ReadError):
        return document
    if len(document.text.encode()) > MAX_TEXT_BYTES:
        return ReadError(f"Document {bag_id!r} has more than {MAX_TEXT_BYTES // 2**20} MiB of text")
    found = spans(document.text, split)
    if not 0 < len(found) <= MAX_SPANS:
        return ReadError(
            f"Document {bag_id!r} has " + (f"over {MAX_SPANS:,} {split}" if found else "no words")
        )
    return _Divided(document, found)


def _describe(file: Documents, divided: _Divided, featurizer: TextFeaturizer) -> Loaded | ReadError:
    (text, meta, pages), found = divided
    data, body = text.encode(), title_end(text)
    if isinstance(known_by := file.checksum() if file.checksum else checksum(data), ReadError):
        return known_by
    titles = sum(start < body for start, _ in found)
    instances = featurizer.describe([text[start:end] for start, end in found], titles)
    places: list[dict[str, Any]] = [{"span": [start, end]} for start, end in found]
    for place in places if pages else ():
        place["page"] = bisect_right(pages, place["span"][0])
    return Loaded(instances, places, Media(TEXT, data), known_by, meta)
