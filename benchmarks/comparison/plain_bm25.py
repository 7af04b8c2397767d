"""Plain BM25: OpenSearch's `match` on whole documents, with its stock Brazilian analyser."""

import textwrap
from collections import Counter

from benchmarks.comparison.clause_limit import MAX_CLAUSE_COUNT
from precedentes_core.settings import get_settings
from precedentes_core.stores.opensearch import get_client, refresh_index, search_indexes
from search.retrievers import build_search_body

_MAX_PART_CHARACTERS = 2 * MAX_CLAUSE_COUNT - 1  # a token and its separator take at least two
_MAPPINGS = {"properties": {"id": {"type": "keyword"}, "text": {"type": "text", "analyzer": "brazilian"}}}


def create_index(texts: dict[str, str]) -> str:
    """Index `texts` by their ids, and return the name of the index."""
    index = f"{get_settings().prefix}-plain-bm25"
    get_client().indices.create(index=index, body={"mappings": _MAPPINGS})
    for key, text in texts.items():
        get_client().index(index=index, body={"id": key, "text": text})
    refresh_index(index)
    return index


def rank_documents(index: str, query: str, document_count: int) -> list[str]:
    """Return the ids of the documents that match `query`, best first.

    A long query exceeds the limit on clauses. BM25 is a sum over the query's terms, so the query is sent in
    parts, and adding every document's scores gives the result of one unlimited `match`.
    """
    parts = textwrap.wrap(query, _MAX_PART_CHARACTERS, break_on_hyphens=False)
    searches = [
        (index, build_search_body({"match": {"text": part}}, document_count, ["id"])) for part in parts
    ]
    scores: Counter[str] = Counter()
    for response in search_indexes(searches):
        scores.update({hit["fields"]["id"][0]: hit["_score"] for hit in response["hits"]["hits"]})
    return [key for key, _ in scores.most_common()]
