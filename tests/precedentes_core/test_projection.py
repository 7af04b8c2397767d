import pytest

from precedentes_core.domain.documents import Document, Infraction, PageStart, RulingCitation, Section
from precedentes_core.domain.projection import (
    locate_fragments,
    project_citations,
    project_pages,
    project_sections,
)

TEXT = "Multa mantida.\nA empresa atrasou.\nA empresa omitiu.\nMulta mantida."
SECTIONS = (Section("headnote", 0, 15), Section("report", 15, 52), Section("operative", 52, 66))


@pytest.mark.parametrize(
    ("text", "spans", "expected"),
    [
        (
            "A empresa omitiu.\nMulta mantida.",
            ((33, 52), (52, 66)),
            [("report", "A empresa omitiu."), ("operative", "Multa mantida.")],
        ),
        (
            "Multa mantida.\nA empresa atrasou.",
            ((52, 66), (15, 33)),
            [("operative", "Multa mantida."), ("report", "A empresa atrasou.")],
        ),
        (
            "Multa mantida.\n[…]\nA empresa atrasou.\nA empresa omitiu.",
            (),
            [("headnote", "Multa mantida."), ("report", "A empresa atrasou.\nA empresa omitiu.")],
        ),
    ],
)
def test_sections_get_offsets_into_the_text_of_a_case(text, spans, expected):
    sections = project_sections(
        SECTIONS, locate_fragments(Document("", TEXT), Infraction("", text, spans=spans))
    )
    assert [(section.role, text[section.start : section.end].strip()) for section in sections] == expected


def test_pages_and_citations_get_offsets_into_the_text_of_a_case():
    text = "Multa mantida.\nA empresa omitiu.\nMulta mantida."
    fragments = locate_fragments(Document("", TEXT), Infraction("", text, spans=((0, 15), (33, 66))))
    assert [TEXT[f.document_start : f.document_end] for f in fragments] == [text[:14], text[15:]]
    pages = project_pages((PageStart(1, 0), PageStart(2, 15), PageStart(3, 52)), fragments)
    assert [(page.page, text[page.start :][:9]) for page in pages] == [
        (1, "Multa man"),
        (2, "A empresa"),
        (3, "Multa man"),
    ]
    citations = project_citations((RulingCitation("a", 25, 32), RulingCitation("b", 44, 50)), fragments)
    assert [(c.key, text[c.start : c.end]) for c in citations] == [("b", "omitiu")]
