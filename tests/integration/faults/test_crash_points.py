"""Deterministic tests of race conditions that the fault suite is unlikely to trigger by chance."""

import pytest

from indexer import pipeline
from indexer.intake import dispatch, updates
from indexer.intake.models import Submission
from indexer.intake.submissions import accept_submissions
from indexer.leases import Lease
from indexer.maintenance import refit
from indexer.maintenance.orphans import delete_orphan_originals
from precedentes.jobs.kinds import refit as refit_job
from precedentes_core.domain.ids import compute_source_key
from precedentes_core.domain.scope import Scope
from precedentes_core.stores import cases, catalog, opensearch, originals
from precedentes_core.stores.repository import get_utc_now
from precedentes_core.stores.source_registry import get_source_registry
from tests.indexer.cases.test_reconciliation import PROCESS, RULING
from tests.support.documents import (
    LATE_CLAIM,
    LAUNDERING,
    NO_BIDDING,
    index_submissions,
    make_notice_html,
    make_text_submission,
    search_document_ids,
    search_hits,
)

NOTICE = Submission("notice", make_notice_html(PROCESS, LAUNDERING), "notice.html")
DECISION = make_text_submission("ruling", RULING, process_number=PROCESS)


class SimulatedCrash(BaseException):
    pass


@pytest.fixture
def scope(inline_scope):
    return inline_scope


def simulate_crash(*arguments):
    raise SimulatedCrash


def dispatch_and_wait(scope, document_id):
    """Queue the source of `document_id`, and return its row once it is up to date."""
    dispatch.dispatch_sources(scope.collection, [row := updates.get_source(scope, document_id)])
    return next(dispatch.wait_for_sources(scope.collection, [row.key]))


def get_indexed_outcomes(scope):
    records = cases.iter_cases(catalog.load_collection(scope.collection).current, {"match_all": {}})
    return {record.case.document_id: record.case.outcome for record in records}


@pytest.mark.parametrize("touched_in_between", [False, True])
def test_retry_of_a_successful_source_registry_write_keeps_its_original(
    scope, monkeypatch, touched_in_between
):
    index_submissions(scope, make_text_submission("a", LATE_CLAIM))

    def send_bulk_twice(actions, **options):
        monkeypatch.undo()
        opensearch.write_bulk(actions, **options)
        if touched_in_between:
            get_source_registry(scope.collection).update_rows(
                [compute_source_key("a")], lambda row: row.copy_with_changes(attempts=1)
            )
        return opensearch.write_bulk(actions, **options)

    monkeypatch.setattr(opensearch, "write_bulk", send_bulk_twice)
    accept_submissions(scope, [make_text_submission("a", NO_BIDDING)])

    row = dispatch_and_wait(scope, "a")
    assert (row.status, row.revision) == ("indexed", 2)
    assert originals.has_content(scope.collection, row.original.file, NO_BIDDING.encode())


def test_interrupted_deletion_still_deletes_every_original(scope, monkeypatch):
    index_submissions(scope, make_text_submission("a", LATE_CLAIM))
    originals.store_originals(
        scope.collection,
        {originals.generate_file_name(compute_source_key("a")): b"Stored, and never accepted."},
    )
    monkeypatch.setattr(updates, "withdraw_records", simulate_crash)
    with pytest.raises(SimulatedCrash):
        updates.delete_document(scope, "a")

    dispatch_and_wait(scope, "a")
    assert (list(originals.iter_originals(scope.collection)), get_indexed_outcomes(scope)) == ([], {})


def test_interrupted_access_change_keeps_the_text_of_a_missing_original(scope, monkeypatch):
    index_submissions(scope, make_text_submission("a", LATE_CLAIM))
    originals.delete_originals(scope.collection, [updates.get_source(scope, "a").original.file])
    monkeypatch.setattr(updates, "withdraw_records", simulate_crash)
    with pytest.raises(SimulatedCrash):
        updates.update_metadata(scope, "a", {"access": "restrito", "units": ["COFIS"]}, None)

    assert dispatch_and_wait(scope, "a").cases == 1
    assert search_document_ids(Scope(scope.collection, units=("COFIS",)), "sinistro") == ["a"]
    assert search_document_ids(Scope(scope.collection), "sinistro") == []


