"""The search function that every entry point calls."""

from collections.abc import Iterator
from dataclasses import replace

from precedentes_core.domain.scope import Scope
from precedentes_core.errors import InvalidInput
from precedentes_core.messages import Message
from precedentes_core.stores import cases
from precedentes_core.stores.matters import find_matter_keys
from precedentes_core.stores.queries import match_ids, match_processes
from search import facets
from search import query as queries
from search.browsing import browse_cases
from search.context import SearchContext, load_search_context
from search.hits import build_hits
from search.listing import list_cases
from search.plan import build_case_filter
from search.query import Query
from search.ranking import Ranking, rank_candidates, sort_ranking
from search.related_matches import MatchSet, select_matches
from search.request import Filters, Options, SearchRequest
from search.reranking import rerank_top_hits
from search.results import Hit, Results


def search_cases(scope: Scope, request: SearchRequest) -> Results:
    """Run `request` on the current generation and return one page of results."""
    return execute_request(load_search_context(scope), request)


def execute_request(context: SearchContext, request: SearchRequest) -> Results:
    """Run `request` in `context` and return one page of results."""
    if not request.has_query:
        return browse_cases(context, request)
    return execute_query(context, build_query(context, request), request)


def build_query(context: SearchContext, request: SearchRequest) -> Query:
    """Build the query for the case id, expression or text in `request`."""
    if request.like:
        return queries.build_indexed_case_query(
            context.generation, cases.fetch_case(context.scope, context.generation, request.like)
        )
    synonyms = context.config.synonyms
    if request.expression:
        return queries.build_expression_query(context.generation, request.expression, synonyms)
    return queries.build_text_query(context.generation, request.text or "", synonyms)


def rank_query(context: SearchContext, query: Query, options: Options) -> Ranking:
    """Return every candidate of `query` in its final order, without fetching a page."""
    return _rank_and_rerank(
        context, _apply_feedback(context, exclude_own_matter(context, query), options), options
    )


def exclude_own_matter(context: SearchContext, query: Query) -> Query:
    """Return `query` with the indexed cases of its `own_matter` excluded."""
    if query.own_matter is None:
        return query
    clause = match_processes(find_matter_keys(context.scope, context.generation, query.own_matter))
    return replace(query, excluded=(*query.excluded, clause), own_matter=None)


def _apply_feedback(context: SearchContext, query: Query, options: Options) -> Query:
    """Return `query` adjusted by the cases that `options` marks as relevant or irrelevant."""
    if not (options.relevant or options.irrelevant):
        return query
    marked_records = (
        cases.fetch_successors(context.scope, context.generation, ids)
        for ids in (options.relevant, options.irrelevant)
    )
    return queries.apply_relevance_feedback(context.generation, query, *marked_records)


def _rank_and_rerank(context: SearchContext, query: Query, options: Options) -> Ranking:
    ranking = rank_candidates(context, query, options)
    return rerank_top_hits(context, query, ranking) if options.rerank else ranking


def execute_query(context: SearchContext, query: Query, options: Options) -> Results:
    """Rank the candidates of `query`, apply the post-filter and return the requested page."""
    query = _apply_feedback(context, exclude_own_matter(context, query), options)
    if options.is_sorted:
        return _execute_sorted_query(context, query, options)
    ranking, facet_counts = _rank_and_rerank(context, query, options), None
    if query.expression:
        where = build_case_filter(context, query, options)
        facet_counts = (
            facets.count_facets(context.generation, where, options.narrow) if options.facets else None
        )
    elif options.facets or options.narrow != Filters():
        kept_ids, facet_counts = facets.apply_post_filter(context, ranking.ids, options.narrow)
        order = [position for position in ranking.order if ranking.candidates.ids[position] in kept_ids]
        ranking = sort_ranking(replace(ranking, order=order))
    if options.offset >= len(ranking.order) and options.offset and ranking.candidates.truncated:
        raise InvalidInput(
            "offset_beyond_depth",
            "Only {count} cases were ranked at this depth. Raise `depth` for more.",
            count=len(ranking.order),
        )
    return _build_results(context, query, ranking, options, facet_counts)


