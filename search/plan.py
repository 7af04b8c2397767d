"""The terms and filters that all the requests of one search share."""

from dataclasses import dataclass

from precedentes_core.domain.documents import SectionRole
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_all_of
from search import facets, filters
from search.context import SearchContext
from search.matching import build_expression_clause
from search.profiles import Profile
from search.query import Query
from search.request import Options
from search.term_selection import TermSelection, select_terms

CITATION_SIGNALS = ("cited_by_similar", "citing_text", "authority")


@dataclass(frozen=True, slots=True)
class SearchPlan:
    """A query with its profile, ready for the retrievers."""

    generation: Generation
    shard_count: int
    query: Query
    profile: Profile
    terms: TermSelection
    sections: tuple[SectionRole, ...]  # only passages with these roles match; empty for all
    case_filter: Json  # the cases that may be listed
    citing_filter: Json  # the cases whose citations count
    record_filter: Json  # of the passage index. It passes a superset of both, so its hits are checked again.

    def uses_signal(self, *names: str) -> bool:
        """Return whether one of the signals `names` is enabled.

        The candidates depend on which signals are enabled but not on their weights, so tuning needs only one
        fetch.
        """
        return any(map(self.profile.weights.get, names))

    def build_term_clauses(self, field: str) -> list[Json]:
        """Return a BM25 clause on `field` for each selected term and pair. The terms' boosts add up to 1."""
        boosts = [(field, term, boost) for term, boost in self.terms.boosts.items()]
        total_boost = sum(self.terms.boosts.values())
        if total_boost:
            boosts += [(f"{field}.pairs", pair, self.profile.pair_weight) for pair in self.terms.pairs]
        return [
            {"term": {name: {"value": term, "boost": boost / total_boost}}} for name, term, boost in boosts
        ]

    def build_passage_filter(self, *clauses: Json) -> Json:
        sections = [{"terms": {"section": list(self.sections)}}] if self.sections else []
        return match_all_of(self.record_filter, *sections, *clauses)


def build_search_plan(context: SearchContext, query: Query, profile: Profile, options: Options) -> SearchPlan:
    case_filter = build_case_filter(context, query, options)
    date_to = options.filters.date_to
    date_limit = [{"range": {"date": {"lte": date_to}}}] if date_to else []
    return SearchPlan(
        generation=context.generation,
        shard_count=context.shard_count,
        query=query,
        profile=profile,
        terms=select_terms(context.generation, query.terms, profile, case_filter),
        sections=options.filters.section,
        case_filter=case_filter,
        citing_filter=_exclude_cases([context.scope.build_search_filter(), *date_limit], query),
        record_filter=match_all_of(context.scope.build_read_filter(), *date_limit),
    )


def build_case_filter(context: SearchContext, query: Query, options: Options) -> Json:
    """Return the filter for the cases that the reader may see and that `query` and `options` allow.

    An expression defines its own set of matches, so the post-filter `options.narrow` applies to that whole
    set.
    """
    clauses = [
        context.scope.build_search_filter(),
        *filters.build_filter_clauses(options.filters, context.config.revoked_norms),
        *query.required,
    ]
    if query.expression:
        clauses.append(build_expression_clause(query.expression, options.filters.section))
        clauses += facets.build_post_filter_clauses(context, options.narrow)
    return _exclude_cases(clauses, query)


def _exclude_cases(clauses: list[Json], query: Query) -> Json:
    return {"bool": {"filter": clauses, "must_not": list(query.excluded)}}
