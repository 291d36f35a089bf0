"""Made-up documents of each kind, for the tests and for timing the readers."""

import random
import string
from collections.abc import Sequence
from email.message import EmailMessage
from pathlib import Path

import docx

SENTENCES = 16
PAGE_LINES = 60
_FORMS = {
    "html": ("<title>A title</title>", "<h2>{1}</h2><p>{2} <a href='#'>{0}</a></p>\n"),
    "csv": ("Title,Authors,Year,Journal,DOI,Abstract\n", '{1},"Ng, A.; Li, B.",2020,Pumps,{0},{2}\n'),
    "ris": (
        "",
        "TY  - JOUR\nTI  - {1}\nAU  - Ng, A.\nAU  - Li, B.\nPY  - 2020\nT2  - Pumps\nDO  - {0}\nAB  - {2}\n"
        "KW  - seals\nKW  - cold\nKW  - leaks\nVL  - 4\nSP  - 1\nLA  - English\nER  - \n\n",
    ),
}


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


def _sentences(count: int) -> list[str]:
    rng = random.Random(0)
    words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 10))) for _ in range(5000)]
    return [" ".join(rng.choices(words, k=12)).capitalize() + "." for _ in range(count)]


def write_documents(path: Path, records: int, kind: str) -> None:
    """As much text as that many abstracts, in one file of a kind, or in a folder of e-mails or texts."""
    lines = _sentences(records * SENTENCES)
    paragraphs = [lines[at : at + SENTENCES] for at in range(0, len(lines), SENTENCES)]
    papers = [(f"10.1/{at}", title, " ".join(rest)) for at, (title, *rest) in enumerate(paragraphs)]
    if kind == "pdf":
        write_pdf(path, [lines[at : at + PAGE_LINES] for at in range(0, len(lines), PAGE_LINES)], "A title")
    elif kind == "docx":
        write_word(path, "A title", [text for *_, text in papers])
    elif kind in ("eml", "txt"):
        path.mkdir()
        for at, (_, title, text) in enumerate(papers):
            (path / f"{at}.{kind}").write_text(mail(title, text).as_string() if kind == "eml" else text)
    elif kind == "mbox":
        path.write_text("".join(f"From desk\n{mail(title, text).as_string()}\n" for _, title, text in papers))
    else:
        head, record = _FORMS[kind]
        path.write_text(head + "".join(record.format(*paper, at) for at, paper in enumerate(papers, 1)))
