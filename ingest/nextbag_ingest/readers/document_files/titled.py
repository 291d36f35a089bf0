"""A document whose file states its title and authors."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from nextbag_ingest.citations import DOCUMENT, citation
from nextbag_ingest.readers.documents import Document

_NO_TITLE = re.compile(
    r"untitled.*|(word )?document\d*|microsoft \w+ - .*|powerpoint presentation"
    r"|.*\.(docx?|pdf|dvi|tex|indd|qxd)",
    re.IGNORECASE,
)
_NO_AUTHOR = re.compile(
    r"|anonymous|unknown|user|admin(istrator)?|python-docx|microsoft office user", re.IGNORECASE
)


def titled(title: str, body: str, authors: Sequence[str] = (), **details: str) -> Document:
    return paged(title, [body], authors, **details)._replace(pages=())


def paged(title: str, pages: Sequence[str], authors: Sequence[str] = (), **details: str) -> Document:
    """The text starts with the title, once. What programs write where nobody gave one is left out."""
    title = " ".join(title.split())
    first, *rest = pages
    if _NO_TITLE.fullmatch(title):
        title = ""
    if title:
        repeated = re.match(r"\s+".join(map(re.escape, title.split()[:200])) + r"(\n+|\Z)", first)
        first = f"{title}\n\n{first[repeated.end() if repeated else 0 :]}".rstrip()
    text = "\n\n".join([first, *rest])
    starts = list(accumulate((len(page) + 2 for page in [first, *rest][:-1]), initial=0))
    named = [name.strip() for name in authors if not _NO_AUTHOR.fullmatch(name.strip())]
    meta: dict[str, Any] = {DOCUMENT: citation(text, title, named, **details)}
    return Document(text, meta, starts)
