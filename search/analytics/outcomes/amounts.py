"""The alternatives to a negotiated agreement (Fisher and Ury, 1981).

They are computed from the listed precedents alone.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

import numpy as np

from precedentes_core.fitted import Floats
from precedentes_core.legal.rule_files import load_rules
from precedentes_core.messages import Message
from search.analytics.outcomes import intervals
from search.analytics.outcomes.party_results import PartyResult
from search.analytics.outcomes.prices import PriceIndex, iter_adjustment_warnings, normalize_currency
from search.analytics.outcomes.request import MIN_PRECEDENTS, Limits, OutcomeOptions
from search.analytics.outcomes.results import Alternative, Amounts, Cluster, Interval, Point, Precedent
from search.analytics.outcomes.shares import compute_share

AmountKind = Literal["penalty", "restitution", "settlement"]
AmountUnit = tuple[str, AmountKind]  # a currency and a kind; amounts of different units are never pooled
PrecedentResult = tuple[Precedent, PartyResult]


def summarize_amounts(
    precedents: Sequence[Precedent], prices: PriceIndex, options: OutcomeOptions, min_effective_cases: int
) -> tuple[list[Amounts], list[Message]]:
    """Return one summary for each unit, most frequent first, and a warning for each kind of omission.

    `precedents` are all judgments or all settlements.
    """
    payments_by_unit: dict[AmountUnit, list[PrecedentResult]] = defaultdict(list)
    for row in precedents:
        for result in row.results:
            if result.payment == "stated":
                payments_by_unit[result.currency_code, _get_amount_kind(result)].append((row, result))
    if not payments_by_unit:
        return [], []
    counts = Counter({unit: len({row.id for row, _ in paid}) for unit, paid in payments_by_unit.items()})
    summaries = [
        _summarize_unit(
            unit, *build_points(payments_by_unit[unit], min_effective_cases), precedents, prices, options
        )
        for unit, count in counts.most_common()
        if count >= MIN_PRECEDENTS
    ]
    results = [result for row in precedents for result in row.results]
    return summaries, list(_iter_warnings(counts, results, options.limits))


def build_points(payments: Sequence[PrecedentResult], min_effective_cases: int) -> tuple[list[Point], int]:
    """Return a point for each of `payments`, and the exponent. A precedent's points divide its weight."""
    relevances = {row.id: row.relevance for row, _ in payments}
    weights, exponent = intervals.compute_weights(np.array(list(relevances.values())), min_effective_cases)
    weight_by_id = dict(zip(relevances, weights.tolist(), strict=True))
    counts = Counter(row.id for row, _ in payments)
    return [
        _build_point(row, result, weight_by_id[row.id] / counts[row.id]) for row, result in payments
    ], exponent


def get_applicable_limits(limits: Limits, currency: str) -> Limits:
    return limits if normalize_currency(limits.currency) == currency else Limits()


def compute_agreement_zone(smallest: float, largest: float, limits: Limits) -> Interval | None:
    """Return the zone of possible agreement (ZOPA), or None if it is empty.

    No party accepts a result worse than its limit, or than the worst amount among the precedents.
    """
    low = max(smallest, limits.accepts_at_least or 0)
    high = largest if limits.pays_at_most is None else min(largest, limits.pays_at_most)
    return Interval(low=low, high=high) if low <= high else None


def _get_amount_kind(result: PartyResult) -> AmountKind:
    if result.is_settlement:
        return "settlement"
    return "restitution" if result.penalty_kind == "restitution" else "penalty"


def _build_point(row: Precedent, result: PartyResult, weight: float) -> Point:
    return Point(
        id=row.id,
        party=result.party,
        similarity=row.similarity,
        amount=result.amount_used or 0,
        weight=weight,
    )


