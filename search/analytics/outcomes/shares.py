"""Weighted shares of party × charge results.

A precedent's weight is divided among its results, so a ruling with fifty accused counts as one precedent.
"""

from collections.abc import Callable, Sequence

import numpy as np

from search.analytics.outcomes import intervals
from search.analytics.outcomes.party_results import PartyResult
from search.analytics.outcomes.results import Chance, Interval, Precedent

ResultTest = Callable[[PartyResult], object]


def compute_share(precedents: Sequence[Precedent], matches: ResultTest, applies: ResultTest) -> float:
    """Return the weighted share of the results that pass `matches`, among those that pass `applies`."""
    chance = compute_chance(precedents, matches, applies)
    return chance.probability if chance else 0


def compute_chance(
    precedents: Sequence[Precedent], matches: ResultTest, applies: ResultTest
) -> Chance | None:
    """Return `compute_share` with its confidence interval, or None if no result passes `applies`."""
    groups = [(row, results) for row in precedents if (results := list(filter(applies, row.results)))]
    if not groups:
        return None
    match_counts = np.array([sum(bool(matches(result)) for result in results) for _, results in groups])
    result_counts = np.array([len(results) for _, results in groups])
    weights = np.array([row.relevance for row, _ in groups])
    probability = float(np.average(match_counts / result_counts, weights=weights))
    low, high = intervals.compute_wilson_interval(probability, intervals.compute_effective_size(weights))
    return Chance(
        probability=probability,
        interval=Interval(low=low, high=high),
        matching_count=match_counts.sum(),
        result_count=result_counts.sum(),
        precedent_count=len(groups),
    )
