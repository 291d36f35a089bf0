"""Documents as bags of sentences or paragraphs."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from nextbag.bag import Media
from nextbag.errors import InputError
from nextbag.featurizers import text_featurizer
from nextbag.featurizers.splitting import spans
from nextbag.readers.contents import Contents, Entry, Featurizing, Loaded
from nextbag.readers.files import checksum, read_text, relative_name
from nextbag.readers.options import ReadOptions
from nextbag_schemas import limits

MAX_SPANS = 50_000
_NUMBERS = re.compile(r"\s*[-+.\d][-+\d\s.,;eE]*")


def read_documents(folder: Path, files: list[Path], options: ReadOptions) -> Contents:
    def texts(numbers: Sequence[int]) -> Iterator[str | InputError]:
        for number in numbers:
            try:
                yield _read_document(files[number])
            except InputError as error:
                yield error

    return document_contents(
        "text files", [Entry(relative_name(path, folder)) for path in files], texts, options
    )


def document_contents(
    format: str,
    entries: list[Entry],
    texts: Callable[[Sequence[int]], Iterable[str | InputError]],
    options: ReadOptions,
) -> Contents:
    featurizer = text_featurizer(options.featurizer, options.weights, options.split)
    split = featurizer.record["split"]
    for entry in entries:
        entry.size = None

    def describe(bag_id: str, text: str) -> Loaded | InputError:
        media = _media(text)
        if len(media.data) > limits.MEDIA_BYTES:
            return InputError(f"Document {bag_id!r} is larger than 32 MiB")
        found = spans(text, split)
        if not 0 < len(found) <= MAX_SPANS:
            return InputError(
                f"Document {bag_id!r} has " + (f"over {MAX_SPANS:,} {split}" if found else "no words")
            )
        instances = featurizer.describe([text[start:end] for start, end in found])
        return Loaded(
            instances, [{"span": [start, end]} for start, end in found], media, checksum(media.data)
        )

    def load(numbers: Sequence[int]) -> Iterator[Loaded | InputError]:
        for number, text in zip(numbers, texts(numbers), strict=True):
            yield text if isinstance(text, InputError) else describe(entries[number].bag_id, text)

    def media(numbers: Sequence[int]) -> Iterator[Media]:
        for text in texts(numbers):
            if isinstance(text, InputError):
                raise text
            yield _media(text)

    featurizing = Featurizing(
        featurizer.record, lambda numbers: (checksum(m.data) for m in media(numbers)), media
    )
    return Contents(format, entries, featurizer.features, load, featurizing=featurizing)


def _read_document(path: Path) -> str:
    text = read_text(path)
    if _NUMBERS.fullmatch(text):
        raise InputError(f"{path} holds only numbers. Save features as .npy files, or as one CSV table.")
    return text


def _media(text: str) -> Media:
    return Media("text/plain", text.encode())
