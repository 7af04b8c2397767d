import threading
from datetime import timedelta
from functools import partial

import pytest

from indexer.cases.outcome_import import import_outcomes
from indexer.intake import updates
from indexer.intake.models import Submission
from indexer.maintenance import generation_copy, refit
from indexer.maintenance.migration import migrate_collection
from precedentes.jobs import store
from precedentes.jobs.kinds import refit as refit_job
from precedentes_core.domain.ids import compute_source_key
from precedentes_core.errors import Conflict
from precedentes_core.settings import get_settings
from precedentes_core.stores import cases, catalog, index_admin
from precedentes_core.stores.opensearch import get_client
from precedentes_core.stores.repository import get_utc_now
from precedentes_core.stores.source_registry import Source, get_source_registry
from tests.indexer.cases.test_reconciliation import PROCESS, RULING
from tests.support.documents import (
    LATE_CLAIM,
    LAUNDERING,
    LOW_RESERVES,
    NO_BIDDING,
    index_submissions,
    make_notice_html,
    make_text_submission,
    search_document_ids,
    search_hits,
)
from tests.support.processes import wait_until

RECORDS = (
    make_text_submission("a", LATE_CLAIM),
    make_text_submission("b", NO_BIDDING),
    make_text_submission("c", LOW_RESERVES),
)


def test_refit_keeps_case_ids_and_drops_the_old_index(scope):
    index_submissions(scope, *RECORDS)
    old, before = (
        catalog.load_collection(scope.collection).current,
        search_hits(scope, "obra sem licitação")[0],
    )
    assert refit.is_refit_due(catalog.load_collection(scope.collection))

    result = store.wait_for_job(store.start_job(scope.collection, "refit"))

    collection = catalog.load_collection(scope.collection)
    assert (result["generation"], result["cases"]) == (2, 3)
    assert (before.document_id, search_hits(scope, "obra sem licitação")[0].id) == ("b", before.id)
    assert list(get_client().indices.get_alias(name=collection.dashboards_alias)) == [
        collection.current.index
    ]
    assert not refit.is_refit_due(collection)
    assert not list(collection.current.directory.glob("*.p*kl*"))
    index_submissions(
        scope, make_text_submission("d", LAUNDERING), make_text_submission("e", LAUNDERING + " Reincidente.")
    )
    assert refit.is_refit_due(catalog.load_collection(scope.collection))
    wait_until(lambda: not get_client().indices.exists(index=old.index))


def test_an_index_searched_on_two_cores_gives_the_same_hits(scope, monkeypatch):
    def get_scores():
        ranked = search_hits(scope, "obra sem licitação", filters={"outcome": ["pending"]})
        return {hit.id: hit.score for hit in ranked}

    def count_concurrent_searches():
        name = catalog.load_collection(scope.collection).current.index
        return get_client().indices.stats(index=name)["_all"]["total"]["search"]["concurrent_query_total"]

    index_submissions(scope, *RECORDS)
    refit.refit_collection(scope.collection)
    single_core_scores = get_scores()
    assert single_core_scores and not count_concurrent_searches()
    monkeypatch.setattr(index_admin, "CONCURRENT_SEARCH_MIN_CASES", len(RECORDS))
    refit.refit_collection(scope.collection)
    assert get_scores() == pytest.approx(single_core_scores, abs=1e-4)
    assert count_concurrent_searches()


def test_changes_made_during_a_refit_reach_the_new_generation_and_searches_go_on(scope):
    index_submissions(scope, *RECORDS)
    top_results, stop, deletions = [], threading.Event(), []

    def search_until_stopped():
        while not stop.wait(0.05):
            try:
                top_results.append(search_document_ids(scope, "provisões técnicas")[0])
            except Exception as error:
                top_results.append(error)

    def modify_documents(stage, done):
        if stage == "Indexing" and not deletions:
            deletions.append(updates.delete_document(scope, "a"))
            index_submissions(
                scope, make_text_submission("b", LAUNDERING), make_text_submission("d", NO_BIDDING)
            )

    searcher = threading.Thread(target=search_until_stopped)
    searcher.start()
    try:
        refit_job.run(scope.collection, modify_documents)
    finally:
        stop.set()
        searcher.join()

    records = cases.iter_cases(catalog.load_collection(scope.collection).current, {"match_all": {}})
    assert sorted((r.case.document_id, r.case.text) for r in records) == [
        ("b", LAUNDERING),
        ("c", LOW_RESERVES),
        ("d", NO_BIDDING),
    ]
    assert set(top_results) == {"c"}


