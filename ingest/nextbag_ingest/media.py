"""Pictures, audio clips and texts for bags whose features were made elsewhere."""

from collections.abc import Sequence
from pathlib import Path

from nextbag_ingest import limits
from nextbag_ingest.contents import Media
from nextbag_ingest.errors import ReadError, reading
from nextbag_ingest.files import (
    AUDIO_TYPES,
    IMAGE_SUFFIXES,
    TEXT_SUFFIXES,
    list_files,
    read_bytes,
    read_text,
    relative_name,
)
from nextbag_ingest.matching import match


def match_media(folder: Path, bag_ids: Sequence[str]) -> dict[int, Path]:
    """Only files found in the folder are matched, so an id in a table cannot name a file outside it."""
    suffixes = {*IMAGE_SUFFIXES, *TEXT_SUFFIXES, *AUDIO_TYPES}
    files = [path for path in list_files(folder) if path.suffix.lower() in suffixes]
    matches = match(bag_ids, [relative_name(path, folder) for path in files], folder)
    return {number: files[at] for number, at in matches.items()}


def read_media(path: Path, codec: str) -> Media:
    suffix = path.suffix.lower()
    with reading(path, "media"):
        fits = path.stat().st_size <= limits.MEDIA_BYTES
    if suffix in AUDIO_TYPES:
        from nextbag_ingest.readers.sound import playable

        return Media(AUDIO_TYPES[suffix], read_bytes(path)) if fits else playable(path)
    if suffix in TEXT_SUFFIXES:
        if not fits:
            raise ReadError(f"{path} is larger than 32 MiB, the limit for media. Shorten it.")
        return Media("text/plain", read_text(path, codec).encode())
    from nextbag_ingest.readers.pictures import display_copy, open_picture

    return display_copy(open_picture(path))
