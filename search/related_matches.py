"""The set of cases that a query matches, for a list that is not in order of score.

An expression defines that set, and so do exact matches. A ranked query has none, since every case is at some
distance from it, so its related cases are selected by score.
"""

from dataclasses import dataclass, replace

import numpy as np

from precedentes_core.fitted import Floats
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_all_of, match_ids
from search.context import SearchContext
from search.facets import build_post_filter_clauses
from search.plan import build_case_filter
from search.query import Query
from search.ranking import Ranking, sum_contributions
from search.request import Options

MAX_RELATED_COUNT = 50
MIN_SCORE_SHARE = 0.5  # of the distance from the median candidate's score up to the best one's


@dataclass(frozen=True, slots=True)
class MatchSet:
    where: Json  # a filter for the matches, with the access filter and the post-filter
    ranking: Ranking | None = None  # of a ranked query; its `order` holds only the related cases


def select_matches(
    context: SearchContext, query: Query, options: Options, ranking: Ranking | None
) -> MatchSet:
    """Return the matches of the expression in `query`, or its exact matches, or else its related cases.

    `ranking` is that of `query`, and None for an expression.
    """
    where = build_case_filter(context, query, options)
    if ranking is None:
        return MatchSet(where)
    where = match_all_of(where, *build_post_filter_clauses(context, options.narrow))
    if query.exact and ranking.candidates.exact.any():
        return MatchSet(match_all_of(where, query.exact))
    scores = sum_contributions(ranking.contributions, ranking.candidates)[ranking.order]
    ranking = replace(ranking, order=ranking.order[: count_related_matches(scores)])
    return MatchSet(match_all_of(where, match_ids(ranking.ids)), ranking)


def count_related_matches(scores: Floats) -> int:
    """Return how many of the leading `scores`, which are in rank order, belong to related cases."""
    if not len(scores):
        return 0
    median = np.median(scores)
    related_count = int((scores >= median + MIN_SCORE_SHARE * (scores.max() - median)).sum())
    return min(related_count, MAX_RELATED_COUNT)
