"""Word files, through python-docx."""

from pathlib import Path

import docx
from docx.oxml.ns import qn
from lxml import etree

from nextbag_ingest.errors import reading
from nextbag_ingest.files import check_unpacked
from nextbag_ingest.readers.document_files.titled import titled
from nextbag_ingest.readers.documents import Document

MAX_UNPACKED_BYTES = 256 * 2**20
MAX_XML_BYTES = 32 * 2**20  # Parsed, it takes up to twenty times as much.

_MARKS = {qn("w:p"): "\n\n", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:tab"): " ", qn("w:noBreakHyphen"): "-"}
_REPEATED = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback", qn("w:moveFrom")
_NOTES = "/footnotes.xml", "/endnotes.xml"
_PARSER = etree.XMLParser(resolve_entities=False)


def read_word(path: Path, codec: str) -> Document:
    with reading(path, "a Word file"):
        check_unpacked(path, MAX_UNPACKED_BYTES)
        check_unpacked(path, MAX_XML_BYTES, ".xml")
        file = docx.Document(str(path))
        notes = [part for part in file.part.package.iter_parts() if part.partname.endswith(_NOTES)]
        text = "".join(map(_text, [file.element, *(etree.fromstring(part.blob, _PARSER) for part in notes)]))
        styled = "".join(file.element.xpath("(//w:p[w:pPr/w:pStyle/@w:val='Title'])[1]//w:t/text()"))
        stated = file.core_properties
    body = "\n\n".join(filter(None, map(str.strip, text.split("\n\n"))))
    return titled(styled or stated.title, body, [] if stated.author is None else stated.author.split(";"))


def _text(root: etree._Element) -> str:
    """In reading order, with tables, text boxes and tracked insertions, which python-docx's text omits."""
    etree.strip_elements(root, *_REPEATED)
    return "".join(_MARKS.get(str(node.tag)) or node.text or "" for node in root.iter(qn("w:t"), *_MARKS))
