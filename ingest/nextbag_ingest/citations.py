"""What is shown of a document besides its text, and how two copies of one are known."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import unquote

from nextbag_ingest.files import checksum

DOCUMENT = "document"
"""The key of a bag's meta that holds its citation."""
MOST_AUTHORS = 30
MOST_CHARACTERS = 1000
NAME_WORDS = 5
TELLING_LETTERS = 50

Citation = dict[str, Any]

_DOI = re.compile(r"\b10\.\d+(\.\d+)*/\S+")
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_NO_LETTER = bytes(code for code in range(128) if not chr(code).isalnum())
_OTHER_MARKS = re.compile("[\u00a1-\u00bf\u0300-\u036f\u2000-\u206f\u2212]")


def citation(
    text: str,
    title: str = "",
    authors: Sequence[str] = (),
    source: str = "",
    year: str = "",
    doi: str = "",
    pmid: str = "",
) -> Citation:
    """`text` starts with the title."""
    found_year, found_doi = _YEAR.search(year), _DOI.search(unquote(doi))
    year, doi = found_year[0] if found_year else "", found_doi[0].rstrip(".,;") if found_doi else ""
    essence = letters(text)
    if text == title and len(essence) < TELLING_LETTERS:  # Many papers are called "Editorial" or "Reply".
        essence += letters(" ".join([year, doi, *"".join(authors[:1]).split()[:1]]))
    known = {
        "title": title if len(title) <= MOST_CHARACTERS else "",
        "authors": [name[:MOST_CHARACTERS] for name in authors[:MOST_AUTHORS]],
        "source": source[:MOST_CHARACTERS],
        "year": year,
        "doi": doi[:MOST_CHARACTERS],
        "pmid": pmid if pmid.isdigit() and pmid.strip("0") else "",
        "fingerprint": essence and checksum(essence),
    }
    if len(authors) > MOST_AUTHORS:
        known["authors"] = [*known["authors"], "et al."]
    return {name: value for name, value in known.items() if value}


def letters(text: str) -> bytes:
    """Databases differ in case, spacing, accents and punctuation."""
    plain = text if text.isascii() else _OTHER_MARKS.sub("", unicodedata.normalize("NFKD", text))
    return plain.casefold().encode().translate(None, _NO_LETTER)


def name_of(cited: Citation) -> str:
    """An id for a record that has none, which stays the same wherever the record stands in an export."""
    words = "-".join(re.findall(r"\w+", cited.get("title", ""))[:NAME_WORDS])[:60].lower()
    return str(cited.get("pmid") or cited.get("doi") or f"{words}-{cited.get('fingerprint', '')[:8]}")


class Copies:
    """Finds the bag of which a document is a copy."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def add(self, bag_id: str, meta: Mapping[str, Any]) -> None:
        for key in _keys(meta):
            self._first.setdefault(key, bag_id)

    def find(self, meta: Mapping[str, Any]) -> str | None:
        return next((self._first[key] for key in _keys(meta) if key in self._first), None)


def duplicate_line(copy: str, original: str) -> str:
    return f"{copy} repeats {'the record that the session has' if copy == original else original}"


def citation_in(meta: Mapping[str, Any]) -> Citation:
    """A user's own metadata may use the same key."""
    cited = meta.get(DOCUMENT)
    return cited if isinstance(cited, dict) else {}


def _keys(meta: Mapping[str, Any]) -> list[str]:
    cited = citation_in(meta)
    return [f"{name} {cited[name]}".lower() for name in ("doi", "pmid", "fingerprint") if name in cited]