def match_query(context: SearchContext, query: Query, options: Options) -> MatchSet:
    """Return the cases that a sorted list of `query` consists of."""
    query = exclude_own_matter(context, query)
    ranking = None if query.expression else _rank_and_rerank(context, query, options)
    return select_matches(context, query, options, ranking)


def _execute_sorted_query(context: SearchContext, query: Query, options: Options) -> Results:
    """Return a page, in the order `options.sort`, of every exact match or else of the related cases."""
    matches = match_query(context, query, options)
    listing, ranking = list_cases(context, matches.where, options), matches.ranking
    warnings = [_describe_sorted_subset(len(ranking.order))] if ranking and ranking.order else []
    page_options = options.model_copy(update={"offset": 0, "top": max(len(listing.ranks), 1)})
    if ranking is None:  # a match may be beyond any depth, so only the page is scored
        page_query = replace(query, required=(*query.required, match_ids(listing.ranks)))
        depth = max(options.depth or 0, options.top)
        ranking = rank_candidates(context, page_query, options.model_copy(update={"depth": depth}))
    positions = {case_id: position for position, case_id in enumerate(ranking.candidates.ids)}
    ranking = replace(
        ranking,
        candidates=replace(ranking.candidates, truncated=False),
        order=[positions[case_id] for case_id in listing.ranks if case_id in positions],
        near_duplicates=ranking.near_duplicates if warnings else {},
    )
    results = _build_results(context, query, ranking, page_options, listing.facets)
    return results.model_copy(
        update={
            "hits": [hit.model_copy(update={"rank": listing.ranks[hit.id]}) for hit in results.hits],
            "total": listing.total,
            "ranked_count": listing.total,
            "warnings": [*warnings, *results.warnings],
        }
    )


def _describe_sorted_subset(case_count: int) -> Message:
    return Message(
        "sorted_related_only",
        "Only the most related cases ({count}) were sorted. To sort every match, use an expression.",
        count=case_count,
    )


def _build_results(
    context: SearchContext, query: Query, ranking: Ranking, options: Options, counts: facets.Facets | None
) -> Results:
    hits = build_hits(context, query, ranking, options)
    return Results(
        hits=hits,
        total=ranking.candidates.match_count or len(ranking.order),
        ranked_count=len(ranking.order),
        more_if_deeper=ranking.candidates.truncated,
        profile=options.profile or query.profile,
        weights=ranking.profile.weights,
        fusion=ranking.profile.fusion,
        depth=ranking.profile.depth,
        generation=context.generation.number,
        facets=counts if options.facets else None,
        warnings=list(_iter_warnings(options, ranking, hits)),
    )


def _iter_warnings(options: Options, ranking: Ranking, hits: list[Hit]) -> Iterator[Message]:
    for name, weight in options.weights.items():
        if weight and name not in ranking.profile.weights:
            yield Message(
                "signal_not_fitted",
                "`{signal}` was omitted: the collection is too small for it, or awaits a refit.",
                signal=name,
            )
        elif weight and hits and name not in ranking.contributions:
            yield Message(
                "signal_not_applicable",
                "`{signal}` was omitted: it does not apply to this query, or there are too few candidates.",
                signal=name,
            )
    if hits and not options.offset and all(hit.weak for hit in hits):
        yield Message(
            "results_weak",
            "Nothing in the collection is close to this query. These are only the least distant cases.",
        )
    if len(hits) < options.top and ranking.candidates.truncated and options.narrow == Filters():
        yield Message(
            "results_truncated",
            "The list ends at depth {depth}. Raise `depth` to see further.",
            depth=ranking.profile.depth,
        )
