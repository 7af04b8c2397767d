"""Sorting and paging of a whole set of cases, by date or by citation count."""

from dataclasses import dataclass

from precedentes_core.stores import opensearch
from precedentes_core.stores.opensearch import Json
from search import facets
from search.citation_counts import build_citation_count_clauses
from search.context import SearchContext
from search.request import Options

MAX_RESULT_WINDOW = 10_000  # OpenSearch's limit on `from` plus `size`
_DOCUMENT_ORDER: list[str | Json] = ["source", "ordinal", "id"]  # keeps the cases of a ruling adjacent
_SORT_FIELDS: dict[str | None, list[str | Json]] = {
    "date": [{"date": "desc"}],
    "date_asc": [{"date": "asc"}],
    "citations": ["_score", {"date": "desc"}],
}


@dataclass(frozen=True, slots=True)
class Listing:
    """One page of a sorted set of cases, with the size and the facets of the whole set."""

    ranks: dict[str, int]  # by case id, in order
    total: int
    facets: facets.Facets | None


def list_cases(context: SearchContext, where: Json, options: Options) -> Listing:
    """Return the page `options.offset` of the cases that match `where`, in the order `options.sort`.

    `where` must include the access filter and the post-filter. Undated cases come last.
    """
    scoring_clauses = (
        build_citation_count_clauses(context.scope, context.generation) if options.sort == "citations" else ()
    )
    body: Json = {
        "query": {"bool": {"filter": where, "should": list(scoring_clauses), "minimum_should_match": 0}},
        "sort": [*_SORT_FIELDS[options.sort], *_DOCUMENT_ORDER],
        "stored_fields": "_none_",
        "track_total_hits": True,
    }
    offset = options.offset
    while offset + options.top > MAX_RESULT_WINDOW:
        skipped_count = min(offset, MAX_RESULT_WINDOW)
        response = _search_hits(context, body, skipped_count - 1, 1)
        if not response["hits"]:
            break
        body["search_after"], offset = response["hits"][0]["sort"], offset - skipped_count
    else:
        response = _search_hits(context, body, offset, options.top)
    return Listing(
        ranks={hit["sort"][-1]: rank for rank, hit in enumerate(response["hits"], options.offset + 1)},
        total=response["total"]["value"],
        facets=facets.count_facets(context.generation, where, options.narrow) if options.facets else None,
    )


def _search_hits(context: SearchContext, body: Json, offset: int, size: int) -> Json:
    """Return the `hits` object with `size` hits from `offset`. `search_after` does not allow `from`."""
    start = 0 if "search_after" in body else offset
    page = {"from": start, "size": offset + size - start}
    response: Json = opensearch.search_index(context.generation.index, body | page)["hits"]
    return response | {"hits": response["hits"][offset - start :]}
