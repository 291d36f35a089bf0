"""Pictures, slides, recordings and texts for bags whose features were made elsewhere."""

from collections.abc import Sequence
from pathlib import Path

from nextbag_ingest import limits
from nextbag_ingest.contents import Media
from nextbag_ingest.errors import ReadError, reading
from nextbag_ingest.files import (
    AUDIO_TYPES,
    IMAGE_SUFFIXES,
    SLIDE_SUFFIXES,
    TEXT_SUFFIXES,
    list_files,
    read_text,
    relative_name,
)
from nextbag_ingest.matching import match
from nextbag_ingest.readers import PICTURES, RECORDINGS, SLIDES, reader_for


def match_media(folder: Path, bag_ids: Sequence[str]) -> dict[int, Path]:
    """Only files found in the folder are matched, so an id in a table cannot name a file outside it."""
    suffixes = {*IMAGE_SUFFIXES, *SLIDE_SUFFIXES, *TEXT_SUFFIXES, *AUDIO_TYPES}
    files = [path for path in list_files(folder) if path.suffix.lower() in suffixes]
    matches = match(bag_ids, [relative_name(path, folder) for path in files], folder)
    return {number: files[at] for number, at in matches.items()}


def read_media(path: Path, codec: str) -> Media:
    reader = reader_for(path)
    if reader is RECORDINGS:
        from nextbag_ingest.readers.sound import playable

        return playable(path)
    if reader is SLIDES:
        from nextbag_ingest.readers.slide import slide_media

        return slide_media(path)
    if reader is PICTURES:
        from nextbag_ingest.readers.pictures import picture_media

        return picture_media(path)
    with reading(path, "media"):
        text = read_text(path, codec).encode() if path.stat().st_size <= limits.MEDIA_BYTES else None
    if text is None or len(text) > limits.MEDIA_BYTES:
        raise ReadError(f"{path} is larger than 32 MiB, the limit for a text. Shorten it.")
    return Media("text/plain", text)
