"""Sending media. Files travel in parts named by their checksums, so an upload resumes where it broke off."""

import contextlib
import hashlib
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from nextbag import limits
from nextbag.bag import Media, id_text
from nextbag.errors import Conflict, InputError, NotFound

PART_TYPE = "application/octet-stream"
ATTEMPTS = 3

Call = Callable[..., Any]
"""Takes a method, a path within the session, its parameters and a body."""


class MediaInfo(NamedTuple):
    content_type: str
    size: int
    url: str
    """Gives the media without a token, for a week."""


def _put_part(call: Call, digest: str, part: bytes) -> None:
    call("PUT", "/media/parts", {"sha256": digest}, content=part, content_type=PART_TYPE)


def _send_small(call: Call, files: list[tuple[str, Media]]) -> list[dict[str, Any]]:
    """They share one part."""
    contents = [media.read() for _, media in files]
    part = b"".join(contents)
    _put_part(call, digest := hashlib.sha256(part).hexdigest(), part)
    starts = accumulate(map(len, contents), initial=0)
    return [
        {"parts": [digest], "start": start, "size": len(content)}
        for content, start in zip(contents, starts, strict=False)
    ]


def _send_large(call: Call, files: list[tuple[str, Media]]) -> list[dict[str, Any]]:
    [(bag_id, media)] = files
    if media.size > limits.MEDIA_FILE_BYTES:
        raise InputError(f"The media of bag {bag_id!r} is larger than {limits.MEDIA_FILE_BYTES:,} bytes.")
    call("GET", "/bags", {"bag_id": bag_id})  # an unknown bag is better refused now than gigabytes later
    digests, size = [], 0
    for part in media.blocks(limits.MEDIA_BYTES):
        digests.append(hashlib.sha256(part).hexdigest())
        size += len(part)
        try:
            call("GET", "/media/parts", {"sha256": digests[-1]})
        except NotFound:
            _put_part(call, digests[-1], part)
    return [{"parts": digests, "size": size}]


def _attach(call: Call, files: list[tuple[str, Media]]) -> None:
    send = _send_large if files[0][1].size > limits.MEDIA_BYTES else _send_small
    rows = [
        {"bag_id": bag_id, "content_type": media.content_type} | place
        for (bag_id, media), place in zip(files, send(call, files), strict=True)
    ]
    call("POST", "/media", json={"media": rows})


def _batches(media: Iterable[tuple[str, Media]]) -> Iterator[list[tuple[str, Media]]]:
    """As many files as fit one part, or else a single one."""
    batch: list[tuple[str, Media]] = []
    size = 0
    for bag_id, file in media:
        if batch and (size + file.size > limits.MEDIA_BYTES or len(batch) == limits.MEDIA_PER_CALL):
            yield batch
            batch, size = [], 0
        batch.append((id_text(bag_id), file))
        size += file.size
    if batch:
        yield batch


def send_media(call: Call, media: Iterable[tuple[str, Media]]) -> None:
    for files in _batches(media):
        # Deleting a bag clears away the parts that are not yet attached.
        for _ in range(ATTEMPTS - 1):
            with contextlib.suppress(Conflict):
                _attach(call, files)
                break
        else:
            _attach(call, files)
