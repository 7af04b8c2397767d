"""Tests of the reader's text, outline, quotations and matches, without services."""

import gzip
import json
from itertools import islice, pairwise

import pytest

from indexer.cases.builder import build_cases
from indexer.parser.documents import parse_text
from indexer.parser_config import load_parser_config
from precedentes_core.domain.documents import Section
from precedentes_core.domain.metadata import Metadata
from search.reader.assembly import OMISSION, assemble_document, assemble_texts, locate_case
from search.reader.matches import WINDOW_LENGTH, Occurrence, select_windows
from search.reader.outline import build_outline
from search.reader.quotations import CONTEXT_LENGTH, iter_citing_passages, quote_document_span
from tests.indexer.cases.test_builder import SOURCE, parse_and_build_cases
from tests.support.documents import LATE_CLAIM, NO_BIDDING, make_notice_html
from tests.support.pdfs import build_paginated_pdf
from tests.support.rulings import FIRST_INSTANCE, make_filler_text, make_long_ruling
from tests.support.shared_files import require_shared_path


def build_text_cases(text):
    config = load_parser_config()
    document = parse_text(text, Metadata(), config)
    return document, build_cases(SOURCE, [document], config, from_file=False)


def assert_assembled_as_parsed(document, cases):
    (text,) = assemble_texts(cases)
    assert text.text.replace("\n", " ") == document.text.replace("\n", " ")
    assert text.ruling_mentions == document.cited_rulings
    assert {(norm.id, norm.start) for norm in text.citations} == {(n.id, n.start) for n in document.norms}
    for row in document.sanctions:
        quotation = quote_document_span([text], row.start, row.end)
        assert quotation.text.split() == document.text[row.start : row.end].split()
    for case in cases:
        spans = (text.text[f.document_start : f.document_end] for f in locate_case(case, text))
        assert " ".join(spans).split() == case.text.split()
    parts = build_outline(text.text, text.sections)
    assert (parts[0].start, parts[-1].end) == (0, len(text.text))
    assert all(part.start < part.end == following.start for part, following in pairwise(parts))


def test_real_rulings_are_assembled_from_their_charges_as_they_were_parsed():
    with gzip.open(require_shared_path("data/cvm-precedents/corpus.jsonl.gz")) as lines:
        texts = (json.loads(line)["text"] for line in lines)
        parsed = list(map(build_text_cases, islice((text for text in texts if len(text) < 30_000), 15)))
    assert any(len(cases) > 1 for _, cases in parsed)
    for document, cases in parsed:
        assert_assembled_as_parsed(document, cases)


def test_a_pdf_keeps_its_pages_and_a_proof_names_its_page_and_section():
    document, cases = parse_and_build_cases(build_paginated_pdf(FIRST_INSTANCE, lines_a_page=8))
    assert len(cases) == 2
    assert_assembled_as_parsed(document, cases)
    text = assemble_document(cases)
    assert text.page_starts == document.page_starts
    proofs = [quote_document_span([text], row.start, row.end) for row in document.sanctions]
    assert [(proof.section, proof.page) for proof in proofs] == [("operative", 1), ("operative", 2)]


def test_text_that_no_case_holds_is_marked_and_shifts_the_later_spans():
    document, (first, second) = build_text_cases(FIRST_INSTANCE)
    first_row, second_row = document.sanctions
    text = assemble_document([second])
    assert OMISSION in text.text
    assert quote_document_span([text], first_row.start, first_row.end) is None
    quotation = quote_document_span([text, first], second_row.start, second_row.end)
    assert quotation.text == document.text[second_row.start : second_row.end]


def test_each_infraction_of_a_notice_is_read_alone():
    _, cases = parse_and_build_cases(make_notice_html("15414.000001/2024-11", LATE_CLAIM, NO_BIDDING))
    assert len(cases) == 2 and assemble_texts(cases) == cases


def build_sections(*role_texts):
    text, sections = "", []
    for role, content in role_texts:
        sections.append(Section(role, len(text), len(text) + len(content) + 1))
        text += f"{content}\n"
    return text, sections


def test_a_part_holds_its_caption_footnotes_defence_and_signatures():
    text, sections = build_sections(
        ("heading", "PROCESSO 1"),
        ("report", "Os fatos foram estes."),
        ("defence", "Alega o acusado. " * 100),
        ("other", "Rio de Janeiro."),
        ("heading", "CAPA DO VOTO"),
        ("vote", "Acompanho a acusação."),
        ("footnote", "1 Ver os autos."),
        ("vote", "É como voto."),
        ("other", "Relatora."),
        ("vote", "Acompanho a relatora."),
        ("dissent", "Divirjo."),
        ("other", "Anexo. " * 500),
    )
    parts = build_outline(text, sections)
    assert [(part.role, text[part.start :].split()[0]) for part in parts] == [
        ("heading", "PROCESSO"),
        ("report", "Os"),
        ("vote", "CAPA"),
        ("vote", "Acompanho"),
        ("dissent", "Divirjo."),
        ("other", "Anexo."),
    ]
    assert [(heading.section, heading.title) for heading in parts[1].headings] == [("defence", None)]


@pytest.mark.parametrize(
    ("line", "is_heading"),
    [
        ("II.1. DA PRESCRIÇÃO", True),
        ("III - Recursos Voluntários", True),
        ("Da Dosimetria", True),
        ("MÉRITO", True),
        ("II - Para os efeitos desta norma considera-se:", False),
        ("12. Assim decidiu o Colegiado.", False),
        ("Da leitura dos autos vê-se que o acusado não entregou os documentos no", False),
        ("TOTAL (R$)", False),
    ],
)
def test_a_heading_is_told_from_an_item_and_a_wrapped_sentence(line, is_heading):
    (part,) = build_outline(*build_sections(("vote", f"Passo ao exame.\n{line}\nÉ como voto.")))
    assert [heading.title for heading in part.headings] == ([line] if is_heading else [])


def test_a_citing_passage_is_bounded_by_its_paragraph_and_joins_adjacent_citations():
    citation, filler = "PAS CVM nº RJ2031/1785", make_filler_text(0, 1)
    vote = f"Como no {citation}, e de novo no {citation}, pune-se.\n\n{filler} Ver o {citation} e {filler}"
    _, (case,) = build_text_cases(make_long_ruling(7, 2036, vote=vote, paragraph_count=2))
    short, long = iter_citing_passages(case, {"processo:rj20311785"})
    assert (short.text, short.section, len(short.highlights)) == (vote.splitlines()[0], "vote", 2)
    assert "RJ2031/1785" in long.text[slice(*long.highlights[0])]
    assert CONTEXT_LENGTH < len(long.text) <= 2 * CONTEXT_LENGTH + len(citation)
    assert case.text[long.start - 1].isspace() and case.text[long.end].isspace()


def test_a_match_needs_most_of_the_weight_of_the_best_window():
    terms_by_window = [["common"], ["rare", "common"], ["common", "common", "common"], ["rare"]]
    occurrences = [
        Occurrence(start := 2 * WINDOW_LENGTH * window + 10 * index, start + 5, term)
        for window, terms in enumerate(terms_by_window)
        for index, term in enumerate(terms)
    ]
    windows = select_windows(occurrences, {"rare": 3.0, "common": 1.0})
    assert [[occurrence.term for occurrence in window] for window in windows] == [
        ["rare", "common"],
        ["rare"],
    ]
