"""Made-up documents of each kind, for the tests and for timing the readers."""

from collections.abc import Sequence
from email.message import EmailMessage
from pathlib import Path

import docx


def write_pdf(path: Path, pages: Sequence[Sequence[str]], title: str = "", author: str = "") -> Path:
    """Each page is its lines."""
    kids = " ".join(f"{5 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        f"<</Title({title})/Author({author})>>",
    ]
    for lines in pages:
        drawn = "BT /F 10 Tf 12 TL 40 800 Td " + " ".join(f"({line})'" for line in lines) + " ET"
        page = "/Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<<{page}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream")
    body, places = "%PDF-1.4\n", ""
    for number, text in enumerate(objects, 1):
        places += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{text}\nendobj\n"
    index = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{places}"
    trailer = f"trailer<</Size {len(objects) + 1}/Root 1 0 R/Info 4 0 R>>\nstartxref\n{len(body)}\n%%EOF"
    path.write_text(body + index + trailer)
    return path


def write_word(path: Path, title: str, paragraphs: Sequence[str], author: str = "") -> Path:
    document = docx.Document()
    document.core_properties.author = author
    document.add_heading(title, 0)
    end = document.add_paragraph()
    for text in paragraphs:
        end.insert_paragraph_before(text)
    document.save(str(path))
    return path


def mail(subject: str, body: str, subtype: str = "plain", charset: str = "utf-8") -> EmailMessage:
    message = EmailMessage()
    message["Subject"], message["From"] = subject, "Desk <desk@example.org>"
    message["Date"] = "Mon, 04 Mar 2024 10:00:00 +0000"
    message.set_content(body, subtype, charset)
    return message
