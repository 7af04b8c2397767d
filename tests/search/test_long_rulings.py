"""Tests of ranking by passages and by citations, on made-up rulings of about ten pages."""

from dataclasses import replace

import pytest

from indexer.intake import updates
from indexer.maintenance import refit
from indexer.maintenance.consistency import check_consistency
from indexer.maintenance.repair import repair_collection
from precedentes_core.domain.ids import compute_source_key, get_source_key
from precedentes_core.domain.scope import Scope
from precedentes_core.stores import cases, catalog, opensearch
from precedentes_core.stores.queries import MATCH_ALL
from precedentes_core.stores.schemas import drop_index
from search import candidates, retrievers
from search.context import load_search_context
from search.engine import rank_query, search_cases
from search.evaluation.benchmark import Benchmark, QuerySpec
from search.evaluation.profile_versions import list_histories
from search.evaluation.runs import prepare_benchmark
from search.evaluation.tuning import tune_profile
from search.plan import CITATION_SIGNALS
from search.query import build_text_query
from search.request import Options, SearchRequest
from search.signals import SIGNALS
from tests.support.documents import (
    LATE_CLAIM,
    index_submissions,
    make_text_submission,
    search_document_ids,
    search_hits,
)
from tests.support.rulings import make_filler_text, make_long_ruling

HOLDING = "A prescrição intercorrente não corre enquanto houver despacho instrutório."
POINT = "prescrição intercorrente e despacho instrutório"
CITED_POINT = "A renúncia tardia não exonera o administrador omisso"
CITATION = f"{CITED_POINT}, como se decidiu no PAS CVM nº RJ2030/1001."
RESTRICTED = {"access": "restrito", "units": ["COFIS"]}


def make_submission(document_id, number, year, metadata=None, **parts):
    return make_text_submission(document_id, make_long_ruling(number, year, **parts), **metadata or {})


def get_only_signal(name):
    return dict.fromkeys(SIGNALS, 0) | {name: 1}


def get_raw_scores(scope, document_id, text=CITED_POINT, **options):
    weights = dict.fromkeys(CITATION_SIGNALS, 1)
    hits = search_hits(scope, text, weights=weights, top=50, **options)
    return next((hit.raw_scores for hit in hits if hit.document_id == document_id), {})


def count_passage_records(scope, document_id):
    generation = catalog.load_collection(scope.collection).current
    query = cases.build_sources_query([compute_source_key(document_id)])
    return opensearch.count_documents(generation.passage_index, query)


@pytest.fixture
def rulings(inline_scope):
    scattered = "\n\n".join(f"{word}. {make_filler_text(word, 4)}" for word in POINT.split() * 2)
    index_submissions(
        inline_scope,
        make_submission("cited", 1001, 2030),
        make_submission("holding", 1002, 2031, vote=HOLDING),
        make_submission("allegation", 1003, 2032, report=f"{HOLDING} Houve prescrição intercorrente."),
        make_submission("scattered", 1004, 2033, vote=scattered),
        make_submission("citing", 1005, 2034, vote=CITATION),
    )
    return inline_scope


def test_a_case_ranks_by_its_best_passage_and_shows_it(rulings):
    results = search_cases(rulings, SearchRequest(text=POINT, weights=get_only_signal("passage_bm25")))

    assert (results.profile, results.depth) == ("point", 50)
    assert search_cases(rulings, SearchRequest(text=make_filler_text(0, 2))).depth == 100
    assert [hit.document_id for hit in results.hits[:3]] == ["holding", "allegation", "scattered"]
    for hit, section in zip(results.hits, ("vote", "report"), strict=False):
        passage = hit.passages[0]
        assert HOLDING in passage.text and passage.section == section
        assert hit.text[passage.start :].startswith(passage.text)
        assert "intercorrente" in [passage.text[start:end] for start, end in passage.highlights]
    assert not search_hits(rulings, f"{HOLDING} xyzzy")[0].weak
    assert search_cases(rulings, SearchRequest(text=make_filler_text(0, 30))).profile == "report"

    for query in (
        {"text": POINT},
        {"text": POINT, "profile": "keywords"},
        {"expression": "prescrição adj intercorrente"},
    ):
        hits = search_hits(rulings, filters={"section": ["vote"]}, **query)
        assert hits[0].document_id == "holding" and HOLDING in hits[0].passages[0].text
        assert {passage.section for hit in hits for passage in hit.passages} == {"vote"}
    assert len(hits) == 1
    assert search_document_ids(rulings, POINT, rerank=True)[0] in ("holding", "allegation")


