"""PDF files, through PDFium."""

import mmap
import re
import threading
import zlib
from contextlib import closing, suppress
from pathlib import Path

import pypdfium2

from nextbag_ingest.errors import ReadError, reading
from nextbag_ingest.files import MAX_TEXT_BYTES
from nextbag_ingest.readers.document_files.titled import paged
from nextbag_ingest.readers.documents import Document
from nextbag_ingest.text import listing

MAX_PAGES = 5000
MAX_STREAM_BYTES = 128 * 2**20
PIECE_BYTES = 2**14  # which unpack to 17 MB at most
SHORT_LINE = 0.75  # of the longest near it

_DEFLATED = re.compile(rb"stream\r?\n(?=x)")
_pdfium = threading.Lock()  # It is not safe on several threads, even for different files.


def read_pdf(path: Path, codec: str) -> Document:
    with reading(path, "a PDF"):
        _check_streams(path)
    with _pdfium, reading(path, "a PDF"), closing(pypdfium2.PdfDocument(path)) as pdf:
        if len(pdf) > MAX_PAGES:
            raise ReadError(f"{path} has {len(pdf):,} pages; the limit is {MAX_PAGES:,}")
        pages, room = [], MAX_TEXT_BYTES
        for page in pdf:
            with closing(page):
                pages.append(_reflowed(page.get_textpage().get_text_range()))
            if (room := room - len(pages[-1])) < 0:
                raise ReadError(f"{path} has more than {MAX_TEXT_BYTES // 2**20} MiB of text")
        title, authors = map(pdf.get_metadata_value, ("Title", "Author"))
    blank = [number for number, text in enumerate(pages, 1) if not text]
    if len(blank) == len(pages):
        raise ReadError(f"{path} has no text: it looks scanned. Run text recognition (OCR) on it first.")
    document = paged(title, pages, authors.split(";"))
    return (
        document._replace(meta={**document.meta, "pages without text": listing(blank)}) if blank else document
    )


def _check_streams(path: Path) -> None:
    """PDFium unpacks a page whole, and aborts if it cannot. Pictures and attachments stay packed."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        for start in [found.end() for found in _DEFLATED.finditer(data)]:
            described = data[max(0, start - 1024) : start].rpartition(b" obj")[2]
            if re.search(rb"/(Image|EmbeddedFile)\b", described):
                continue
            stream, size = zlib.decompressobj(), 0
            with suppress(zlib.error):
                for at in range(start, len(data), PIECE_BYTES):
                    if (
                        size := size + len(stream.decompress(data[at : at + PIECE_BYTES]))
                    ) > MAX_STREAM_BYTES:
                        raise ReadError(
                            f"{path} has a part that unpacks to over {MAX_STREAM_BYTES // 2**20} MiB"
                        )
                    if stream.eof:
                        break


def _reflowed(text: str) -> str:
    """A PDF has lines but no paragraphs. One ends where a line stops short and the next starts anew."""
    unhyphenated = text.replace("\ufffe", "").replace("\x02", "")  # PDFium's marks of a word cut in two
    lines = list(filter(None, map(str.strip, unhyphenated.splitlines())))
    parts: list[str] = []
    for at, (line, after) in enumerate(zip(lines, [*lines[1:], ""], strict=False)):
        ends = (
            len(line) < SHORT_LINE * max(map(len, lines[max(0, at - 2) : at + 3])) and not after[:1].islower()
        )
        parts += line, "\n\n" if ends else " "
    return "".join(parts[:-1])
