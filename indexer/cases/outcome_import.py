"""Import of outcome tables, whose rows apply to their cases now and at every later indexing."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime

from indexer.cases.case_outcomes import OUTCOME_ROW_ADAPTER
from indexer.cases.reconciliation import OUTCOME_KIND, reconcile_processes
from indexer.cases.renumbered_outcomes import get_last_renumbering_time, is_same_subject
from indexer.matters.outcome_table import BadRow, OutcomeRow, read_outcomes
from precedentes_core.domain.ids import compute_digest, compute_source_key
from precedentes_core.domain.scope import Scope
from precedentes_core.legal.process_numbers import normalize_process_number
from precedentes_core.messages import Message
from precedentes_core.stores import catalog
from precedentes_core.stores.case_history import load_history_summaries
from precedentes_core.stores.opensearch import MissingIndex
from precedentes_core.stores.queries import match_all_of
from precedentes_core.stores.source_registry import Source, get_source_registry
from precedentes_core.stores.user_data import UserDataRecord, build_kind_query, get_user_data

BATCH_SIZE = 500


@dataclass(slots=True)
class OutcomesReport:
    stored: int = 0
    waiting: list[int] = field(default_factory=list)  # lines whose process is not indexed yet
    failed: list[BadRow] = field(default_factory=list)


def import_outcomes(scope: Scope, content: bytes, name: str, author: str | None = None) -> OutcomesReport:
    """Store the rows of the outcome table `content`, and reconcile the processes that they cite."""
    catalog.load_collection(scope.collection)
    table = read_outcomes(content, name)
    report = OutcomesReport(failed=[row for row in table if isinstance(row, BadRow)])
    rows = [row for row in table if isinstance(row, OutcomeRow)]
    get_source_registry(scope.collection).refresh_index()
    for start in range(0, len(rows), BATCH_SIZE):
        _import_batch(scope, rows[start : start + BATCH_SIZE], author, report)
    return report


def _import_batch(scope: Scope, rows: list[OutcomeRow], author: str | None, report: OutcomesReport) -> None:
    registry = get_source_registry(scope.collection)
    sources_by_key = registry.get_rows(compute_source_key(row.document_id) for row in rows if row.document_id)
    process_query = {
        "terms": {
            "families": [normalize_process_number(row.process_number) for row in rows if row.process_number]
        }
    }
    sources_by_anchor: dict[str, list[Source]] = defaultdict(list)
    for indexed_source in registry.iter_rows(match_all_of(process_query, scope.build_read_filter())):
        for indexed_key in indexed_source.families:
            sources_by_anchor[indexed_key].append(indexed_source)
    rows_by_anchor: dict[str, list[OutcomeRow]] = defaultdict(list)
    process_keys: set[str] = set()
    for row in rows:
        if row.document_id:
            source = sources_by_key.get(anchor := compute_source_key(row.document_id))
            if not source or source.status in ("deleted", "pending") or not scope.can_read(source.audience):
                report.failed.append(
                    BadRow(
                        row.line, Message("outcome_document_not_found", "No indexed document has that id.")
                    )
                )
                continue
            process_keys |= {anchor, *source.families}
            sources_by_anchor[anchor] = [source]
        else:
            process_keys.add(anchor := normalize_process_number(row.process_number or ""))
            report.waiting += [] if sources_by_anchor[anchor] else [row.line]
        rows_by_anchor[anchor].append(row)
        report.stored += 1
    _store_rows(scope.collection, rows_by_anchor, sources_by_anchor, author)
    collection = catalog.load_collection(scope.collection)
    reconcile_processes(collection.current, process_keys)
    if collection.building:
        with suppress(MissingIndex):  # not created yet; the refit reconciles each record that it copies
            reconcile_processes(collection.building, process_keys)


def _store_rows(
    collection: str,
    rows_by_anchor: Mapping[str, list[OutcomeRow]],
    sources_by_anchor: Mapping[str, list[Source]],
    author: str | None,
) -> None:
    """Store the rows, and delete those from before a renumbering that they replace."""
    user_data = get_user_data(collection)
    revised_keys = {s.key for anchor in rows_by_anchor for s in sources_by_anchor[anchor] if s.revision > 1}
    all_histories = load_history_summaries(collection, revised_keys)
    records: list[UserDataRecord] = []
    replaced_keys: list[str] = []
    for anchor, rows in rows_by_anchor.items():
        histories = [all_histories[s.key] for s in sources_by_anchor[anchor] if s.key in all_histories]
        renumbered_at = get_last_renumbering_time(histories)
        records += (build_outcome_record(row, anchor, author, renumbered_at) for row in rows)
        if renumbered_at is None:
            continue
        for stored in user_data.iter_rows(build_kind_query(OUTCOME_KIND, [anchor])):
            sanction = OUTCOME_ROW_ADAPTER.validate_python(stored.data).sanction
            if stored.created_at < renumbered_at and any(
                is_same_subject(row.sanction, sanction, stored.created_at, histories) for row in rows
            ):
                replaced_keys.append(stored.key)
    user_data.put_rows(records)
    if replaced_keys:
        user_data.delete_rows({"terms": {"key": replaced_keys}})


def build_outcome_record(
    row: OutcomeRow, anchor: str, author: str | None, renumbered_at: datetime | None = None
) -> UserDataRecord:
    """Build the user data record that stores `row`.

    The key derives from the party, infraction, instance and norms, so a later row about the same ones
    replaces the earlier row. It includes `renumbered_at`, the time since which the item numbers are valid.
    """
    sanction = row.sanction
    key = compute_digest(
        OUTCOME_KIND,
        anchor,
        sanction.party or "",
        sanction.infraction or "",
        str(sanction.instance),
        *sanction.norms,
        *([renumbered_at.isoformat()] if renumbered_at else []),
    )
    data = OUTCOME_ROW_ADAPTER.dump_python(replace(row, line=0), mode="json")
    return UserDataRecord(key=key, kind=OUTCOME_KIND, anchors=(anchor,), data=data, author=author)
