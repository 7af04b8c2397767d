"""Tests of the search engine on the synthetic sample collection."""

import numpy as np
import pytest

from precedentes_core.errors import InvalidInput, Unavailable
from precedentes_core.legal.norms import parse_filter_key
from precedentes_core.stores import cases, catalog, opensearch
from precedentes_core.stores.model_bundle import ModelBundle
from search import query as queries
from search.candidates import find_candidates
from search.context import load_search_context
from search.engine import search_cases
from search.fusion import FUSIONS
from search.plan import CITATION_SIGNALS, build_search_plan
from search.profiles import BUILT_IN_PROFILES
from search.request import Options, SearchRequest
from search.signals import SIGNALS
from search.term_boosts import compute_term_boosts
from tests.support.documents import (
    LATE_CLAIM,
    NO_BIDDING,
    index_submissions,
    make_text_submission,
    search_document_ids,
    search_hits,
)

KEYWORDS = "atraso no pagamento de indenização"


@pytest.fixture(scope="module")
def sample_records(sample):
    return list(
        cases.iter_cases(catalog.load_collection(sample.collection).current, sample.build_search_filter())
    )


@pytest.mark.parametrize("fusion", FUSIONS)
def test_the_signals_add_up_to_the_score_and_the_passage_lies_in_the_text(sample, fusion):
    page = search_hits(sample, KEYWORDS, fusion=fusion)

    assert [hit.score for hit in page] == sorted((hit.score for hit in page), reverse=True)
    for hit in page:
        assert sum(hit.signals.values()) == pytest.approx(hit.score)
        assert hit.text[hit.passages[0].start :].startswith(hit.passages[0].text)
    best = page[0].passages[0]
    assert "pagamento" in [best.text[start:end].lower() for start, end in best.highlights]


def test_the_order_does_not_depend_on_the_page_size(sample):
    paged = [
        hit.id for offset in range(0, 35, 7) for hit in search_hits(sample, KEYWORDS, top=7, offset=offset)
    ]
    assert paged == [hit.id for hit in search_hits(sample, KEYWORDS, top=35)]


def test_a_page_past_the_depth_is_refused_and_a_deeper_search_finds_more(sample):
    shallow, deep = (search_cases(sample, SearchRequest(text=KEYWORDS, depth=depth)) for depth in (5, 2000))
    assert shallow.more_if_deeper and not deep.more_if_deeper
    assert deep.total > 100 > shallow.total
    with pytest.raises(InvalidInput, match="depth"):
        search_hits(sample, KEYWORDS, depth=5, offset=50)


@pytest.mark.parametrize(
    "name",
    [
        name
        for name, signal in SIGNALS.items()
        if signal.score and name not in ("assembly", "word2vec", *CITATION_SIGNALS)
    ],
)
def test_each_signal_alone_orders_by_its_own_score(sample, sample_records, name):
    case = next(r.case for r in sample_records if r.case.norms and r.case.date)
    page = search_hits(sample, like=case.id, weights=dict.fromkeys(SIGNALS, 0) | {name: 1})

    raw = [hit.raw_scores[name] for hit in page]
    assert raw == sorted(raw, reverse=True) and raw[0] > 0
    assert case.process_number not in {hit.process_number for hit in page}


def test_candidates_carry_the_bm25_score_that_a_plain_query_gives(sample):
    generation, profile = catalog.load_collection(sample.collection).current, BUILT_IN_PROFILES["keywords"]
    query = queries.Query(
        KEYWORDS, (q := queries.build_text_query(generation, KEYWORDS)).terms, q.vectors, "keywords"
    )
    boosts = compute_term_boosts(query.terms, ModelBundle(generation).get_fitted_models(), profile)
    should = [{"term": {"terms": {"value": t, "boost": b / sum(boosts.values())}}} for t, b in boosts.items()]
    plain = opensearch.search_index(
        generation.index, {"query": {"bool": {"should": should}}, "size": 1000, "_source": False}
    )
    expected = {hit["_id"]: hit["_score"] for hit in plain["hits"]["hits"]}

    candidates = find_candidates(
        build_search_plan(load_search_context(sample, generation), query, profile, Options())
    )

    assert np.allclose(candidates.bm25, [expected.get(case_id, 0) for case_id in candidates.ids], atol=1e-3)


