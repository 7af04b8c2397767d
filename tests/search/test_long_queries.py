"""Tests of term selection and cost limits for long texts and files used as queries."""

import random
from string import ascii_lowercase

import pytest

from precedentes.services import precedents
from precedentes.services.file_queries import MAX_RERANKED_INFRACTIONS, check_search_cost, read_new_cases
from precedentes_core.domain.excerpts import sample_text
from precedentes_core.domain.scope import Scope
from precedentes_core.encoding.runtime import Runtime
from precedentes_core.errors import TooLarge
from precedentes_core.stores import catalog
from precedentes_core.stores.model_bundle import ModelBundle
from search import passages
from search.context import load_search_context
from search.profiles import is_keyword_query
from search.query import build_text_query
from search.ranking import rank_candidates
from search.request import MAX_QUERY_CHARACTERS, Options
from tests.support.documents import (
    LATE_CLAIM,
    LAUNDERING,
    LOW_RESERVES,
    NO_BIDDING,
    index_submissions,
    make_text_submission,
    search_document_ids,
    search_hits,
)

RNG = random.Random(0)
UNKNOWN_WORDS = " ".join("zq" + "".join(RNG.choices(ascii_lowercase, k=6)) for _ in range(5000))


@pytest.fixture(scope="module")
def small_collection(workers):
    scope = Scope("long-queries", unrestricted=True)
    index_submissions(
        scope,
        make_text_submission("claim", LATE_CLAIM),
        make_text_submission("bidding", f"{NO_BIDDING} " * 10),
        make_text_submission("reserves", f"{LOW_RESERVES} " * 10),
        make_text_submission("laundering", f"{LAUNDERING} " * 10),
        make_text_submission("restricted", "Contrabando de esmeraldas.", access="restrito", units=["COFIS"]),
    )
    yield scope
    catalog.drop_collection(scope.collection)


@pytest.fixture
def window_counts(monkeypatch):
    """The number of windows in each call to a model."""
    counts, run = [], Runtime.run_windows

    def run_and_count(self, windows, threads):
        counts.append(len(windows))
        return run(self, windows, threads)

    monkeypatch.setattr(Runtime, "run_windows", run_and_count)
    return counts


def test_unknown_words_do_not_displace_the_only_known_word(small_collection):
    assert search_document_ids(small_collection, f"{UNKNOWN_WORDS} sinistro")[0] == "claim"


def test_the_only_known_word_decides_in_a_fitted_collection(sample):
    generation = catalog.load_collection(sample.collection).current
    vocabulary = ModelBundle(generation).get_fitted_models().terms
    rare_terms = (term for term in vocabulary.keys if vocabulary.get_idf(term) >= vocabulary.idfs[-1])
    word, (expected,) = next(
        (term, matches)
        for term in rare_terms
        if term.isalpha() and len(matches := search_hits(sample, expression=f'"{term}"')) == 1
    )
    assert search_hits(sample, f"{UNKNOWN_WORDS[:4500]} {word}")[0].id == expected.id


def test_term_selection_ignores_cases_that_the_reader_cannot_see(small_collection):
    generation = catalog.load_collection(small_collection.collection).current
    query = build_text_query(generation, f"{UNKNOWN_WORDS[:900]} esmeraldas")
    operator, reader = (
        rank_candidates(load_search_context(scope, generation), query, Options()).candidates.terms.boosts
        for scope in (small_collection, Scope(small_collection.collection))
    )
    assert (list(operator), list(reader)) == (query.terms[-1:], [])


def test_the_longest_query_is_answered_from_a_bounded_number_of_windows(small_collection, window_counts):
    text = (f"{LATE_CLAIM} " * 20_000)[:MAX_QUERY_CHARACTERS]
    assert search_document_ids(small_collection, text, top=1) == ["claim"]
    assert sum(window_counts) <= 40


def test_a_sample_keeps_the_opening_and_the_end():
    text = "".join(f"{number} " for number in range(100_000))
    sampled = sample_text(text, 3000)
    assert len(sampled) <= 3000
    assert sampled.startswith(text[:1000]) and sampled.endswith(text[-100:])
    assert sample_text(text[:3000], 3000) == text[:3000]


def test_a_long_text_is_a_case_whatever_it_starts_with():
    assert not is_keyword_query("- " * 3000 + UNKNOWN_WORDS)


def test_a_page_encodes_a_bounded_number_of_passages(small_collection, window_counts, monkeypatch):
    monkeypatch.setattr(passages, "MAX_ENCODED_PER_PAGE", 1)
    page = search_hits(small_collection, "xyzzy")
    assert len(page) == 5 and all(hit.passages for hit in page)
    assert len(window_counts) == 2  # the query, and one hit


def test_a_file_past_the_character_limit_is_refused():
    with pytest.raises(TooLarge, match="1,000,000 characters"):
        read_new_cases(b"palavra " * 130_000, "long.txt")


def test_a_file_of_200_pages_is_answered(small_collection, window_counts):
    content = (f"{LAUNDERING}\n\n" * 6000).encode()
    (infraction,) = precedents.search_for_file(
        small_collection, content, "ruling.txt", Options(top=1)
    ).infractions
    assert infraction.hits[0].document_id == "laundering"
    assert sum(window_counts) <= 40


@pytest.mark.parametrize("options", [{"rerank": True}, {"top": 1000}, {"depth": 2000}])
def test_costly_options_are_refused_only_for_many_infractions(options):
    check_search_cost(MAX_RERANKED_INFRACTIONS // 2, Options(**options))
    with pytest.raises(TooLarge, match=next(iter(options))):
        check_search_cost(200, Options(**options))
