"""Selection of the terms of a long query that are sent to BM25.

IDF favors rare terms, and a term that no case contains has the highest IDF. The fitted vocabulary cannot
identify such terms, because it predates the latest documents, so the index is queried.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from precedentes_core.stores import opensearch
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.model_bundle import ModelBundle
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import MATCH_NONE, match_all_of
from search.profiles import Profile
from search.term_boosts import compute_term_boosts, select_pairs

MAX_UNVERIFIED_SHARE = 0.25  # of `Profile.query_terms`; below it, two more requests cost more than they gain
MAX_RARE_DOCUMENT_FREQUENCY = 20
MAX_VERIFIED_TERMS = 256


@dataclass(frozen=True, slots=True)
class TermSelection:
    """The query terms that are sent to BM25, with their boosts."""

    boosts: dict[str, float]  # best first
    pairs: Sequence[str] = ()  # adjacent terms, joined by a space
    is_exhaustive: bool = False  # the query is long, and `boosts` has all of its terms that can match


def select_terms(
    generation: Generation, terms: Sequence[str], profile: Profile, where: Json
) -> TermSelection:
    """Return the best `profile.query_terms` terms, skipping rare ones that no case in `where` has."""
    models, limit = ModelBundle(generation).get_fitted_models(), profile.query_terms
    boosts = compute_term_boosts(terms, models, profile)
    pairs = select_pairs(terms, models) if profile.pair_weight else ()
    if len(boosts) <= limit:
        return TermSelection(boosts, pairs)
    unknown_idf = float(models.terms.idfs[-1])

    def is_rare(term: str) -> bool:
        return models.terms.get_idf(term) >= unknown_idf

    if sum(map(is_rare, islice(boosts, limit))) > MAX_UNVERIFIED_SHARE * limit:
        absent_terms = _find_absent_terms(generation, list(filter(is_rare, boosts)), where)
        boosts = {term: boost for term, boost in boosts.items() if term not in absent_terms}
    return TermSelection(dict(islice(boosts.items(), limit)), pairs, is_exhaustive=len(boosts) <= limit)


def _find_absent_terms(generation: Generation, terms: Sequence[str], where: Json) -> set[str]:
    """Return the `terms` that occur in no case that matches `where`.

    Index statistics include restricted cases, so infrequent terms are checked again under `where`.
    """
    frequencies = _fetch_document_frequencies(generation, terms)
    absent_terms = {term for term in terms if not frequencies[term]}
    infrequent = [term for term in terms if 0 < frequencies[term] <= MAX_RARE_DOCUMENT_FREQUENCY]
    if infrequent := infrequent[:MAX_VERIFIED_TERMS]:
        body = {
            "query": match_all_of(where, {"terms": {"terms": infrequent}}),
            "size": 0,
            "track_total_hits": False,
            "aggs": {"terms": {"filters": {"filters": [{"term": {"terms": term}} for term in infrequent]}}},
        }
        buckets = opensearch.search_index(generation.index, body)["aggregations"]["terms"]["buckets"]
        absent_terms |= {
            term for term, bucket in zip(infrequent, buckets, strict=True) if not bucket["doc_count"]
        }
    return absent_terms


def _fetch_document_frequencies(generation: Generation, terms: Sequence[str]) -> dict[str, int]:
    frequencies = dict.fromkeys(terms, 0)
    body = {
        "doc": {"terms": " ".join(terms)},
        "fields": ["terms"],
        "term_statistics": True,
        "field_statistics": False,
        "positions": False,
        "offsets": False,
    }
    for shard in range(_count_shards(generation.index, generation.uid)):  # the statistics are per shard
        response = opensearch.get_client().termvectors(
            index=generation.index, body=body, preference=f"_shards:{shard}"
        )
        for term, statistics in response["term_vectors"].get("terms", {}).get("terms", {}).items():
            frequencies[term] += statistics.get("doc_freq", 0)
    return frequencies


@lru_cache(maxsize=64)
def _count_shards(index: str, generation_uid: str) -> int:
    """Return the number of shards of `index`.

    `generation_uid` is part of the cache key, because a dropped collection's index name can be reused.
    """
    return int(opensearch.search_index(index, {"query": MATCH_NONE, "size": 0})["_shards"]["total"])
