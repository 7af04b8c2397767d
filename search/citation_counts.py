"""The citation count of every ruling that a reader may see, for sorting by it.

`search.citations` counts the same citations for one page. Here the whole graph is read, so it is cached.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import batched

from precedentes_core.domain.scope import Scope
from precedentes_core.legal.process_numbers import is_unique_key
from precedentes_core.stores import opensearch
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_all_of, match_any_of

MAX_CACHED_SCOPES = 32
_PAGE_SIZE = 5000
_MAX_TERM_COUNT = 65_536  # OpenSearch's limit for one `terms` clause
_CITING = {"exists": {"field": "cited_rulings.key"}}
_CITABLE = {"exists": {"field": "citation_keys"}}


def build_citation_count_clauses(scope: Scope, generation: Generation) -> tuple[Json, ...]:
    """Return `should` clauses that give each case its `cited_by_count` under `scope` as its score."""
    return _build_count_clauses(scope, generation.index, _fetch_index_state(scope, generation.index))


def iter_citing_ids(scope: Scope, index: str) -> Iterator[tuple[str, set[str]]]:
    """Yield the id of each cited case in `index`, and the id of the first case of each citing document."""
    citing_by_key: dict[str, list[Json]] = defaultdict(list)
    for citing in _iter_fields(scope, index, _CITING, ["cited_rulings.key"]):
        for key in citing.pop("cited_rulings.key"):
            citing_by_key[key].append(citing)
    for cited in _iter_fields(scope, index, _CITABLE, ["citation_keys"]):
        own_keys = {*cited["family"], *filter(is_unique_key, cited["process_keys"])}
        citing_ids = {
            citing["id"][0]
            for key in cited["citation_keys"]
            for citing in citing_by_key.get(key, ())
            if own_keys.isdisjoint((*citing["family"], *citing["process_keys"]))
        }
        if citing_ids:
            yield cited["id"][0], citing_ids


def _fetch_index_state(scope: Scope, index: str) -> tuple[int, float]:
    """Return a value that changes when a citing or citable case is written, deleted or restricted."""
    body = {
        "query": match_all_of(scope.build_search_filter(), match_any_of(_CITING, _CITABLE)),
        "size": 0,
        "track_total_hits": True,
        "aggs": {"sequence_numbers": {"sum": {"field": "_seq_no"}}},
    }
    response = opensearch.search_index(index, body)
    return response["hits"]["total"]["value"], response["aggregations"]["sequence_numbers"]["value"]


@lru_cache(MAX_CACHED_SCOPES)
def _build_count_clauses(scope: Scope, index: str, index_state: tuple[int, float]) -> tuple[Json, ...]:
    """Return the clauses, grouped by count. `index_state` is only part of the cache key."""
    ids_by_count: dict[int, list[str]] = defaultdict(list)
    for cited_id, citing_ids in iter_citing_ids(scope, index):
        ids_by_count[len(citing_ids)].append(cited_id)
    return tuple(
        {"constant_score": {"filter": {"terms": {"id": list(batch)}}, "boost": count}}
        for count, ids in ids_by_count.items()
        for batch in batched(ids, _MAX_TERM_COUNT, strict=False)
    )


def _iter_fields(scope: Scope, index: str, query: Json, fields: list[str]) -> Iterator[Json]:
    body = {
        "query": match_all_of(scope.build_search_filter(), query),
        "stored_fields": "_none_",
        "docvalue_fields": ["id", "family", "process_keys", *fields],
    }
    for hits in opensearch.iter_hit_pages(index, body, sort_field="id", size=_PAGE_SIZE):
        yield from ({"process_keys": []} | hit["fields"] for hit in hits)