def test_a_profile_tuned_on_keywords_keeps_its_depth(rulings):
    questions = {
        word: QuerySpec(text=word)
        for word in ("prescrição", "intercorrente", "despacho", "instrutório", "corre")
    }
    qrels = {name: {"holding": 1} for name in questions}
    context = prepare_benchmark(rulings, Benchmark("keywords", questions, qrels, {}, by_document=True))

    profile = tune_profile(context, "ndcg@10", signals=["bm25", "passage_bm25"]).profile

    assert (profile.depth, profile.keyword_depth) == (100, 50)


def test_citations_follow_the_scope_the_date_limit_and_every_change(rulings):
    reader = Scope(rulings.collection)
    (cited_hit,) = search_hits(reader, CITED_POINT, weights=get_only_signal("citing_text"), top=1)
    assert cited_hit.document_id == "cited" and "renúncia" not in cited_hit.text
    assert search_document_ids(reader, CITED_POINT, weights=get_only_signal("cited_by_similar"))[0] == "cited"
    once = get_raw_scores(reader, "cited")["authority"]
    assert once > 0 and get_raw_scores(reader, "holding", POINT)["bm25"] > 0

    # The citing ruling's own citations, and those after the date limit, do not count.
    citing_id = search_hits(reader, CITED_POINT, weights=get_only_signal("bm25"))[0].id
    assert "authority" not in get_raw_scores(reader, "cited", None, like=citing_id)
    dated = get_raw_scores(reader, "cited", f"{CITED_POINT} companhia", filters={"date_to": "2033-12-31"})
    assert "bm25" in dated and not dated.keys() & CITATION_SIGNALS

    index_submissions(rulings, make_submission("secret", 1006, 2035, RESTRICTED, vote=CITATION))
    assert (
        get_raw_scores(rulings, "cited")["authority"] > once == get_raw_scores(reader, "cited")["authority"]
    )

    updates.delete_document(rulings, "citing")
    assert count_passage_records(rulings, "citing") == 0
    assert get_raw_scores(rulings, "cited")["authority"] == once
    hidden = get_raw_scores(reader, "cited", f"{CITED_POINT} companhia")
    assert "bm25" in hidden and not hidden.keys() & CITATION_SIGNALS


def test_an_excluded_ruling_adds_no_candidate_by_its_citations(rulings):
    context = load_search_context(rulings)
    # `POINT` retrieves another ruling, so only a citation can propose the cited one.
    query = build_text_query(context.generation, f"{CITED_POINT} {POINT}")
    options = Options(depth=1, weights=get_only_signal("citing_text"))
    without_citing = replace(query, excluded=(cases.build_sources_query([compute_source_key("citing")]),))

    def list_sources(query):
        return set(map(get_source_key, rank_query(context, query, options).ids))

    assert compute_source_key("cited") in list_sources(query)
    assert compute_source_key("cited") not in list_sources(without_citing)


def test_cited_cases_do_not_displace_the_case_of_a_passage(rulings, monkeypatch):
    monkeypatch.setattr(candidates, "CITED_CASES_PER_CANDIDATE", 0)
    monkeypatch.setattr(
        candidates, "RETRIEVERS", (retrievers.retrieve_passages, retrievers.retrieve_citing_text)
    )

    document_ids = search_document_ids(rulings, f"{CITED_POINT} {POINT}", filters={"section": ["vote"]})

    assert {"citing", "holding", "scattered"} == set(document_ids)


