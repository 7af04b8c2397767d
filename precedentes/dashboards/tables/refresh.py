"""The incremental refresh of the flat tables, in which no row outlives a document that it discloses."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import batched

from precedentes.dashboards import refresh
from precedentes.dashboards.freshness import COMPLETE_REFRESH_KEY
from precedentes.dashboards.tables import citations, excerpts, sanctions
from precedentes.dashboards.tables.partitions import (
    ROW_FORMAT,
    Partition,
    RowContent,
    build_public_filter,
    fetch_case_versions,
)
from precedentes_core.domain.ids import compute_digest
from precedentes_core.messages import Message
from precedentes_core.progress import Progress, ignore_progress
from precedentes_core.stores import catalog, opensearch, precedent_lists
from precedentes_core.stores.derived_rows import (
    TABLE_NAMES,
    PartitionState,
    TableName,
    TableRow,
    get_partition_states,
    get_table_rows,
    reserve_rows,
)
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.queries import match_all_of, match_ids, match_none_of
from precedentes_core.stores.source_registry import Source, get_source_registry

BATCH_SIZE = 100  # partitions

_MODULE_BY_TABLE = {"sanctions": sanctions, "citations": citations, "excerpts": excerpts}


def has_stale_tables(generation: Generation) -> bool:
    """Return whether any table needs a refresh. It compares sums, so it is cheap enough for every requeue."""
    body = {
        "query": build_public_filter(generation),
        "size": 0,
        "aggs": {"writes": {"stats": {"field": "_seq_no"}}},
    }
    writes = opensearch.search_index(generation.index, body)["aggregations"]["writes"]
    states = get_partition_states(generation.collection)
    last_refresh = states.get_row(COMPLETE_REFRESH_KEY)
    if not last_refresh or last_refresh.stamp != _hash_state(generation, writes["count"], int(writes["sum"])):
        return True
    stamped_query = match_none_of({"term": {"stamp": ""}}, match_ids([COMPLETE_REFRESH_KEY]))
    return states.count_rows(stamped_query) != last_refresh.partition_count


def refresh_tables(name: str, progress: Progress = ignore_progress) -> int:
    """Recompute the stale partitions of the collection `name` until done or preempted; return those left."""
    generation = catalog.load_collection(name).current
    precedent_lists.create_precedent_lists(name)
    opensearch.refresh_index(generation.index)
    versions = fetch_case_versions(generation)
    partitions = {t: _MODULE_BY_TABLE[t].list_partitions(generation, versions) for t in TABLE_NAMES}
    current_keys = {partition.key for listed in partitions.values() for partition in listed}
    stored_stamps = _prune_partitions(name, current_keys)
    batches = [
        (table, batch)
        for table, listed in partitions.items()
        for batch in batched(
            (p for p in listed if p.stamp != stored_stamps.get(p.key)), BATCH_SIZE, strict=False
        )
    ]
    stale_count = sum(len(batch) for _, batch in batches)
    for number, (table, batch) in enumerate(batches, 1):
        stale_count -= store_partitions(
            name, table, batch, _MODULE_BY_TABLE[table].build_rows(generation, batch)
        )
        progress(Message("stage_reading_cases", "Reading the cases"), number / len(batches))
        if catalog.load_collection(name).current != generation or refresh.should_yield(name):
            break
    if not stale_count:
        stamp = _hash_state(generation, len(versions), sum(case.sequence_number for case in versions))
        get_partition_states(name).put_rows(
            [PartitionState(key=COMPLETE_REFRESH_KEY, stamp=stamp, partition_count=len(current_keys))]
        )
    return stale_count


def store_partitions(
    collection: str,
    table: TableName,
    partitions: Sequence[Partition],
    contents: Sequence[Sequence[RowContent]],
) -> int:
    """Store the `contents` of `partitions`, in the steps of `reserve_rows`; return the number completed."""
    repository, states = get_table_rows(collection, table), get_partition_states(collection)
    rows_by_partition = {p.key: _build_rows(p, c) for p, c in zip(partitions, contents, strict=True)}
    rows = {row.key: row for partition_rows in rows_by_partition.values() for row in partition_rows}
    new_states = {p.key: _build_state(p, rows_by_partition[p.key]) for p in partitions}
    states.put_rows(PartitionState(key=key, sources=state.sources) for key, state in new_states.items())
    reserve_rows(repository, rows, "partition")

    sources = get_source_registry(collection).get_rows({k for s in new_states.values() for k in s.sources})
    valid_stamps = {p.key: p.stamp for p in partitions if _is_public(p, new_states[p.key].sources, sources)}
    valid_row_keys = [key for key, row in rows.items() if row.partition in valid_stamps]
    repository.update_rows(valid_row_keys, lambda row: rows[row.key], refresh=True)
    partitions_query = {"terms": {"partition": list(new_states)}}
    repository.delete_rows(match_all_of(partitions_query, match_none_of(match_ids(valid_row_keys))))
    return len(states.update_rows(valid_stamps, lambda state: new_states[state.key], refresh=True))


def _prune_partitions(collection: str, current_keys: Collection[str]) -> dict[str, str]:
    """Delete the partitions that are not in `current_keys`, and return the stored stamps by key."""
    states = get_partition_states(collection)
    stamps = {state.key: state.stamp for page in states.iter_pages(size=5000) for state in page}
    for keys in batched(stamps.keys() - {COMPLETE_REFRESH_KEY, *current_keys}, 1000, strict=False):
        for table in TABLE_NAMES:
            get_table_rows(collection, table).delete_rows({"terms": {"partition": keys}})
        states.delete_rows(match_ids(keys))
    return stamps


def _build_rows(partition: Partition, contents: Iterable[RowContent]) -> list[TableRow]:
    """Return the rows of `partition`. The Dashboards security role filters on `access`."""
    return [
        TableRow.model_validate(
            content.columns
            | {"key": f"{partition.key}-{number}", "partition": partition.key}
            | {"sources": sorted(content.sources), "access": "publico"}
        )
        for number, content in enumerate(contents)
    ]


def _build_state(partition: Partition, rows: Iterable[TableRow]) -> PartitionState:
    sources = {case.source for case in partition.cases}.union(*(row.sources for row in rows))
    return PartitionState(key=partition.key, sources=tuple(sources), stamp=partition.stamp)


def _is_public(partition: Partition, source_keys: Iterable[str], sources: Mapping[str, Source]) -> bool:
    """Return whether all `source_keys` are public, and the cases of `partition` are still current."""
    rows = map(sources.get, source_keys)
    return all(row and row.status != "deleted" and row.access == "publico" for row in rows) and all(
        sources[case.source].is_revision_visible(case.revision) for case in partition.cases
    )


def _hash_state(generation: Generation, case_count: int, sequence_number_sum: int) -> str:
    return compute_digest(str(ROW_FORMAT), generation.uid, str(case_count), str(sequence_number_sum))