def _summarize_unit(
    unit: AmountUnit,
    points: list[Point],
    exponent: int,
    precedents: Sequence[Precedent],
    prices: PriceIndex,
    options: OutcomeOptions,
) -> Amounts:
    currency, kind = unit
    amounts, weights = np.array([(point.amount, point.weight) for point in points]).T
    zero_points = [
        _build_point(row, result, 0)
        for row in precedents
        for result in row.results
        if result.payment == "zero"
    ]
    # Unknown amounts and other currencies count in the denominator, or zero would look likelier than it is.
    zero_share = compute_share(
        precedents, lambda result: result.payment == "zero", lambda result: result.payment != "not_applicable"
    )
    clusters = _build_clusters(amounts, (1 - zero_share) * weights)
    clusters += (
        [Cluster(low=0, high=0, typical=0, share=zero_share, cases=len(zero_points))] if zero_points else []
    )
    smallest, largest = 0 if zero_points else amounts.min(), amounts.max()
    is_payer = options.side == "payer"

    def build_alternative(amount: float) -> Alternative:
        case_id = next(point.id for point in (*points, *zero_points) if point.amount == amount)
        return Alternative(amount=amount, utility=0 - amount if is_payer else amount, id=case_id)

    def compute_range(share: float) -> Interval:
        low, high = (
            intervals.compute_quantile(amounts, weights, q, share) for q in intervals.RANGE_QUANTILES
        )
        return Interval(low=low, high=high)

    median = build_alternative(intervals.compute_quantile(amounts, weights, 0.5))
    is_release_likely = compute_share(precedents, _is_release, lambda result: True) > 0.5
    limits = get_applicable_limits(options.limits, currency)
    return Amounts(
        currency=currency,
        restitution=kind == "restitution",
        settlement=kind == "settlement",
        valued_at=prices.get_last_date(currency),
        nothing_to_pay=zero_share,
        weight_exponent=exponent,
        range=compute_range(zero_share),
        range_if_paid=compute_range(0),
        batna=build_alternative(smallest if is_payer else largest),
        watna=build_alternative(largest if is_payer else smallest),
        mlatna=build_alternative(0) if is_release_likely else median,
        median_if_paid=median,
        expected=round((1 - zero_share) * float(amounts @ weights), 2),
        limits=limits,
        zopa=compute_agreement_zone(smallest, largest, limits),
        clusters=sorted(clusters, key=lambda cluster: -cluster.share),
        points=points + zero_points,
    )


def _is_release(result: PartyResult) -> bool:
    """Return whether the outcome of `result` itself means that nothing is paid. A warning is a penalty."""
    rules = load_rules("outcomes")["nothing_to_pay"]
    return result.payment == "zero" and result.outcome in (*rules["outcomes"], *rules["unless_priced"])


def _build_clusters(amounts: Floats, weights: Floats) -> list[Cluster]:
    cluster_labels = intervals.compute_cluster_labels(amounts)
    return [
        Cluster(
            low=amounts[mask].min(),
            high=amounts[mask].max(),
            typical=intervals.compute_quantile(amounts[mask], weights[mask], 0.5),
            share=weights[mask].sum(),
            cases=mask.sum(),
        )
        for mask in (cluster_labels == cluster_label for cluster_label in np.unique(cluster_labels))
    ]


def _iter_warnings(
    precedent_counts: Mapping[AmountUnit, int], results: Sequence[PartyResult], limits: Limits
) -> Iterator[Message]:
    for (currency, kind), count in precedent_counts.items():
        if count >= MIN_PRECEDENTS:
            continue
        if kind == "settlement":
            yield Message(
                "too_few_settlements",
                "Too few agreed amounts in {currency} for a range: {count}, and {min_count} are needed.",
                currency=currency,
                count=count,
                min_count=MIN_PRECEDENTS,
            )
        elif kind == "restitution":
            yield Message(
                "too_few_restitutions",
                "Too few restitutions in {currency} for a range: {count}, and {min_count} are needed.",
                currency=currency,
                count=count,
                min_count=MIN_PRECEDENTS,
            )
        else:
            yield Message(
                "too_few_amounts",
                "Too few amounts in {currency} for a range: {count}, and {min_count} are needed.",
                currency=currency,
                count=count,
                min_count=MIN_PRECEDENTS,
            )
    if unknown_count := sum(result.payment == "unknown" for result in results):
        yield Message(
            "amounts_unknown",
            "Results left out of the amounts because theirs is not known: {count}.",
            count=unknown_count,
        )
    yield from iter_adjustment_warnings(result.adjustment for result in results)
    has_limits = limits.pays_at_most is not None or limits.accepts_at_least is not None
    code = normalize_currency(limits.currency)
    if has_limits and any(
        currency != code and count >= MIN_PRECEDENTS for (currency, _), count in precedent_counts.items()
    ):
        yield Message(
            "limits_currency_mismatch",
            "The limits are in {currency}, so they do not apply to amounts in other currencies.",
            currency=code,
        )
