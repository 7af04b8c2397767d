"""DOCX export with each precedent's citation, metadata and full text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from precedentes.exports.docx_files import append_text, create_blank_document, serialize_document
from precedentes.exports.formatter import CaseFormatter
from precedentes_core.domain.documents import StandingSanction
from precedentes_core.formats.xlsx_writer import replace_invalid_xml_characters
from search.results import CaseWithLinks

if TYPE_CHECKING:
    from docx.document import Document


def write_report(cases: Sequence[CaseWithLinks], formatter: CaseFormatter) -> bytes:
    report = create_blank_document(formatter("title"), formatter.language)
    report.add_heading(formatter("title"), 0)
    for number, case in enumerate(cases, 1):
        report.add_heading(replace_invalid_xml_characters(f"{number}. {case.title}"), 1)
        fields = {
            formatter("heading.citation"): formatter.format_citation(case),
            formatter("heading.outcome"): formatter.format_outcome(case),
            formatter("rulings.needs_review"): formatter("rulings.needs_review_reason")
            if case.needs_review
            else "",
            formatter("rulings.history"): formatter.format_history(case),
            formatter("heading.source_url"): case.source_url,
            **formatter.format_list_fields(case),
            formatter("heading.access"): formatter("access.restrito") if case.access == "restrito" else "",
        }
        for heading, value in fields.items():
            if value:
                paragraph = report.add_paragraph()
                paragraph.add_run(f"{heading}: ").bold = True
                append_text(paragraph, value)
        if any(row.party for row in case.sanctions) or len(case.sanctions) > 1:
            _add_sanction_table(report, case.sanctions, formatter)
        # One paragraph: adding each line as its own takes python-docx quadratic time.
        append_text(report.add_paragraph(style="Quote"), case.text)
    return serialize_document(report)


def _add_sanction_table(
    report: Document, sanctions: Sequence[StandingSanction], formatter: CaseFormatter
) -> None:
    headings = [formatter(f"sanctions.{name}") for name in ("party", "charge", "outcome", "first_instance")]
    rows = [
        (
            row.party,
            row.infraction,
            formatter.format_standing_result(row),
            formatter.format_first_instance_penalty(row),
        )
        for row in sanctions
    ]
    table = report.add_table(len(rows) + 1, len(headings), "Light List")
    for table_row, values in zip(table.rows, (headings, *rows), strict=True):
        for cell, value in zip(table_row.cells, values, strict=True):
            append_text(cell.paragraphs[0], value or "")
