"""How much of a collection is long texts, which decides its default profiles."""

import threading
from typing import Literal

from cachetools import TTLCache, cached

from precedentes_core.domain.passages import LONG_TEXT_SHARE
from precedentes_core.stores import opensearch
from precedentes_core.stores.catalog import CACHE_SECONDS, MAX_CACHED_COLLECTIONS
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.mapping_migration import ensure_current_mapping
from precedentes_core.stores.queries import MATCH_ALL

LATE_PASSAGE_ORDINAL = 12  # a case reaches it after about four pages
MAX_COUNTED_PASSAGES = 60  # of one case, so that a few huge documents do not decide
MIXED_TEXT_SHARE = 0.05  # of late passages; from here, the short profiles read passages too
MIN_COVERED_CASE_SHARE = 0.9  # cases from an earlier release have no passages until they are parsed again

type TextLength = Literal["short", "mixed", "long"]


@cached(
    TTLCache(MAX_CACHED_COLLECTIONS, CACHE_SECONDS),
    key=lambda generation: generation.uid,
    lock=threading.Lock(),
)
def classify_text_length(generation: Generation) -> TextLength:
    """Classify `generation` by the share of its passages that lie far into their cases."""
    ensure_current_mapping(generation)
    queries = (
        (generation.index, MATCH_ALL),
        (generation.passage_index, {"term": {"ordinal": 0}}),
        (generation.passage_index, {"range": {"ordinal": {"lt": MAX_COUNTED_PASSAGES}}}),
        (
            generation.passage_index,
            {"range": {"ordinal": {"gte": LATE_PASSAGE_ORDINAL, "lt": MAX_COUNTED_PASSAGES}}},
        ),
    )
    responses = opensearch.search_indexes(
        [(index, {"query": query, "size": 0, "track_total_hits": True}) for index, query in queries]
    )
    case_count, covered_count, passage_count, late_count = (r["hits"]["total"]["value"] for r in responses)
    if covered_count < MIN_COVERED_CASE_SHARE * case_count or late_count <= MIXED_TEXT_SHARE * passage_count:
        return "short"
    return "long" if late_count > LONG_TEXT_SHARE * passage_count else "mixed"
