"""Makes content hashes and `indexed_at` searchable in a source registry whose mapping lacks them."""

from functools import cache

from precedentes_core.stores import opensearch
from precedentes_core.stores.queries import match_none_of
from precedentes_core.stores.schemas import load_index_definition
from precedentes_core.stores.source_registry import get_source_registry

_ADDED_FIELDS = ("sha256", "former_contents", "attachment_hashes", "indexed_at")
_UNINDEXED = match_none_of({"exists": {"field": "sha256"}})


@cache
def ensure_hashes_indexed(collection: str) -> None:
    """Add `_ADDED_FIELDS` to the mapping and reindex, in place, the rows whose hashes are not indexed.

    Idempotent and resumable. No row's content changes, so concurrent writers only retry.
    """
    rows = get_source_registry(collection)
    rows.refresh_index()
    (index,) = opensearch.get_client().indices.get_mapping(index=rows.name).values()
    if not index["mappings"]["properties"].keys() >= set(_ADDED_FIELDS):
        properties = load_index_definition(rows.schema)["mappings"]["properties"]
        body = {"properties": {name: properties[name] for name in _ADDED_FIELDS}}
        opensearch.get_client().indices.put_mapping(index=rows.name, body=body)
        rows.refresh_index()
    while rows.count_rows(_UNINDEXED):
        response = opensearch.get_client().update_by_query(
            index=rows.name,
            body={"query": _UNINDEXED},
            conflicts="proceed",
            refresh=True,
            request_timeout=opensearch.LONG_TIMEOUT_SECONDS,
        )
        opensearch.require_complete_response(response)
