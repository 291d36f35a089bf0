"""Where a document's sentences and paragraphs are."""

import re
from collections.abc import Iterator
from itertools import pairwise

from nextbag_ingest.errors import ReadError
from nextbag_ingest.featurizers import Record

SPLITS = ("sentences", "paragraphs")
MAX_SPAN_CHARACTERS = 2000
MAX_TITLE_CHARACTERS = 400
_BLANK_LINE = re.compile(r"\n\s*\n")
_LINE = re.compile(r"\n")
_LIST_ITEM = r"[ \t]*(?:[-*•]|\d+[.)])\s"
_CLOSERS = "\"'”’»)\\]」』"  # noqa: RUF001
_STOPS = ".!?…\u061f\u06d4\u0964\u0589\u1362\u104b\u17d4"  # Arabic, Urdu, Indic, Armenian, Ethiopic, ...
_WIDE_STOPS = "。！？"  # noqa: RUF001
_END = re.compile(
    rf"[{_STOPS}{_WIDE_STOPS}\n]"  # A pattern that starts with one set is sought several times faster.
    rf"(?:(?<=[{_STOPS}])(?<![{_STOPS}].)[{_STOPS}]*[{_CLOSERS}]*(?=\s)"
    rf"|(?<=[{_WIDE_STOPS}])[{_WIDE_STOPS}]*[{_CLOSERS}]*"
    rf"|(?<=\n)(?={_LIST_ITEM}))"
)
_ABBREVIATION = re.compile(
    r"(?:^|[\s(.])(?:[^\W\d]|Mrs?|Ms|Dr|Prof|St|Jr|Sr|[Ff]igs?|Eq|vs|cf|al|e\.g|i\.e|approx)\.$"
    r"|(?:^|\n)\s*\d\d?\.$"
)
_NEXT = re.compile(r"\s*(\S?)")
_WORD = re.compile(r"\w")


def wanted_split(wanted: Record) -> str:
    split: str = wanted.get("split", SPLITS[0])
    if split not in SPLITS:
        raise ReadError(f"Documents are split into {' or '.join(SPLITS)}, not {split!r}")
    return split


def spans(text: str, split: str) -> list[tuple[int, int]]:
    """[start, end) in code points, without the space around. A stretch with no word is left out."""
    # With no blank line anywhere, a paragraph is a line. A sentence may be wrapped over several.
    breaks = _LINE if split == "paragraphs" and not _BLANK_LINE.search(text.strip()) else _BLANK_LINE
    cuts = {0, len(text), *(found.end() for found in breaks.finditer(text))}
    if split == "sentences":
        cuts.update(found.end() for found in _END.finditer(text) if _ends_sentence(text, found))
    return [span for start, end in pairwise(sorted(cuts)) for span in _trimmed(text, start, end)]


def title_end(text: str) -> int:
    """A short first paragraph is the title of those that follow. 0 if there is none."""
    start = len(text) - len(text.lstrip())
    found = _BLANK_LINE.search(text, start, start + MAX_TITLE_CHARACTERS)
    return found.start() if found and _WORD.search(text, found.end()) else 0


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    if stop[0] != ".":
        following = _NEXT.match(text, stop.end())
        return stop[0] in "!?\n" or not (following and following[1].islower())
    return not _ABBREVIATION.search(text, max(0, stop.end() - 8), stop.end())


def _trimmed(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Text with no punctuation, such as a transcript, is cut at a line end or a space."""
    while start < end:
        stop = min(end, start + MAX_SPAN_CHARACTERS)
        if stop < end:
            middle = start + MAX_SPAN_CHARACTERS // 2
            stop = next((at for mark in "\n " if (at := text.rfind(mark, middle, stop)) > 0), stop)
        piece = text[start:stop]
        if _WORD.search(piece):
            yield stop - len(piece.lstrip()), start + len(piece.rstrip())
        start = stop