def test_worker_suspended_before_storing_a_history_does_not_overwrite_a_later_one(scope, monkeypatch):
    versions = [make_text_submission("a", LATE_CLAIM + suffix) for suffix in ("", " Grave.", " Leve.")]
    index_submissions(scope, versions[0])
    (first_hit,) = search_hits(scope, "sinistro")

    def confirm_then_lose_lease(lease, *arguments):
        monkeypatch.undo()
        confirmed_keys = lease.confirm_rows(*arguments)
        get_source_registry(scope.collection).update_rows(
            confirmed_keys, lambda row: row.copy_with_changes(lease_until=get_utc_now())
        )
        index_submissions(scope, versions[2])
        return confirmed_keys

    monkeypatch.setattr(Lease, "confirm_rows", confirm_then_lose_lease)
    index_submissions(scope, versions[1])

    generation = catalog.load_collection(scope.collection).current
    assert cases.fetch_case(scope, generation, first_hit.id).case.text == f"{LATE_CLAIM} Leve."


def test_orphan_deletion_keeps_an_in_flight_submission(scope, monkeypatch):
    index_submissions(scope, make_text_submission("a", LATE_CLAIM))

    def store_then_delete_orphans(collection, contents):
        monkeypatch.undo()
        originals.store_originals(collection, contents)
        delete_orphan_originals(collection, [compute_source_key("a")])

    monkeypatch.setattr(originals, "store_originals", store_then_delete_orphans)
    accept_submissions(scope, [make_text_submission("a", NO_BIDDING)])

    assert dispatch_and_wait(scope, "a").status == "indexed"
    current_file = updates.get_source(scope, "a").original.file
    assert list(originals.iter_originals(scope.collection)) == [current_file]


def test_a_ruling_deleted_after_its_worker_died_decides_nothing(scope, monkeypatch):
    index_submissions(scope, NOTICE)
    (receipt,) = accept_submissions(scope, [DECISION])
    monkeypatch.setattr(Lease, "complete_rows", simulate_crash)
    with pytest.raises(SimulatedCrash):
        pipeline.index_sources(scope.collection, [receipt.source.key])
    monkeypatch.undo()
    assert get_indexed_outcomes(scope)["notice"] == "upheld"

    updates.delete_document(scope, "ruling")
    assert get_indexed_outcomes(scope) == {"notice": "pending"}
    get_source_registry(scope.collection).update_rows(
        [receipt.source.key], lambda row: row.copy_with_changes(lease_until=get_utc_now())
    )
    dispatch_and_wait(scope, "ruling")

    assert get_indexed_outcomes(scope) == {"notice": "pending"}


@pytest.mark.parametrize("min_progress", [0, 1], ids=["before-reconciliation", "after-reconciliation"])
def test_a_ruling_deleted_during_a_refit_decides_nothing_in_the_new_generation(scope, min_progress):
    index_submissions(scope, NOTICE, DECISION)

    def delete_once_copied(stage, done):
        is_copied = stage == "Indexing" and done >= min_progress
        if is_copied and updates.get_source(scope, "ruling").status != "deleted":
            updates.delete_document(scope, "ruling")
            dispatch_and_wait(scope, "ruling")

    refit_job.run(scope.collection, delete_once_copied)

    assert get_indexed_outcomes(scope) == {"notice": "pending"}


def test_refit_does_not_skip_a_source_that_the_previous_refit_missed(scope):
    index_submissions(scope, make_text_submission("a", LATE_CLAIM), make_text_submission("late", NO_BIDDING))
    second, rows, key = (
        refit.refit_collection(scope.collection),
        get_source_registry(scope.collection),
        compute_source_key("late"),
    )
    rows.update_rows([key], lambda row: row.copy_with_changes(generation=1))
    cases.delete_cases([second], cases.build_sources_query([key]))

    refit.refit_collection(scope.collection)
    pipeline.index_sources(scope.collection, [key])

    assert get_indexed_outcomes(scope).keys() == {"a", "late"}
