"""Summaries of each case's records in the passage index, for the consistency check."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from opensearchpy import NotFoundError

from precedentes_core.stores import opensearch
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.opensearch import Json

PAGE_SIZE = 5000
_GROUP_FIELDS = ("source", "case_id", "revision", "record_count")


class PassageSummary(NamedTuple):
    """The records of one revision of one case."""

    revision: int
    audience: frozenset[str]
    is_complete: bool


def iter_passage_summaries(generation: Generation, query: Json) -> Iterator[tuple[str, PassageSummary]]:
    """Yield a source key and a summary for each case with records that match `query`, in key order."""
    get_group = itemgetter(*_GROUP_FIELDS)
    for group, members in groupby(_iter_buckets(generation, query), lambda bucket: get_group(bucket["key"])):
        (source_key, _, revision, record_count), buckets = group, list(members)
        audience = frozenset(filter(None, (bucket["key"]["audience"] for bucket in buckets)))
        is_complete = all(bucket["doc_count"] == record_count for bucket in buckets)
        yield source_key, PassageSummary(revision, audience, is_complete)


def _iter_buckets(generation: Generation, query: Json) -> Iterator[Json]:
    sources = [
        {field: {"terms": {"field": field, "missing_bucket": field == "audience"}}}
        for field in (*_GROUP_FIELDS, "audience")
    ]
    composite: Json = {"size": PAGE_SIZE, "sources": sources}
    body = {"query": query, "size": 0, "track_total_hits": False, "aggs": {"cases": {"composite": composite}}}
    with suppress(NotFoundError):
        while True:
            page = opensearch.search_index(generation.passage_index, body)["aggregations"]["cases"]
            yield from page["buckets"]
            if len(page["buckets"]) < PAGE_SIZE:
                return
            composite["after"] = page["after_key"]
