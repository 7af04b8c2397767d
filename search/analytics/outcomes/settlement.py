"""The zone of agreement, from the offers to settle that were accepted and rejected in similar cases."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from precedentes_core.messages import Message
from search.analytics.outcomes import intervals
from search.analytics.outcomes.amounts import (
    build_points,
    compute_agreement_zone,
    get_applicable_limits,
    summarize_amounts,
)
from search.analytics.outcomes.prices import PriceIndex
from search.analytics.outcomes.request import MIN_PRECEDENTS, OutcomeOptions
from search.analytics.outcomes.results import Amounts, Interval, Precedent, RejectedOffers, Settlement


def summarize_settlements(
    precedents: Sequence[Precedent], prices: PriceIndex, options: OutcomeOptions, min_effective_cases: int
) -> Settlement | None:
    """Return what was agreed and rejected in `precedents`, or None if there are none."""
    if not precedents:
        return None
    settlement = Settlement(precedents=list(precedents), warnings=[])
    if len(precedents) < MIN_PRECEDENTS:
        message = Message(
            "too_few_offers",
            "Too few similar offers to settle were decided: {count}, and {min_count} are needed.",
            count=len(precedents),
            min_count=MIN_PRECEDENTS,
        )
        return settlement.model_copy(update={"warnings": [message]})
    summaries, settlement.warnings = summarize_amounts(precedents, prices, options, min_effective_cases)
    settlement.agreed = agreed = next(iter(summaries), None)
    settlement.rejected = rejected = _summarize_rejections(precedents, agreed, prices, min_effective_cases)
    if agreed is None:
        return settlement
    lowest = find_lowest_acceptable(agreed, rejected)
    if lowest is None:
        lowest = agreed.range.low
        settlement.warnings.append(
            Message(
                "rejections_as_high_as_agreements",
                "Rejected offers were as high as the agreed amounts, so the amount alone does not decide.",
            )
        )
    limits = get_applicable_limits(options.limits, agreed.currency)
    settlement.zone = compute_agreement_zone(lowest, agreed.range.high, limits)
    return settlement


def find_lowest_acceptable(agreed: Amounts, rejected: RejectedOffers | None) -> float | None:
    """Return the lowest amount of the `agreed` range above the median `rejected` offer, if there is one."""
    threshold = rejected.median if rejected else 0
    usual_amounts = (p.amount for p in agreed.points if agreed.range.low <= p.amount <= agreed.range.high)
    return min((amount for amount in usual_amounts if amount > threshold), default=None)


def _summarize_rejections(
    precedents: Sequence[Precedent], agreed: Amounts | None, prices: PriceIndex, min_effective_cases: int
) -> RejectedOffers | None:
    """Return the rejected offers in the currency of `agreed`, or else in their most frequent one."""
    offers = [
        (row, result)
        for row in precedents
        for result in row.results
        if result.outcome == "settlement_rejected" and result.amount_used
    ]
    currency_counts = Counter(result.currency_code for _, result in offers)
    currency = (
        agreed.currency if agreed else max(currency_counts, key=currency_counts.__getitem__, default="")
    )
    offers = [(row, result) for row, result in offers if result.currency_code == currency]
    if len({row.id for row, _ in offers}) < MIN_PRECEDENTS:
        return None
    points, exponent = build_points(offers, min_effective_cases)
    amounts, weights = np.array([(point.amount, point.weight) for point in points]).T
    low, high = (intervals.compute_quantile(amounts, weights, level) for level in intervals.RANGE_QUANTILES)
    return RejectedOffers(
        currency=currency,
        valued_at=prices.get_last_date(currency),
        weight_exponent=exponent,
        median=intervals.compute_quantile(amounts, weights, 0.5),
        range=Interval(low=low, high=high),
        points=points,
    )
