"""Deferral of a large matter's reconciliation to a source that is still queued.

Reconciling reads the whole matter, so doing it after every batch of a bulk ingestion is quadratic. A queued
row that receives the process keys in `families` reconciles them before it is recorded as indexed.
"""

from collections.abc import Collection, Sequence

from indexer.pipeline.batch import Batch, ParsedSource
from precedentes_core.stores import opensearch
from precedentes_core.stores.queries import NOT_UP_TO_DATE_QUERY
from precedentes_core.stores.source_registry import Source, get_source_registry

MIN_DEFERRED_CASES = 200  # of one process
MIN_BULK_SOURCES = 5  # a smaller batch may be a request whose caller is waiting
_CANDIDATE_COUNT = 10


def defer_large_matters(batch: Batch) -> list[ParsedSource]:
    """Defer the new sources of `batch` that belong to large processes, and return all its other sources.

    A revision or a deletion is never deferred, and neither are keys that a row has received.
    """
    new_sources = [
        s for s in batch.parsed_sources if s.row.revision == 1 and not s.row.families and s.process_keys
    ]
    if len(new_sources) < MIN_BULK_SOURCES:
        return batch.parsed_sources
    large_keys = _find_large_keys(batch, {key for source in new_sources for key in source.process_keys})
    deferrable = [source for source in new_sources if large_keys.intersection(source.process_keys)]
    deferred_keys: set[str] = set()
    for audience in {source.row.audience for source in deferrable}:
        sources = [source for source in deferrable if source.row.audience == audience]
        if _transfer_process_keys(batch.collection.key, sources, audience):
            deferred_keys |= {source.row.key for source in sources}
    return [source for source in batch.parsed_sources if source.row.key not in deferred_keys]


def _find_large_keys(batch: Batch, process_keys: Collection[str]) -> set[str]:
    """Return the `process_keys` that at least `MIN_DEFERRED_CASES` indexed cases have."""
    keys = sorted(process_keys)
    terms = {"field": "process_keys", "include": keys, "size": len(keys), "min_doc_count": MIN_DEFERRED_CASES}
    terms["execution_hint"] = "map"  # global ordinals would be rebuilt over all keys after each refresh
    body = {"query": {"terms": {"process_keys": keys}}, "size": 0, "aggs": {"keys": {"terms": terms}}}
    response = opensearch.search_index(batch.collection.current.index, body)
    return {bucket["key"] for bucket in response["aggregations"]["keys"]["buckets"]}


def _transfer_process_keys(
    collection: str, sources: Sequence[ParsedSource], audience: frozenset[str]
) -> bool:
    """Add the process keys of `sources` to a queued row of `audience`, and return whether there was one.

    That is a row that already has one of them, or else the latest row.
    """
    keys = list(dict.fromkeys(key for source in sources for key in source.process_keys))

    def add_keys(row: Source) -> Source | None:
        if row.settled or row.lease or row.audience != audience:
            return None
        return row.copy_with_changes(families=tuple(dict.fromkeys((*row.families, *keys))))

    query = {
        "bool": {
            "filter": [NOT_UP_TO_DATE_QUERY, {"terms": {"audience": sorted(audience)}}],
            "must_not": {"exists": {"field": "lease_until"}},
            "should": {"terms": {"families": keys}},
        }
    }
    registry = get_source_registry(collection)
    candidates = registry.find_rows(query, size=_CANDIDATE_COUNT, sort=["_score", {"changed_at": "desc"}])
    return any(registry.update_rows([row.key], add_keys, refresh=True) for row in candidates)
