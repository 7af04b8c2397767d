"""Migration of a collection from an earlier stored format, in place and while it is searched.

Every step is idempotent and the catalog row is updated last, so an interrupted migration is run again. The
new fields and passages are filled afterwards, when the requeue task has each source parsed again.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress

from opensearchpy import NotFoundError

from indexer.cases.case_outcomes import OUTCOME_ROW_ADAPTER
from indexer.cases.outcome_import import build_outcome_record
from indexer.cases.reconciliation import OUTCOME_KIND
from precedentes_core.legal.process_numbers import normalize_process_number
from precedentes_core.stores import opensearch
from precedentes_core.stores.catalog import Collection, get_catalog
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.mapping_migration import ensure_current_mapping
from precedentes_core.stores.queries import match_ids
from precedentes_core.stores.schemas import FORMAT
from precedentes_core.stores.user_data import UserDataRecord, build_kind_query, get_user_data


def migrate_collection(collection: Collection) -> None:
    """Migrate `collection` to the current format, if it has an earlier one.

    Call it before indexing, which replaces the process keys that link imported outcomes to their cases.
    """
    if collection.format >= FORMAT:
        return
    for generation in collection.generations:
        ensure_current_mapping(generation)
    user_data = get_user_data(collection.key)
    user_data.refresh_index()
    for page in user_data.iter_pages(build_kind_query(OUTCOME_KIND)):
        _migrate_outcome_records(collection.current, page)
    get_catalog().update_rows(
        [collection.key],
        lambda row: row.copy_with_changes(format=FORMAT, migrated_generation=collection.current.number),
        refresh=True,
    )


def _migrate_outcome_records(generation: Generation, records: Sequence[UserDataRecord]) -> None:
    """Store `records` under the keys and anchors that their process numbers have now."""
    indexed_keys = _find_current_process_keys(generation, {record.anchors[-1] for record in records})
    migrated: dict[str, UserDataRecord] = {}
    obsolete_keys = set()
    for record in sorted(records, key=lambda record: record.created_at):
        if (replacement := _reanchor_record(record, indexed_keys[record.anchors[-1]])) != record:
            migrated[replacement.key] = replacement
            obsolete_keys |= {record.key} - {replacement.key}

    def keep_latest(key: str, stored: UserDataRecord | None) -> UserDataRecord | None:
        """Return the migrated record, unless `stored` is a later import or has been migrated already."""
        ranks = [(row.created_at, len(row.anchors)) for row in (migrated[key], stored) if row]
        return migrated[key] if stored is None or ranks[0] > ranks[1] else None

    user_data = get_user_data(generation.collection)
    user_data.upsert_rows(migrated, keep_latest, refresh=True)
    if obsolete_keys := obsolete_keys - migrated.keys():
        user_data.delete_rows(match_ids(obsolete_keys))


def _reanchor_record(record: UserDataRecord, indexed_keys: set[str]) -> UserDataRecord:
    """Return `record` anchored on the current key of its process number, and last on its format 1 key.

    `indexed_keys` are the current keys of the cases that it applied to. They are added if its own key is none
    of them, as when the table has "2014/1785" and the documents have "RJ2014/1785".
    """
    row = OUTCOME_ROW_ADAPTER.validate_python(record.data)
    if row.document_id or not row.process_number or len(record.anchors) > 1:
        return record
    own_key = normalize_process_number(row.process_number)
    other_keys = () if own_key in indexed_keys else sorted(indexed_keys)
    current_keys = [key for key in (own_key, *other_keys) if key not in record.anchors]
    return record.copy_with_changes(
        key=build_outcome_record(row, own_key, record.author).key, anchors=(*current_keys, *record.anchors)
    )


def _find_current_process_keys(generation: Generation, former_keys: Iterable[str]) -> dict[str, set[str]]:
    """Map each of `former_keys` to the current keys of the process numbers that are indexed under it."""
    body = {
        "query": {"terms": {"process_key": list(former_keys)}},
        "_source": ["process_key", "process_number"],
    }
    current_keys: dict[str, set[str]] = defaultdict(set)
    with suppress(NotFoundError):  # the index is missing, and `check` creates it again
        for hits in opensearch.iter_hit_pages(generation.index, body, sort_field="id"):
            for fields in (hit["_source"] for hit in hits):
                current_keys[fields["process_key"]].add(normalize_process_number(fields["process_number"]))
    return current_keys
