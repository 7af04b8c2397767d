"""Creation and serialization of DOCX files."""

import io
from typing import TYPE_CHECKING
from xml.sax.saxutils import escape

from precedentes_core.formats.xlsx_writer import replace_invalid_xml_characters

if TYPE_CHECKING:
    from docx.document import Document
    from docx.text.paragraph import Paragraph

_TEXT_START, _TEXT_END = '<w:t xml:space="preserve">', "</w:t>"
_CONTROL_ELEMENTS = {
    character: f"{_TEXT_END}<w:{name}/>{_TEXT_START}"
    for character, name in (("\n", "br"), ("\r", "br"), ("\t", "tab"))
}


def create_blank_document(title: str, language: str) -> Document:
    """Return an empty A4 document whose properties name no author."""
    from docx import Document
    from docx.shared import Mm

    document = Document()
    document.sections[0].page_width, document.sections[0].page_height = Mm(210), Mm(297)
    document.styles["Quote"].font.italic = False
    document.styles["Quote"].paragraph_format.left_indent = Mm(10)
    properties = document.core_properties
    properties.title, properties.author, properties.comments, properties.language = title, "", "", language
    return document


def append_text(paragraph: Paragraph, text: str) -> None:
    """Append a run of `text`, with its line breaks and tabs, to `paragraph`.

    `Paragraph.add_run` handles one character at a time, which takes seconds for full-length rulings.
    """
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    content = escape(replace_invalid_xml_characters(text), _CONTROL_ELEMENTS)
    paragraph._p.append(parse_xml(f"<w:r {nsdecls('w')}>{_TEXT_START}{content}{_TEXT_END}</w:r>"))


def serialize_document(document: Document) -> bytes:
    output = io.BytesIO()
    document.save(output)
    return output.getvalue()