def test_restriction_refit_and_check_cover_the_passages(rulings):
    reader, generation = Scope(rulings.collection), catalog.load_collection(rulings.collection).current
    index_submissions(rulings, make_submission("holding", 1002, 2031, RESTRICTED, vote=HOLDING))
    readable = {"bool": {"filter": [reader.build_read_filter(), {"term": {"terms": "intercorrent"}}]}}
    record_count = opensearch.count_documents(generation.passage_index, MATCH_ALL)
    assert opensearch.count_documents(generation.passage_index, readable) == 3
    assert "holding" not in search_document_ids(reader, POINT)

    generation = refit.refit_collection(rulings.collection)
    assert opensearch.count_documents(generation.passage_index, MATCH_ALL) == record_count
    assert not check_consistency(rulings.collection).findings

    one_passage = [cases.build_sources_query([compute_source_key("cited")]), {"term": {"ordinal": 3}}]
    opensearch.delete_by_query(generation.passage_index, {"bool": {"filter": one_passage}})
    findings = check_consistency(rulings.collection).findings
    assert [(finding.fault, finding.document_id) for finding in findings] == [("wrong_records", "cited")]
    drop_index(generation.passage_index)
    repair_collection(rulings.collection, check_consistency(rulings.collection).findings)
    assert opensearch.count_documents(generation.passage_index, MATCH_ALL) == record_count
    assert not check_consistency(rulings.collection).findings


def test_a_collection_of_short_texts_keeps_its_profiles(inline_scope):
    index_submissions(inline_scope, make_text_submission("claim", LATE_CLAIM))
    profiles = [
        search_cases(inline_scope, SearchRequest(text=text)).profile for text in (POINT, LATE_CLAIM * 3)
    ]
    assert profiles == ["keywords", "case"]


def test_a_paraphrase_deep_in_a_ruling_is_found_by_its_topic(inline_scope):
    """Other rulings use both wordings together, which is how the fitted space relates them."""
    topics = [("suborno propina", "corrupção vantagem indevida"), ("chuva granizo", "tempestade alagamento")]
    context = [
        make_submission(f"other-{n}", 2000 + n, 2030, vote=" ".join(topics[n % 2] * 12), paragraph_count=40)
        for n in range(8)
    ]
    paraphrase = make_submission("paraphrase", 2100, 2031, vote=f"{topics[0][1]} " * 20, paragraph_count=40)
    index_submissions(inline_scope, paraphrase, *context)
    refit.refit_collection(inline_scope.collection)

    hits = search_hits(inline_scope, topics[0][0], weights=get_only_signal("passage_lsa"))

    assert {hit.document_id for hit in hits[:5]} == {"paraphrase", *(f"other-{n}" for n in range(0, 8, 2))}
    (hit,) = (hit for hit in hits if hit.document_id == "paraphrase")
    assert topics[0][1] in hit.passages[0].text and not hit.passages[0].highlights
    assert hit.passages[0].start > len(hit.text) / 2


def test_short_profiles_read_passages_among_a_few_long_rulings(inline_scope):
    notices = [make_text_submission(f"{n}", f"{LATE_CLAIM} Filial {n}.") for n in range(60)]
    index_submissions(inline_scope, make_submission("holding", 1002, 2031, vote=HOLDING), *notices)

    results = search_cases(inline_scope, SearchRequest(text=POINT))

    assert results.profile == "keywords" and results.weights["passage_bm25"] == results.weights["bm25"]
    assert HOLDING in results.hits[0].passages[0].text
    listed = {history.name: history.profile for history in list_histories(inline_scope.collection)}
    assert listed["keywords"].weights == results.weights
