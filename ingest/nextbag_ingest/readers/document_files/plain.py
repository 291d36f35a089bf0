"""Text and Markdown files."""

import re
from pathlib import Path

from nextbag_ingest.errors import ReadError
from nextbag_ingest.files import MAX_TEXT_BYTES, check_size, read_text
from nextbag_ingest.readers.documents import Document

_NUMBERS = re.compile(r"((\s*(%|#|//).*\n)++(?=.*\d[\s,;]+[-+.\d]))?\s*[-+.\d][-+\d\s.,;eE]*")
"""Below any comments."""


def read_plain(path: Path, codec: str) -> Document:
    check_size(path, MAX_TEXT_BYTES)
    text = read_text(path, codec)
    if _NUMBERS.fullmatch(text):
        raise ReadError(f"{path} holds only numbers. Save features as .npy files, or as one CSV table.")
    return Document(text)
