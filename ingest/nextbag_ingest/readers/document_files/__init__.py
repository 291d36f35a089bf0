"""Files of documents, of any mix of kinds."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from pkgutil import resolve_name

from nextbag_ingest.contents import Contents, Entry
from nextbag_ingest.errors import ReadError, attempt, attempting
from nextbag_ingest.files import TEXT_SUFFIXES, file_checksum, relative_name
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers import TABLES
from nextbag_ingest.readers.documents import Document, Documents, document_contents
from nextbag_ingest.text import listing

_SINGLE = {
    **dict.fromkeys(TEXT_SUFFIXES, ("text files", "plain:read_plain")),
    **dict.fromkeys((".html", ".htm", ".xhtml"), ("web pages", "html:read_html")),
    ".pdf": ("PDF files", "pdf:read_pdf"),
    ".docx": ("Word files", "word:read_word"),
    ".eml": ("e-mails", "mail:read_mail"),
}
"""The kinds with one document in a file. Their libraries are imported on first use."""
_resolved = cache(resolve_name)


def read_document_files(folder: Path, files: list[Path], options: ReadOptions) -> Contents:
    """Tables among the files count if they hold documents, and are otherwise ignored."""
    from nextbag_ingest.readers.document_files.exports import is_export, read_export

    tables = {path for path in files if path.suffix.lower() in TABLES.suffixes or is_export(path, options)}
    names = {name for path in files if path not in tables for name in (path.name, path.stem)}
    found, unread, ignored = [], {}, []
    for path in files:
        name = relative_name(path, folder)
        read = partial(read_export, beside=names) if path in tables else _read_file
        if isinstance(documents := attempt(partial(read, name=name, options=options), path), ReadError):
            unread[name] = documents
        elif documents:
            found.append(documents)
        else:
            ignored.append(name)
    if not found:
        raise next(
            iter(unread.values()), ReadError(f"{folder} has no documents. Import tables one at a time.")
        )
    contents = document_contents(found, options)
    contents.unread = unread
    if ignored:
        contents.notes["tables, ignored"] = listing(ignored, 4)
    return contents


def _read_file(path: Path, name: str, options: ReadOptions) -> Documents:
    if (suffix := path.suffix.lower()) not in _SINGLE:
        from nextbag_ingest.readers.document_files.mail import read_mailbox

        return read_mailbox(path, name, options.codec)
    kind, function = _SINGLE[suffix]
    read: Callable[[Path, str], Document] = _resolved(f"{__name__}.{function}")
    checksum = None if suffix in TEXT_SUFFIXES else partial(attempt, file_checksum, path)
    return Documents(kind, [Entry(name)], attempting(lambda _: read(path, options.codec)), checksum=checksum)
