"""DOCX export of the precedent table. Each charge starts a page."""

from typing import TYPE_CHECKING

from precedentes.drafting.table import PrecedentTable
from precedentes.exports.docx_files import create_blank_document, serialize_document
from precedentes.exports.formatter import CaseFormatter
from precedentes.exports.table_lines import iter_table_lines
from precedentes_core.formats.xlsx_writer import replace_invalid_xml_characters

if TYPE_CHECKING:
    from docx.document import Document

_STYLE_NAMES = {
    "charge": "Heading 1", "group": "Heading 2", "reference": "Heading 3", "quotation": "Quote",
    "field": "Body Text",
}  # fmt: skip
# The font size, and the space before and after a paragraph, in points.
_STYLE_METRICS = {
    "Title": (16, 0, 6), "Heading 1": (12, 0, 4), "Heading 2": (11, 12, 0), "Heading 3": (10, 8, 3),
    "Quote": (10, 0, 3), "Body Text": (9.5, 0, 3),
}  # fmt: skip


def write_precedent_table(table: PrecedentTable, formatter: CaseFormatter) -> bytes:
    document = create_blank_document(formatter("table.title"), formatter.language)
    _apply_styles(document)
    title = " — ".join(
        filter(None, (formatter("table.title"), formatter.format_process(table.process_number)))
    )
    document.add_heading(replace_invalid_xml_characters(title), 0)
    for index, line in enumerate(iter_table_lines(table, formatter)):
        paragraph = document.add_paragraph(style=_STYLE_NAMES[line.style])
        if line.style == "charge" and index:
            paragraph.paragraph_format.page_break_before = True
        if line.label:
            paragraph.add_run(f"{line.label}: ").bold = True
        text = line.text if line.style == "quotation" else line.text.replace("R$ ", "R$\N{NO-BREAK SPACE}")
        paragraph.add_run(replace_invalid_xml_characters(text))
    return serialize_document(document)


def _apply_styles(document: Document) -> None:
    from docx.shared import Mm, Pt, RGBColor

    section = document.sections[0]
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Mm(20)
    for name, (size, before, after) in _STYLE_METRICS.items():
        style = document.styles[name]
        style.font.size, style.font.color.rgb = Pt(size), RGBColor(0, 0, 0)
        style.paragraph_format.space_before, style.paragraph_format.space_after = Pt(before), Pt(after)
        style.paragraph_format.line_spacing = 1