def test_filters_act_inside_the_vector_search(sample, sample_records):
    expected_ids = {r.case.id for r in sample_records if r.case.date and r.case.date.year == 2019}
    year = {"date_from": "2019-01-01", "date_to": "2019-12-31"}

    page = search_hits(sample, "xyzzy", filters=year, depth=5, top=5)

    found_ids = {case_id for hit in page for case_id in (hit.id, *hit.repeats)}
    assert len(found_ids) >= 5
    assert found_ids <= expected_ids


def test_a_filter_on_a_law_includes_its_articles_however_it_is_spelled(sample, sample_records):
    citing_ids = {r.case.id for r in sample_records if parse_filter_key("Lei 9.613/1998") in r.case.norms}
    for spelling in ("Lei 9613/98", "lei nº 9.613, de 1998"):
        page = search_hits(sample, KEYWORDS, filters={"norm": [spelling]}, top=500)
        assert {case_id for hit in page for case_id in (hit.id, *hit.repeats)} == citing_ids != set()


def test_an_exact_process_number_or_citation_comes_first(sample, sample_records):
    number = sample_records[0].case.process_number
    for query_text in (number, f"processo {''.join(filter(str.isdigit, number))}"):
        assert search_hits(sample, query_text)[0].process_number == number
    assert all(
        "9613" in {norm.number for norm in hit.norms} for hit in search_hits(sample, "Lei 9.613/98", top=3)
    )


def test_a_party_is_found_by_name_although_similarity_ignores_names(sample, sample_records):
    party = next(r.case.parties[0] for r in sample_records if r.case.parties and "S.A" in r.case.parties[0])
    for query_text in (party, party.split()[0].lower()):
        assert party.split()[0].lower() in " ".join(search_hits(sample, query_text)[0].parties).lower()


def test_an_unrelated_query_is_a_weak_match(sample):
    unrelated = search_cases(sample, SearchRequest(text="receita de bolo de cenoura com chocolate"))
    assert all(hit.weak and hit.passages for hit in unrelated.hits) and unrelated.warnings
    assert not search_hits(sample, KEYWORDS)[0].weak


def test_each_facet_counts_what_choosing_it_lists(sample):
    results = search_cases(sample, SearchRequest(text=KEYWORDS, facets=True))
    for name in ("norm", "type", "outcome", "party"):
        value = results.facets[name][0]
        filtered = search_cases(
            sample, SearchRequest(text=KEYWORDS, facets=True, narrow={name: [value.value]})
        )
        assert filtered.total == value.count
        if name == "norm":
            assert filtered.facets["norm"][0].label.startswith(f"{value.label}, art.")


def test_relevance_feedback_boosts_relevant_cases_and_drops_irrelevant_ones(sample):
    before = [hit.id for hit in search_hits(sample, KEYWORDS, top=40)]
    after = [
        hit.id for hit in search_hits(sample, KEYWORDS, top=40, relevant=[before[30]], irrelevant=[before[0]])
    ]
    assert before[0] not in after
    assert after.index(before[30]) < 20


def test_a_text_of_any_length_and_query_syntax_are_plain_words(sample, sample_records):
    assert search_hits(sample, " ".join(r.case.text for r in sample_records[:60]))
    assert search_hits(sample, 'sinistro AND (NOT "x* OR /a.*/ ^9 ~ {"match_all"')


def test_near_identical_infractions_of_one_process_collapse_into_one_hit(scope):
    copies = [
        make_text_submission(f"{n}", LATE_CLAIM + "." * n, process_number="1/2024", parties=[f"P{n}"])
        for n in range(12)
    ]
    index_submissions(scope, *copies, make_text_submission("other", f"{NO_BIDDING} Houve atraso."))

    first, second = search_hits(scope, KEYWORDS)
    assert (len(first.repeats), second.document_id) == (11, "other")


def test_negation_is_kept(scope):
    index_submissions(
        scope,
        make_text_submission("with", "Contrato firmado com licitação."),
        make_text_submission("without", "Contrato firmado sem licitação."),
    )
    assert search_document_ids(scope, "sem licitacao", weights={"encoder": 0})[0] == "without"


@pytest.mark.parametrize("reply", [{"timed_out": True}, {"_shards": {"failed": 1}}, {"failures": [{}]}])
def test_a_partial_reply_is_an_error(reply):
    with pytest.raises(Unavailable):
        opensearch.require_complete_response(reply)
