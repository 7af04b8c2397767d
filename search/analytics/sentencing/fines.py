"""The range of the standing fines of a set of cases. Every fine has the same weight."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from pydantic import BaseModel, Field

from precedentes_core.domain.cases import Case
from precedentes_core.domain.scope import Scope
from precedentes_core.stores.generations import Generation
from search.analytics.outcomes import intervals
from search.analytics.outcomes.matter_records import fetch_matter_records
from search.analytics.outcomes.party_results import PartyResult, value_result
from search.analytics.outcomes.prices import PriceIndex, load_price_index

CaseResult = tuple[Case, PartyResult]


class FineRange(BaseModel):
    currency: str
    fine_count: int = Field(description="One for each party and charge.")
    matter_count: int
    review_count: int = Field(description="The fines that have `needs_review`.")
    unadjusted_count: int = Field(description="The fines whose date the index table lacks.")
    valued_at: datetime.date | None = Field(description="Null if the amounts are nominal.")
    minimum: float
    low: float = Field(description="The 10th percentile.")
    median: float
    high: float = Field(description="The 90th percentile.")
    maximum: float


def fetch_fine_ranges(scope: Scope, generation: Generation, cases: Sequence[Case]) -> list[FineRange]:
    """Return the range of the standing fines of `cases` in each currency, with the most frequent first.

    A fine that several of `cases` hold, such as a ruling and its appeal, counts once.
    """
    records = fetch_matter_records(scope, generation, {case.family for case in cases})
    prices = load_price_index(scope.collection)
    # The earliest ruling comes first, because an upheld fine takes its date.
    ordered = sorted(cases, key=lambda case: case.date or datetime.date.max)
    results = [
        (case, value_result(result, prices)) for case, result in records.iter_distinct_results(ordered)
    ]
    return summarize_fines(results, prices)


def summarize_fines(results: Iterable[CaseResult], prices: PriceIndex) -> list[FineRange]:
    """Return the range of the fines among `results` in each currency. They were valued with `prices`."""
    fines_by_currency: dict[str, list[CaseResult]] = defaultdict(list)
    for case, result in results:
        if result.is_fine:
            fines_by_currency[result.currency_code].append((case, result))
    ranges = [_build_range(currency, fines, prices) for currency, fines in fines_by_currency.items()]
    return sorted(ranges, key=lambda fine_range: (-fine_range.fine_count, fine_range.currency))


def _build_range(currency: str, fines: Sequence[CaseResult], prices: PriceIndex) -> FineRange:
    amounts = np.array([result.amount_used for _, result in fines])
    low, high, median = (
        intervals.compute_quantile(amounts, np.ones(len(amounts)), level)
        for level in (*intervals.RANGE_QUANTILES, 0.5)
    )
    return FineRange(
        currency=currency,
        fine_count=len(fines),
        matter_count=len({case.family for case, _ in fines}),
        review_count=sum(result.needs_review for _, result in fines),
        unadjusted_count=sum(not result.adjustment.complete for _, result in fines if result.adjustment),
        valued_at=prices.get_last_date(currency),
        minimum=amounts.min(),
        low=low,
        median=median,
        high=high,
        maximum=amounts.max(),
    )
