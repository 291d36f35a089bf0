"""E-mail: one message in a file, or a mailbox of them."""

import email
import email.message
import email.policy
import mailbox
from contextlib import closing
from pathlib import Path

from nextbag_ingest.contents import Entry
from nextbag_ingest.errors import ReadError, attempting, reading
from nextbag_ingest.files import check_size
from nextbag_ingest.readers.document_files.html import html_text
from nextbag_ingest.readers.document_files.titled import titled
from nextbag_ingest.readers.documents import Document, Documents
from nextbag_ingest.text import listing

MAX_MESSAGE_BYTES = 64 * 2**20
LEADING_BLANKS = 8
SHOWN_CHARACTERS = 2000


def read_mail(path: Path, codec: str) -> Document:
    check_size(path, MAX_MESSAGE_BYTES)
    with reading(path, "e-mail"):
        return _document(path.read_bytes(), codec)


def read_mailbox(path: Path, name: str, codec: str) -> Documents:
    with reading(path, "a mailbox"), closing(mailbox.mbox(path, create=False)) as box:
        places = [box._lookup(key) for key in box.iterkeys()]  # type: ignore[attr-defined]  # so it is scanned once
    if not places or places[0][0] > LEADING_BLANKS:  # What comes before would be lost.
        raise ReadError(f"{path} is no mailbox: it does not start with a line such as 'From someone'")

    def message(number: int) -> Document:
        start, end = places[number]
        with reading(f"{path}, message {number + 1},", "e-mail"), path.open("rb") as file:
            if end - start > MAX_MESSAGE_BYTES:
                raise ValueError(f"it is larger than the limit of {MAX_MESSAGE_BYTES // 2**20} MiB")
            file.seek(start)
            return _document(file.read(end - start).replace(b"\n>From ", b"\nFrom "), codec)

    return Documents(
        "mailboxes", [Entry(f"{name}:{at + 1}", file=name) for at in range(len(places))], attempting(message)
    )


def _document(data: bytes, codec: str) -> Document:
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default)
    if not message.keys():
        raise ValueError("it has no headers")
    text = ""
    for kind in ("plain", "html"):  # Some programs leave the plain form empty.
        if not text and (body := message.get_body([kind])) is not None:
            text = body.get_content() if body.get_content_charset() else _undeclared(body, codec)
            text = (html_text(text) if kind == "html" else "\n".join(text.splitlines())).strip()
    subject, sender, to, date = (str(message.get(name, "")) for name in ("Subject", "From", "To", "Date"))
    document = titled(subject, text, [sender], source=date)
    attachments = listing(filter(None, (part.get_filename() for part in message.iter_attachments())), 20)
    more = {
        name: value[:SHOWN_CHARACTERS] for name, value in (("to", to), ("attachments", attachments)) if value
    }
    return document._replace(meta={**document.meta, **more})


def _undeclared(body: email.message.Message, codec: str) -> str:
    data = body.get_payload(decode=True)
    return data.decode(codec) if isinstance(data, bytes) else ""
