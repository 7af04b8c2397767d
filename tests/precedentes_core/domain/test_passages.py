"""Tests of a case's passages and citation contexts, and of what the encoder reads."""

import random
from itertools import pairwise

import pytest

from precedentes_core.domain.cases import Case
from precedentes_core.domain.documents import Fragment, PageStart, RulingCitation, Section
from precedentes_core.domain.excerpts import MAX_ENCODED_CHARACTERS, select_excerpt
from precedentes_core.domain.passages import (
    BOUNDARY_TOLERANCE,
    PASSAGE_CHARACTERS,
    get_page_number,
    get_section_role,
    list_citation_contexts,
    split_passages,
)
from tests.support.rulings import make_filler_text

TEXT = make_filler_text(0, 40)


def make_case(text, **fields):
    required = dict.fromkeys(("id", "document_id", "title", "document_title", "family", "twin"), "x")
    return Case(text=text, revision=1, **required, **fields)


@pytest.mark.parametrize("seed", range(20))
def test_passages_cover_the_text_once_and_cross_no_section_or_fragment(seed):
    rng = random.Random(seed)
    words = ("a", "multa.", "\n", "art.", "x" * rng.randrange(1, 3000), " " * rng.randrange(1, 3000))
    text = " ".join(rng.choices(words, (500, 30, 10, 10, 1, 1), k=5000))
    first, second, third = sorted(rng.sample(range(len(text)), 3))
    case = make_case(
        text,
        sections=(Section("report", 0, first), Section("vote", first, third)),
        fragments=(Fragment(0, second, 0), Fragment(second, len(text), second + 99)),
    )
    spans = split_passages(case)

    assert "".join("".join(text[start:end].split()) for start, end in spans) == "".join(text.split())
    assert all(end <= start for (_, end), (start, _) in pairwise(spans))
    assert max(end - start for start, end in spans) <= PASSAGE_CHARACTERS + BOUNDARY_TOLERANCE
    assert not any(start < cut < end for start, end in spans for cut in (first, second, third))


def test_a_passage_ends_with_a_sentence():
    assert {TEXT[end - 1] for _, end in split_passages(make_case(TEXT))} == {"."}


@pytest.mark.parametrize("text", ["", " ", "Multa mantida."])
def test_a_short_case_is_one_passage(text):
    assert split_passages(make_case(text)) == [(0, len(text))]


def test_an_offset_has_its_section_and_page():
    case = make_case(
        TEXT, sections=(Section("vote", 10, 20),), page_starts=(PageStart(4, 5), PageStart(5, 19))
    )
    assert [get_section_role(case, offset) for offset in (9, 10, 19, 20)] == [None, "vote", "vote", None]
    assert [get_page_number(case, offset) for offset in (4, 5, 18, 19)] == [None, 4, 4, 5]


def test_adjacent_citations_share_a_context():
    mentions = [
        RulingCitation(key, start, start + 10) for key, start in (("a", 100), ("b", 150), ("a", 5000))
    ]
    contexts = list_citation_contexts(make_case(TEXT, ruling_mentions=mentions))
    assert [(c.start, c.end, c.keys) for c in contexts] == [(0, 610, ("a", "b")), (4550, 5460, ("a",))]


def test_the_encoder_reads_the_headnote_and_the_decision_of_a_long_ruling():
    text = f"Timbre. Uso de informação privilegiada. {TEXT} Decidiu aplicar multa."
    end = len(text) - 22
    sections = (Section("headnote", 8, 39), Section("vote", 39, end), Section("operative", end, len(text)))
    excerpt = select_excerpt(text, sections)
    assert excerpt.startswith("Uso de informação privilegiada.\nDecidiu aplicar multa.")
    assert 800 < len(excerpt) < 1000
    assert len(select_excerpt(text, ())) <= MAX_ENCODED_CHARACTERS
    assert select_excerpt(text[:MAX_ENCODED_CHARACTERS], sections[:1]) == text[:MAX_ENCODED_CHARACTERS]
