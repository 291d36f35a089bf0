"""Web pages, through lxml. Nothing that a page links to is fetched."""

import re
from pathlib import Path

from lxml import etree

from nextbag_ingest.errors import reading
from nextbag_ingest.files import MAX_TEXT_BYTES, check_size
from nextbag_ingest.readers.document_files.titled import titled
from nextbag_ingest.readers.documents import Document

MAX_TAGS = 2_000_000  # Each takes up to 300 bytes once parsed.

_UNSEEN = ("head", "script", "style", "template", "noscript", "nav", "svg", "select")
_BLOCKS = (
    *("p", "div", "br", "hr", "h1", "h2", "h3", "h4", "h5", "h6", "li", "dt", "dd", "tr", "pre"),
    *("blockquote", "section", "article", "aside", "header", "footer", "caption", "figcaption"),
)
_BREAK = "\u2029"
_GAPS = dict.fromkeys(_BLOCKS, _BREAK) | {"td": " ", "th": " "}
_DECLARED = re.compile(rb"<meta[^>]+charset=[\"']?([\w-]+)", re.IGNORECASE)


def read_html(path: Path, codec: str) -> Document:
    check_size(path, MAX_TEXT_BYTES)
    with reading(path, "a web page"):
        data = path.read_bytes()
        declared = _DECLARED.search(data, 0, 4096) if codec == "utf-8-sig" else None
        root = _parsed(data.decode(declared[1].decode() if declared else codec).lstrip("\ufeff"))
    stated: dict[str, list[str]] = {}
    for tag in root.iter("meta"):
        stated.setdefault(tag.get("name", "").lower(), []).append(tag.get("content", ""))

    def first(name: str) -> str:
        return stated.get(f"citation_{name}", [""])[0]

    title = first("title") or root.findtext("head/title") or ""
    authors = stated.get("citation_author") or stated.get("author", [])
    year = first("publication_date") or first("date")
    return titled(title, _text(root), authors, source=first("journal_title"), year=year, doi=first("doi"))


def html_text(html: str) -> str:
    return _text(_parsed(html))


def _parsed(html: str) -> etree._Element:
    if html.count("<") > MAX_TAGS:
        raise ValueError(f"it has more than the limit of {MAX_TAGS:,} tags")
    # Without huge_tree, what lies deeper than 256 unclosed tags would be dropped without a word.
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(html.encode(), parser)
    return etree.Element("html") if root is None else root


def _text(root: etree._Element) -> str:
    etree.strip_elements(root, *_UNSEEN, with_tail=False)
    parts: list[str] = []
    for event, node in etree.iterwalk(root, ("start", "end")):
        parts += _GAPS.get(str(node.tag), ""), (node.text if event == "start" else node.tail) or ""
    return "\n\n".join(filter(None, (" ".join(block.split()) for block in "".join(parts).split(_BREAK))))
