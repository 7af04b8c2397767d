"""The records of precedent retrieval."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from precedentes_core.domain.cases import Case
from search.analytics.association_rules.categories import Category
from search.analytics.case_features import CaseFeatures
from search.analytics.outcomes.as_of import rewind_cases
from search.analytics.outcomes.intervals import MIN_EFFECTIVE_CASES
from search.analytics.outcomes.request import OutcomeOptions
from search.analytics.outcomes.results import Hierarchy
from search.context import SearchContext
from search.query import Query

MAX_FETCHED_CASES = 200


@dataclass(frozen=True, slots=True)
class TargetCase:
    """The case whose outcome is estimated, as a query and as features."""

    query: Query
    features: CaseFeatures


@dataclass(frozen=True, slots=True)
class NeighborCase:
    """A retrieved case, with its similarity to the target case."""

    case: Case
    similarity: float  # discriminates between the cases of this collection
    calibrated_similarity: float  # comparable across collections
    terms: list[str] = field(default_factory=list)
    term_coverage: float = 0  # the fraction of the target case's terms that it contains
    recency: float = 1  # a factor of its weight


@dataclass(frozen=True, slots=True)
class PrecedentSelection:
    """The selected precedents, with details of how they were retrieved."""

    precedents: list[NeighborCase]
    # the cases on which probabilities are fitted
    training_cases: list[NeighborCase] = field(default_factory=list)
    hierarchy: Hierarchy | None = None
    truncated: bool = False
    category: Category | None = None
    min_effective_cases: int = MIN_EFFECTIVE_CASES  # in the weights of amounts


Deduplicator = Callable[[Sequence[NeighborCase]], list[NeighborCase]]


def rewind_neighbors(
    context: SearchContext, neighbors: list[NeighborCase], options: OutcomeOptions
) -> list[NeighborCase]:
    """Return `neighbors` as they stood on `options.as_of`."""
    if options.as_of is None:
        return neighbors
    past_cases = rewind_cases(context, [neighbor.case for neighbor in neighbors], options.as_of)
    return [replace(neighbor, case=case) for neighbor, case in zip(neighbors, past_cases, strict=True)]
