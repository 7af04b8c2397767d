"""Selection of the decided cases that serve as precedents for a new case."""

from collections.abc import Sequence
from dataclasses import replace

from precedentes_core.domain.deduplication import deduplicate_outcomes
from precedentes_core.domain.documents import SETTLEMENT_OUTCOMES
from precedentes_core.stores import cases
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_any_of, match_none_of
from search.analytics.association_rules.categories import Category, iter_fallback_filters
from search.analytics.association_rules.curation import list_kept_rules
from search.analytics.outcomes.as_of import match_dated_until
from search.analytics.outcomes.neighbors import (
    MAX_FETCHED_CASES,
    Deduplicator,
    NeighborCase,
    PrecedentSelection,
    TargetCase,
    rewind_neighbors,
)
from search.analytics.outcomes.party_results import is_judged, list_standing_rows
from search.analytics.outcomes.request import MIN_PRECEDENTS, OutcomeOptions
from search.analytics.outcomes.results import Hierarchy
from search.analytics.outcomes.text_neighbors import find_long_neighbors, find_short_neighbors
from search.analytics.retrieval import retrieve_similar_cases
from search.context import SearchContext
from search.engine import exclude_own_matter
from search.filters import build_filter_clauses
from search.text_lengths import classify_text_length

SETTLEMENT_COUNT_FACTOR = 2  # offers are accepted or rejected, and each kind needs its own precedents
_JUDGED_CLAUSE = match_none_of({"terms": {"outcome": ["pending", *SETTLEMENT_OUTCOMES]}})
_SETTLEMENT_CLAUSE = match_any_of(
    {"terms": {"outcome": SETTLEMENT_OUTCOMES}},
    {
        "nested": {
            "path": "standing_sanctions",
            "query": {"terms": {"standing_sanctions.outcome": SETTLEMENT_OUTCOMES}},
            "ignore_unmapped": True,
        }
    },
)


def find_precedents(
    context: SearchContext, target: TargetCase, options: OutcomeOptions
) -> PrecedentSelection:
    """Return the judged precedents of `target`, widening its category while there are too few."""
    curated_rules = list_kept_rules(context.scope.collection) if options.categories else []
    rules = [rule for rule in curated_rules if rule.matches_case(target.features)]
    for reach, category_clause in iter_fallback_filters(rules):
        required = [_JUDGED_CLAUSE, *([category_clause] if category_clause else [])]
        selection = _find_neighbors(context, target, options, required, settlements=False)
        category = Category(rules=rules, reach=reach) if rules else None
        if len(selection.precedents) >= MIN_PRECEDENTS:
            break
    return replace(selection, category=category)


def find_settlement_precedents(
    context: SearchContext, target: TargetCase, options: OutcomeOptions
) -> PrecedentSelection:
    """Return the decisions on offers to settle that are most similar to `target`."""
    options = options.model_copy(update={"wanted": SETTLEMENT_COUNT_FACTOR * options.wanted})
    return _find_neighbors(context, target, options, [_SETTLEMENT_CLAUSE], settlements=True)


def _find_neighbors(
    context: SearchContext,
    target: TargetCase,
    options: OutcomeOptions,
    required: Sequence[Json],
    *,
    settlements: bool,
) -> PrecedentSelection:
    deduplicate = _deduplicate_offers if settlements else _deduplicate_judgments
    query = exclude_own_matter(context, target.query)
    date_clauses = [match_dated_until(options.as_of)] if options.as_of else []
    # `deduplicate` selects the cases that represent a matter, so the ranking must keep them all.
    query = replace(query, required=(*query.required, *required, *date_clauses), collapses_matters=False)
    if options.method == "features":
        selection = _find_by_features(context, replace(target, query=query), options, deduplicate)
    elif "lsa" in context.generation.dimensions and classify_text_length(context.generation) == "long":
        selection = find_long_neighbors(context, query, options, deduplicate, settlements=settlements)
    else:
        selection = find_short_neighbors(context, query, options, deduplicate)
    precedents = sorted(selection.precedents[: options.wanted], key=lambda neighbor: -neighbor.similarity)
    return replace(selection, precedents=precedents)


def _find_by_features(
    context: SearchContext, target: TargetCase, options: OutcomeOptions, deduplicate: Deduplicator
) -> PrecedentSelection:
    filter_clauses = [
        context.scope.build_search_filter(),
        *build_filter_clauses(options.filters, context.config.revoked_norms),
        *target.query.required,
    ]
    where = {"bool": {"filter": filter_clauses, "must_not": list(target.query.excluded)}}
    retrieved = retrieve_similar_cases(
        context.generation, target.features, where, options.matching, options.wanted
    )
    similarities = retrieved.similarities
    cases_by_id = cases.fetch_cases(
        context.scope, context.generation, list(similarities)[: MAX_FETCHED_CASES + options.wanted]
    )
    neighbors = [
        NeighborCase(case, similarities[key], similarities[key]) for key, case in cases_by_id.items()
    ]
    return PrecedentSelection(
        deduplicate(rewind_neighbors(context, neighbors, options)),
        hierarchy=Hierarchy(level=retrieved.level, steps=retrieved.steps),
        truncated=retrieved.truncated,
    )


def _deduplicate_judgments(neighbors: Sequence[NeighborCase]) -> list[NeighborCase]:
    kept_ids = {case.id for case in deduplicate_outcomes([n.case for n in neighbors if is_judged(n.case)])}
    return [neighbor for neighbor in neighbors if neighbor.case.id in kept_ids]


def _deduplicate_offers(neighbors: Sequence[NeighborCase]) -> list[NeighborCase]:
    """Return the first of `neighbors` for each matter's rejection, and for its agreement."""
    first_neighbors: dict[tuple[str, bool], NeighborCase] = {}
    for neighbor in neighbors:
        outcomes = {row.outcome for row in list_standing_rows(neighbor.case)}
        if not outcomes.isdisjoint(SETTLEMENT_OUTCOMES):
            first_neighbors.setdefault((neighbor.case.family, "settlement_accepted" in outcomes), neighbor)
    return list(first_neighbors.values())
