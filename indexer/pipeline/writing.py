"""The write, reconcile and record steps of the indexing pipeline."""

from dataclasses import replace

from indexer.cases.history_tracker import store_histories
from indexer.cases.reconciliation import reconcile_processes
from indexer.cases.stale_records import delete_stale_records
from indexer.intake.updates import delete_user_data
from indexer.leases import Lease
from indexer.maintenance.generation_switch import write_to_later_generations
from indexer.maintenance.orphans import delete_orphan_originals
from indexer.parser.documents import PARSER_VERSION
from indexer.pipeline.batch import Batch, ParsedSource
from indexer.pipeline.deferral import defer_large_matters
from precedentes_core.stores import cases, catalog, originals, precedent_lists
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.repository import get_utc_now
from precedentes_core.stores.source_registry import Source


def write_batch(batch: Batch, lease: Lease) -> Batch:
    """Write the records of the sources that are still leased and unrevised, and delete their old revisions.

    Return `batch` with only the parsed sources and records of those sources.
    """
    confirmed_keys = lease.confirm_rows(
        batch.rows, {source.row.key: source.process_keys for source in batch.parsed_sources}
    )
    batch = replace(
        batch,
        parsed_sources=[source for source in batch.parsed_sources if source.row.key in confirmed_keys],
        records=[record for record in batch.records if record.case.source in confirmed_keys],
    )
    # Before the records, which overwrite the baseline of a source that has no stored history.
    histories = {source.row.key: source.history for source in batch.parsed_sources if source.history}
    store_histories(batch.collection.key, histories, may_overwrite=lease.holds_row)
    cases.write_cases(batch.collection.current, batch.records, refresh=True)
    delete_old_revisions(batch)
    return batch


def delete_old_revisions(batch: Batch) -> None:
    """Delete the records of earlier revisions, and the user data and originals of deleted sources."""
    collection_name, rows = batch.collection.key, [source.row for source in batch.parsed_sources]
    if replaced := {row.key: row.revision for row in rows if row.revision > 1}:
        cases.delete_cases([batch.collection.current], cases.build_older_revisions_query(replaced))
    if deleted := {row.key: row.revision for row in rows if row.status == "deleted"}:
        cases.delete_cases(
            catalog.load_collection(collection_name).generations, cases.build_older_revisions_query(deleted)
        )
        delete_user_data(collection_name, list(deleted))
        delete_orphan_originals(collection_name, deleted)
    # The process that changed the rows may have been interrupted before it withdrew them.
    precedent_lists.withdraw_sources(collection_name, batch.rows)


def reconcile_batch(batch: Batch) -> None:
    """Reconcile every process that a source of `batch` belongs to, or belonged to before."""
    sources = defer_large_matters(batch)
    reconcile_processes(
        batch.collection.current,
        {key for source in sources for key in (*source.row.families, *source.process_keys)},
    )


def record_batch(batch: Batch, lease: Lease, *, notify: bool) -> list[Source]:
    """Record the results in the source registry, release `lease`, and return the released rows.

    The records are first copied to any later generation, so that a source recorded as indexed is searchable
    after a refit. With `notify`, a webhook notification is scheduled for each new revision.
    """
    generation = batch.collection.current
    latest = catalog.load_collection(batch.collection.key)
    write_to_later_generations(latest, generation, batch.records)
    is_refitting = latest.building is not None or latest.current != generation
    results = {
        source.row.key: _build_row_update(source, generation, is_refitting=is_refitting, notify=notify)
        for source in batch.parsed_sources
    }
    finished = lease.complete_rows(batch.rows, results)
    referenced_files = {original.file for row in finished for original in row.originals}
    released_keys = {row.key for row in finished}
    previous_files = {row.previous.file for row in batch.rows if row.previous and row.key in released_keys}
    originals.delete_originals(batch.collection.key, previous_files - referenced_files)
    if lost_lease_keys := [row.key for row in batch.rows if row.key not in released_keys]:
        process_keys = {key for source in batch.parsed_sources for key in source.process_keys}
        delete_stale_records(latest, lost_lease_keys, process_keys)
    return finished


def _build_row_update(
    parsed_source: ParsedSource, generation: Generation, *, is_refitting: bool, notify: bool
) -> dict[str, object]:
    """Return the source row fields that record the result of indexing `parsed_source`."""
    row, failure = parsed_source.row, parsed_source.failure
    # The next generation may hold a copy of the source's former processes, which must be reconciled there
    # too.
    former_process_keys = row.families if is_refitting else ()
    notification = {"announce_at": get_utc_now(), "announcements": 0} if notify and not row.settled else {}
    return {
        "status": "deleted" if row.status == "deleted" else "failed" if failure else "indexed",
        "reason": failure,
        "previous": row.previous if failure else None,
        "indexed_revision": row.revision,
        "indexed_at": row.indexed_at if row.settled else get_utc_now(),
        "generation": generation.number,
        "parser": PARSER_VERSION,
        "cases": len(parsed_source.cases),
        "families": tuple(dict.fromkeys((*parsed_source.process_keys, *former_process_keys))),
        "unmatched_corrections": parsed_source.unmatched_corrections,
        **notification,
    }
