"""Made-up cases of full-length rulings, built without the parser."""

from precedentes_core.domain.cases import Case, collect_norm_keys
from precedentes_core.domain.documents import Section
from precedentes_core.legal.norms import find_norms

LETTERHEAD = "COLEGIADO DO MERCADO DE CAPITAIS\nSala das reuniões plenárias\n"
PARAGRAPH = "Houve infração ao art. 155, § 1º, da Lei 6.404/1976. O prazo é o do art. 2º da Lei 9.873/1999.\n"


def build_ruling_case(headnote, number=1, paragraph_count=50, **fields):
    """Return a ruling with `headnote` that finds one article broken and mentions another law."""
    text, title = LETTERHEAD + PARAGRAPH * paragraph_count + headnote.lower(), f"PAS {number}/2020"
    citations = find_norms(PARAGRAPH)
    defaults = dict.fromkeys(("id", "document_id", "title", "document_title", "family", "twin"), title) | {
        "text": text,
        "headnote": headnote,
        "sections": (Section(role="vote", start=0, end=len(text)),),
        "citations": citations,
        "norms": collect_norm_keys(citations),
    }
    return Case(**(defaults | fields), revision=1)