def test_an_index_refuses_another_encoder_until_a_refit_encodes_it_again(scope, monkeypatch):
    index_submissions(scope, *RECORDS)
    monkeypatch.setenv("PRECEDENTES_QUERY_PREFIX", "consulta: ")
    get_settings.cache_clear()
    try:
        with pytest.raises(Conflict, match="precedentes refit"):
            search_document_ids(scope, "licitação")
        with pytest.raises(Conflict):
            index_submissions(scope, make_text_submission("d", LAUNDERING))
        refit.refit_collection(scope.collection)
        assert search_document_ids(scope, "licitação")[0] == "b"
    finally:
        monkeypatch.undo()
        get_settings.cache_clear()


def test_a_stale_catalog_row_leaves_the_dashboards_alias_on_the_current_generation(scope):
    index_submissions(scope, *RECORDS)
    stale_collection = catalog.load_collection(scope.collection)
    store.wait_for_job(store.start_job(scope.collection, "refit"))

    catalog.update_dashboards_alias(stale_collection)

    collection = catalog.load_collection(scope.collection)
    assert list(get_client().indices.get_alias(name=collection.dashboards_alias)) == [
        collection.current.index
    ]


def test_refit_writes_each_case_once_when_its_matter_spans_batches(inline_scope, monkeypatch):
    notice = Submission("notice", make_notice_html(PROCESS, LAUNDERING), "notice.html")
    index_submissions(inline_scope, notice, make_text_submission("ruling", RULING, process_number=PROCESS))
    monkeypatch.setattr(generation_copy, "MAX_BATCH_SOURCE_COUNT", 1)

    generation = refit.refit_collection(inline_scope.collection)

    outcomes = {r.case.document_id: r.case.outcome for r in cases.iter_cases(generation, {"match_all": {}})}
    indexing = get_client().indices.stats(index=generation.index)["_all"]["primaries"]["indexing"]
    assert outcomes["notice"] == "upheld"
    assert indexing["index_total"] == index_admin.count_cases(generation)


def test_outcomes_are_imported_before_a_refit_has_created_its_index(inline_scope, monkeypatch):
    index_submissions(inline_scope, *RECORDS)
    create_index = index_admin.create_generation_index

    def import_and_create_index(generation):
        assert (
            import_outcomes(inline_scope, b"id,resultado,valor\na,imposed,500\n", "outcomes.csv").stored == 1
        )
        create_index(generation)

    monkeypatch.setattr(index_admin, "create_generation_index", import_and_create_index)
    generation = refit.refit_collection(inline_scope.collection)

    (record,) = cases.iter_cases(generation, cases.build_sources_query([compute_source_key("a")]))
    assert record.case.amount == 500


def test_no_refit_is_due_just_after_a_slow_load(inline_scope):
    index_submissions(inline_scope, *RECORDS)
    registry, past_time = get_source_registry(inline_scope.collection), get_utc_now() - timedelta(minutes=5)
    keys = [compute_source_key(document_id) for document_id in "abc"]

    for field, is_due in (("changed_at", False), ("indexed_at", True)):
        registry.update_rows(keys, partial(Source.copy_with_changes, **{field: past_time}), refresh=True)
        assert refit_job.is_due(catalog.load_collection(inline_scope.collection)) == is_due


@pytest.mark.parametrize(("sentence_count", "is_due"), [(1, False), (400, True)])
def test_a_migrated_collection_is_due_one_refit_if_its_texts_are_long(
    inline_scope, monkeypatch, sentence_count, is_due
):
    name = inline_scope.collection
    monkeypatch.setattr(refit_job, "RECENTLY_CHANGED_SINCE", "now+1h")
    index_submissions(inline_scope, make_text_submission("a", " ".join([LATE_CLAIM] * sentence_count)))
    refit.refit_collection(name)
    get_source_registry(name).refresh_index()
    assert not refit_job.is_due(catalog.load_collection(name))

    migrate_collection(catalog.load_collection(name).copy_with_changes(format=1))
    assert refit_job.is_due(catalog.load_collection(name)) == is_due

    refit.refit_collection(name)
    assert not refit_job.is_due(catalog.load_collection(name))
