"""The documents that a saved search matches now."""

from dataclasses import dataclass

from precedentes_core.domain.cases import Case
from precedentes_core.domain.ids import get_source_key
from precedentes_core.errors import TooLarge
from precedentes_core.stores import cases, opensearch
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_all_of
from search import engine
from search.browsing import build_browse_filter
from search.context import SearchContext
from search.listing import list_cases
from search.request import MAX_DEPTH, Options, SearchRequest

MAX_MATCHED_SOURCES = 50_000
MAX_LISTED_MATCHES = 10
_LISTED_CASE_COUNT = 200  # enough for `MAX_LISTED_MATCHES` rulings of 20 charges


@dataclass(frozen=True, slots=True)
class CurrentMatches:
    where: Json  # a filter for the matching cases, with the access filter
    source_keys: list[str]


def find_matches(context: SearchContext, request: SearchRequest) -> CurrentMatches:
    """Return the cases that `request` would list if it were sorted by date, and their sources."""
    if request.has_query:
        where = engine.match_query(context, engine.build_query(context, request), request).where
    else:
        where = build_browse_filter(context, request)
    aggregations = {"sources": {"terms": {"field": "source", "size": MAX_MATCHED_SOURCES + 1}}}
    body = {"query": where, "size": 0, "track_total_hits": False, "aggs": aggregations}
    buckets = opensearch.search_index(context.generation.index, body)["aggregations"]["sources"]["buckets"]
    if len(buckets) > MAX_MATCHED_SOURCES:
        raise TooLarge(
            "saved_search_too_broad",
            "A saved search may match at most {limit:,} documents. Add a filter, such as a start date.",
            limit=MAX_MATCHED_SOURCES,
        )
    return CurrentMatches(where, [bucket["key"] for bucket in buckets])


def list_distant_sources(context: SearchContext, request: SearchRequest) -> list[str]:
    """Return the source of each candidate of a ranked `request` at the greatest depth.

    A refit or another profile may later rank one of them among the related cases, and it would not be new.
    """
    if not (request.text or request.like):
        return []
    options = Options(filters=request.filters, depth=MAX_DEPTH)
    ranking = engine.rank_query(context, engine.build_query(context, request), options)
    return list(map(get_source_key, ranking.candidates.ids))


def fetch_latest_cases(context: SearchContext, matches: CurrentMatches, source_keys: list[str]) -> list[Case]:
    """Return one matching case for each of the latest `MAX_LISTED_MATCHES` sources among `source_keys`."""
    if not source_keys:
        return []
    where = match_all_of(matches.where, cases.build_sources_query(source_keys))
    ids_by_source: dict[str, str] = {}
    for case_id in list_cases(context, where, Options(sort="date", top=_LISTED_CASE_COUNT)).ranks:
        ids_by_source.setdefault(get_source_key(case_id), case_id)
    ids = list(ids_by_source.values())[:MAX_LISTED_MATCHES]
    return list(cases.fetch_cases(context.scope, context.generation, ids).values())
