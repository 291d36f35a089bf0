"""Documents as bags of sentences or paragraphs."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from nextbag_ingest import limits
from nextbag_ingest.contents import Contents, Entry, Featurizing, Loaded, Media
from nextbag_ingest.errors import ReadError
from nextbag_ingest.featurizers import TextFeaturizer, make_featurizer
from nextbag_ingest.featurizers.splitting import spans, title_end
from nextbag_ingest.files import checksum, read_text, relative_name
from nextbag_ingest.options import ReadOptions

Spans = list[tuple[int, int]]

MAX_SPANS = 50_000
_NUMBERS = re.compile(r"\s*[-+.\d][-+\d\s.,;eE]*")
_COMMENT = re.compile(r"\A(\s*(%|#|//).*\n)+(?=.*\d[\s,;]+[-+.\d])")


def read_documents(folder: Path, files: list[Path], options: ReadOptions) -> Contents:
    def texts(numbers: Sequence[int]) -> Iterator[str | ReadError]:
        for number in numbers:
            try:
                yield _read_document(files[number], options.codec)
            except ReadError as error:
                yield error

    return document_contents(
        "text files", [Entry(relative_name(path, folder)) for path in files], texts, options
    )


def document_contents(
    format: str,
    entries: list[Entry],
    texts: Callable[[Sequence[int]], Iterable[str | ReadError]],
    options: ReadOptions,
) -> Contents:
    featurizer: TextFeaturizer = make_featurizer("documents", options)
    split = featurizer.record["split"]
    for entry in entries:
        entry.size = None

    def divide(bag_id: str, text: str | ReadError) -> tuple[str, Spans] | ReadError:
        if isinstance(text, ReadError):
            return text
        if len(text.encode()) > limits.MEDIA_BYTES:
            return ReadError(f"Document {bag_id!r} is larger than 32 MiB")
        found = spans(text, split)
        if not 0 < len(found) <= MAX_SPANS:
            return ReadError(
                f"Document {bag_id!r} has " + (f"over {MAX_SPANS:,} {split}" if found else "no words")
            )
        return text, found

    def describe(text: str, found: Spans) -> Loaded:
        media, body = _media(text), title_end(text)
        titles = sum(start < body for start, _ in found)
        instances = featurizer.describe([text[start:end] for start, end in found], titles)
        return Loaded(
            instances, [{"span": [start, end]} for start, end in found], media, checksum(media.data)
        )

    def check(numbers: Sequence[int]) -> Iterator[tuple[str, Spans] | ReadError]:
        for number, text in zip(numbers, texts(numbers), strict=True):
            yield divide(entries[number].bag_id, text)

    def load(numbers: Sequence[int]) -> Iterator[Loaded | ReadError]:
        return (each if isinstance(each, ReadError) else describe(*each) for each in check(numbers))

    def media(numbers: Sequence[int]) -> Iterator[Media]:
        for text in texts(numbers):
            if isinstance(text, ReadError):
                raise text
            yield _media(text)

    featurizing = Featurizing(
        featurizer.record, lambda numbers: (checksum(m.data) for m in media(numbers)), media
    )
    return Contents(format, entries, featurizer.features, load, featurizing=featurizing, check=check)


def _read_document(path: Path, codec: str) -> str:
    text = read_text(path, codec)
    if _NUMBERS.fullmatch(_COMMENT.sub("", text)):
        raise ReadError(f"{path} holds only numbers. Save features as .npy files, or as one CSV table.")
    return text


def _media(text: str) -> Media:
    return Media("text/plain", text.encode())
