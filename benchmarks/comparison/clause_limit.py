"""Truncation of queries for the baseline, whose BM25 query has one clause for each token.

OpenSearch rejects a query above its limit on clauses, and a failure must not be timed or scored as an answer.
"""

from collections.abc import Sequence

from precedentes_core.stores.opensearch import get_client

MAX_CLAUSE_COUNT = 1024  # OpenSearch's default
_MAX_ANALYZED_CHARACTERS = 20_000  # `_analyze` returns at most 10,000 tokens


def truncate_queries(texts: Sequence[str]) -> list[str]:
    """Return the longest prefix of each of `texts` that the baseline can answer."""
    return [text if len(text) <= MAX_CLAUSE_COUNT else _truncate_query(text) for text in texts]


def print_truncation_row(description: str, texts: Sequence[str], prefixes: Sequence[str]) -> None:
    if count := sum(text != prefix for text, prefix in zip(texts, prefixes, strict=True)):
        print(
            f"| {description}: cut to the first {MAX_CLAUSE_COUNT:,} words, because a longer query fails "
            f"| 0 of {len(texts)} | {count} of {len(texts)} | |",
            flush=True,
        )


def _truncate_query(text: str) -> str:
    body = {"analyzer": "standard", "text": text[:_MAX_ANALYZED_CHARACTERS]}
    tokens = get_client().indices.analyze(body=body)["tokens"]
    if len(tokens) <= MAX_CLAUSE_COUNT:
        return text
    end = tokens[MAX_CLAUSE_COUNT - 1]["end_offset"]  # in UTF-16 code units
    return text.encode("utf-16-le")[: 2 * end].decode("utf-16-le")
