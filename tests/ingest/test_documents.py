"""PDF, Word, HTML and e-mail."""

import mailbox
import zipfile
import zlib
from contextlib import closing

import docx
import pytest

from benchmarks.sample_documents import mail, write_pdf, write_word
from nextbag import read
from nextbag_ingest.readers.document_files import pdf
from tests.ingest.samples import scene, write


def text_of(bag):
    return bag.media.data.decode()


def test_a_pdf_has_its_title_whole_words_and_page_numbers(tmp_path):
    first = [
        "Pump seals",
        "We measured the leaks of many differ-",
        "ent pumps in a cold winter, over some",
        "weeks.",
    ]
    [bag] = read(write_pdf(tmp_path / "a.pdf", [first, [], ["Most held."]], "Pump seals", "Ng, A.; Li, B."))
    assert [(text_of(bag)[slice(*place["span"])], place["page"]) for place in bag.instance_meta] == [
        ("Pump seals", 1),
        ("We measured the leaks of many different pumps in a cold winter, over some weeks.", 1),
        ("Most held.", 3),
    ]
    cited = bag.meta["document"]
    assert (cited["title"], cited["authors"]) == ("Pump seals", ["Ng, A.", "Li, B."])
    assert bag.meta["pages without text"] == "2"


def test_a_title_that_a_program_made_up_is_not_shown(tmp_path):
    [bag] = read(write_pdf(tmp_path / "a.pdf", [["It leaks."]], "Microsoft Word - draft3.doc"))
    assert (text_of(bag), "title" in bag.meta["document"]) == ("It leaks.", False)


def test_a_word_file_with_a_table(tmp_path):
    path = write_word(tmp_path / "a.docx", "Pump seals", ["They leak.", "", "Often."], "Ng, A.")
    document = docx.Document(path)
    document.add_table(1, 1).cell(0, 0).text = "In a cell."
    document.save(path)
    [bag] = read(path)
    assert text_of(bag) == "Pump seals\n\nThey leak.\n\nOften.\n\nIn a cell."
    assert bag.meta["document"]["authors"] == ["Ng, A."]


@pytest.mark.parametrize("charset", ["utf-8", "windows-1252"])
def test_a_web_page_is_what_a_reader_sees(tmp_path, charset):
    page = f"""<meta charset="{charset}"><title>Café &lt;b&gt;</title><meta name=citation_doi content=10.1/x>
        <nav>Home</nav><h1>Café &lt;b&gt;</h1><script>run()</script><p>One <b>bo</b>ld\n word.
        <p>{"<font>" * 300}Two<table><tr><td>a<td>b</table>"""
    [bag] = read(write(tmp_path, "a.html", page.encode(charset)))
    assert text_of(bag) == "Café <b>\n\nOne bold word.\n\nTwo\n\na b"
    assert bag.meta["document"]["doi"] == "10.1/x"


def test_e_mail_alone_and_in_a_mailbox(tmp_path):
    plain, rich = (
        mail("Café", "It leaks.\nFrom the top.", charset="latin-1"),
        mail("Two", "<p>Fine.</p>", "html"),
    )
    plain.add_attachment(b"%PDF", "application", "pdf", filename="bill.pdf")
    write(tmp_path, "a.eml", plain.as_bytes())
    with closing(mailbox.mbox(tmp_path / "b.mbox")) as box:
        box.add(plain)
        box.add(rich)
    alone, first, second = read(tmp_path)
    assert [bag.bag_id for bag in (alone, first, second)] == ["a.eml", "b.mbox:1", "b.mbox:2"]
    assert text_of(alone) == text_of(first) == "Café\n\nIt leaks.\nFrom the top."
    assert (text_of(second), alone.meta["attachments"]) == ("Two\n\nFine.", "bill.pdf")
    assert alone.meta["document"]["authors"] == ["Desk <desk@example.org>"]


def test_a_folder_may_mix_kinds_and_each_bad_file_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(pdf, "MAX_PAGES", 2)
    write_pdf(tmp_path / "good.pdf", [["It leaks."]])
    write_pdf(tmp_path / "long.pdf", [["A page."]] * 3)
    scene().save(tmp_path / "scan.pdf")
    monkeypatch.setattr(pdf, "MAX_STREAM_BYTES", 2**20)
    write(tmp_path, "bomb.pdf", b"%PDF-1.4\n1 0 obj<<>>stream\n" + zlib.compress(bytes(2**21)))
    with zipfile.ZipFile(tmp_path / "bomb.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(40 * 2**20))
    for name in ("torn.pdf", "torn.docx", "torn.mbox", "torn.ris", "torn.eml", "note.txt", "page.html"):
        write(tmp_path, name, "Some words")
    for at in range(20):
        write(tmp_path, f"page_files/{at}.png", "part of the page")
    (tmp_path / "gone.txt").symlink_to("nowhere")
    write(tmp_path, "refs.ris", "TY  - JOUR\nTI  - Valves\nDO  - 10.1/v\nER  - \n")
    write(tmp_path, "index.csv", "file,title\ngood.pdf,Leaks\n")
    source = read(tmp_path)
    assert [bag.bag_id for bag in source] == ["good.pdf", "note.txt", "page.html", "10.1/v"]
    reasons = {"long.pdf": "limit is 2", "scan.pdf": "scanned", "bomb.docx": "unpacks to 40 MiB"}
    reasons |= {"gone.txt": "No such file", "bomb.pdf": "unpacks to over 1 MiB"}
    reasons |= {f"torn.{kind}": f"torn.{kind}" for kind in ("pdf", "docx", "mbox", "ris", "eml")}
    assert {name: reasons[name] in reason for name, reason in source.left_out.items()} == dict.fromkeys(
        reasons, True
    )
