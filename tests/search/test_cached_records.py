"""Tests that the packed and cached forms of cases give the same results as their current records."""

import pytest

from indexer.intake import updates
from precedentes_core.domain.ids import compute_source_key
from precedentes_core.domain.scope import Scope
from precedentes_core.stores import cases, catalog, opensearch
from precedentes_core.stores.doc_value_cache import DocValueCache, get_record_version
from precedentes_core.stores.packed_cases import load_packed_cases
from precedentes_core.stores.queries import MATCH_ALL
from precedentes_core.stores.source_registry import get_source_registry
from search import candidate_records
from search.context import load_search_context
from search.engine import rank_query
from search.query import build_text_query
from search.request import Options
from tests.support.documents import index_submissions, make_text_submission, search_document_ids, search_hits
from tests.support.rulings import make_long_ruling

HOLDING = "A prescrição “intercorrente” não corre enquanto houver despacho instrutório."
POINT = "prescrição intercorrente e despacho instrutório"


@pytest.fixture
def generation(inline_scope):
    index_submissions(
        inline_scope,
        make_text_submission("holding", make_long_ruling(1001, 2030, vote=HOLDING)),
        make_text_submission("other", make_long_ruling(1002, 2031, vote="Houve despacho.")),
        make_text_submission("short", "O despacho instrutório foi publicado."),
    )
    return catalog.load_collection(inline_scope.collection).current


def fetch_versions(generation):
    body = {"_source": False, "seq_no_primary_term": True}
    hits = opensearch.search_index(generation.index, body)["hits"]["hits"]
    return {hit["_id"]: get_record_version(hit) for hit in hits}


def fetch_record(generation, document_id):
    (record,) = cases.iter_cases(generation, cases.build_sources_query([compute_source_key(document_id)]))
    return record


def test_a_packed_case_equals_its_record(inline_scope, generation):
    records = {record.case.id: record for record in cases.iter_cases(generation, MATCH_ALL)}
    versions = fetch_versions(generation)

    packed = load_packed_cases(generation, versions)

    assert sorted(record.case.document_id for record in packed.values()) == ["holding", "other"]
    for case_id, record in packed.items():
        assert record.case == records[case_id].case
        assert set(record.terms.split()) == set(records[case_id].terms)
    listed = cases.fetch_listed_cases(inline_scope, generation, versions, has_long_texts=True)
    assert [record.case for record in listed] == [records[case_id].case for case_id in versions]


def test_a_changed_case_is_read_again(inline_scope, generation):
    assert search_document_ids(inline_scope, POINT)[0] == "holding"
    holding, other = fetch_record(generation, "holding"), fetch_record(generation, "other")

    cases.update_cases(
        generation, [(holding, holding.case.copy_with_changes(rapporteur="Ana", family=other.case.family))]
    )

    first_hit = search_hits(inline_scope, POINT)[0]
    assert first_hit.rapporteur == "Ana"
    context = load_search_context(inline_scope)
    candidates = rank_query(context, build_text_query(generation, POINT), Options()).candidates
    assert candidates.process_keys[candidates.ids.index(holding.case.id)] == other.case.family


def test_a_cached_case_follows_the_source_registry(inline_scope, generation):
    reader = Scope(inline_scope.collection)
    assert set(search_document_ids(reader, POINT)) == {"holding", "other", "short"}

    # Only the row changes, as when the process stops before it rewrites the records.
    get_source_registry(inline_scope.collection).update_rows(
        [compute_source_key("holding")], lambda row: row.to_tombstone()
    )
    updates.delete_document(inline_scope, "other")

    assert search_document_ids(reader, POINT) == ["short"]


def test_a_collection_that_exceeds_the_cache_ranks_alike(inline_scope, generation, monkeypatch):
    expected_hits = search_hits(inline_scope, POINT)
    monkeypatch.setattr(candidate_records, "MAX_CACHED_RECORDS", -1)
    monkeypatch.setattr(candidate_records, "_cache", None)

    assert search_hits(inline_scope, POINT) == expected_hits


@pytest.mark.parametrize(("max_size", "expected_parse_count"), [(6, 3), (4, 4), (1, 6)])
def test_only_values_that_fit_the_cache_are_kept(generation, max_size, expected_parse_count):
    parsed_ids = []

    def parse_fields(fields):
        parsed_ids.append(fields["id"][0])
        return fields["document_id"][0]

    cache = DocValueCache(["document_id"], parse_fields, max_size, get_size=lambda value: 2)
    for _ in range(2):
        values = cache.load_values(generation, fetch_versions(generation) | {"deleted": (1, 0)})
        assert sorted(values.values()) == ["holding", "other", "short"]
    assert len(parsed_ids) == expected_parse_count
