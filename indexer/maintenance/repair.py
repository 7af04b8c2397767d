"""Repair of the inconsistencies that `check_consistency` finds, without deleting irreplaceable data."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from indexer.intake import dispatch
from indexer.maintenance.consistency import (
    BATCH_SIZE,
    Inconsistency,
    InconsistencyKind,
    load_stable_snapshots,
)
from indexer.maintenance.orphans import delete_orphan_originals
from precedentes_core.stores import cases, catalog, index_admin, originals
from precedentes_core.stores.catalog import Collection
from precedentes_core.stores.schemas import drop_index
from precedentes_core.stores.source_registry import Source, get_source_registry


def repair_collection(collection_name: str, findings: Iterable[Inconsistency]) -> None:
    """Repair `findings`, and wait until the workers have indexed the affected sources."""
    subjects: dict[InconsistencyKind, list[str]] = defaultdict(list)
    for finding in findings:
        subjects[finding.fault].append(finding.subject)
    # Parsing a corrupt original would replace intact records with corrupt ones.
    damaged = set(subjects["damaged_original"])
    subjects["wrong_records"] = [key for key in subjects["wrong_records"] if key not in damaged]
    for fault, repair_batch in REPAIR_FUNCTIONS.items():
        for start in range(0, len(subjects[fault]), BATCH_SIZE):
            repair_batch(
                catalog.load_collection(collection_name), subjects[fault][start : start + BATCH_SIZE]
            )


def _create_index(collection: Collection, _: list[str]) -> None:
    index_admin.create_generation_index(collection.current)
    catalog.update_dashboards_alias(collection)


def _drop_indexes(_: Collection, indexes: list[str]) -> None:
    for index in indexes:
        drop_index(index)


def _delete_orphan_records(collection: Collection, keys: list[str]) -> None:
    submitted_since = get_source_registry(collection.key).get_rows(keys)
    cases.delete_cases(collection.generations, cases.build_sources_query(set(keys) - submitted_since.keys()))


def _delete_orphan_files(collection: Collection, files: list[str]) -> None:
    rows = get_source_registry(collection.key).get_rows(map(originals.parse_source_key, files))
    delete_orphan_originals(collection.key, rows.keys())
    originals.delete_originals(
        collection.key, [file for file in files if originals.parse_source_key(file) not in rows]
    )


def _reindex_sources(collection: Collection, keys: list[str]) -> None:
    """Reindex `keys` under a revision higher than any of their records', which replaces them all."""
    snapshots = load_stable_snapshots(collection.current, set(keys))
    max_revisions = {
        snapshot.key: max(
            [0, *(r.revision for r in snapshot.records), *(p.revision for p in snapshot.passages)]
        )
        for snapshot in snapshots
    }

    def revise_row(row: Source) -> Source:
        status = "deleted" if row.status == "deleted" else "pending"
        return row.copy_with_changes(revision=max(row.revision, max_revisions[row.key])).create_next_revision(
            status=status
        )

    rows = get_source_registry(collection.key).update_rows(max_revisions, revise_row)
    dispatch.dispatch_sources(collection.key, rows)
    list(dispatch.wait_for_sources(collection.key, [row.key for row in rows]))


REPAIR_FUNCTIONS: dict[InconsistencyKind, Callable[[Collection, list[str]], None]] = {
    "missing_index": _create_index,
    "stray_index": _drop_indexes,
    "stray_records": _delete_orphan_records,
    "stray_original": _delete_orphan_files,
    "wrong_records": _reindex_sources,
}
