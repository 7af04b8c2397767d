"""The sentencing function that every entry point calls."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median, median_low

from precedentes_core.domain.documents import PenaltyKind
from precedentes_core.domain.scope import Scope
from precedentes_core.legal.norms import format_norm_label, list_level_keys
from precedentes_core.messages import Message
from search.analytics.outcomes.matter_records import iter_review_warnings
from search.analytics.outcomes.party_results import PartyResult, value_result
from search.analytics.outcomes.prices import PriceIndex, iter_adjustment_warnings, load_price_index
from search.analytics.sentencing.fines import CaseResult, FineRange, summarize_fines
from search.analytics.sentencing.models import (
    AppealSummary,
    PenaltyCount,
    ProvisionCount,
    RulingReference,
    Sentencing,
    SentencingRequest,
    SentencingRow,
    YearSummary,
)
from search.analytics.sentencing.selection import select_results
from search.analytics.sentencing.stated_factors import collect_stated_factors
from search.context import load_search_context


def summarize_sentencing(scope: Scope, request: SentencingRequest) -> Sentencing:
    """Return the standing penalties for the provision, charge or party in `request`."""
    context, prices = load_search_context(scope), load_price_index(scope.collection)
    selected, records = select_results(context, request)
    pairs = [(case, value_result(result, prices)) for case, result in selected]
    pairs.sort(key=lambda pair: (pair[1].date or datetime.date.min, pair[0].id), reverse=True)
    results = [result for _, result in pairs]
    convictions = [(case, result) for case, result in pairs if result.penalized]
    convicted_matters = list(dict.fromkeys(case.family for case, _ in convictions))
    factor_matters = convicted_matters[: request.factor_matters]
    listed = convictions if request.convictions_only else pairs
    fines = summarize_fines(pairs, prices)
    return Sentencing(
        result_count=len(pairs),
        matter_count=len({case.family for case, _ in pairs}),
        conviction_count=len(convictions),
        release_count=sum(result.penalized is False for result in results),
        penalties=_count_penalties([result for _, result in convictions]),
        fines=fines,
        years=_summarize_years(pairs, fines, prices),
        appeals=_summarize_appeals([result for result in results if result.appealed]),
        provisions=_count_provisions(results),
        factors=collect_stated_factors(context, records.list_judged_cases(factor_matters)),
        convicted_matter_count=len(convicted_matters),
        factor_matter_count=len(factor_matters),
        row_count=len(listed),
        rows=[
            SentencingRow(**dict(result), case=RulingReference.model_validate(case, from_attributes=True))
            for case, result in listed[request.offset : request.offset + request.top]
        ],
        warnings=list(_iter_warnings(request, results)),
    )


def _count_penalties(convictions: Sequence[PartyResult]) -> list[PenaltyCount]:
    counts = Counter(kind for result in convictions for kind in sorted(result.penalty_kinds))
    terms: dict[PenaltyKind | None, list[float]] = defaultdict(list)
    for penalty in (p for result in convictions for p in (result, *result.additional_penalties)):
        if penalty.term_months:
            terms[penalty.penalty_kind].append(penalty.term_months)
    return [
        PenaltyCount(
            penalty_kind=kind,
            result_count=count,
            median_term_months=median_low(terms[kind]) if terms[kind] else None,
        )
        for kind, count in counts.most_common()
    ]


def _summarize_years(
    pairs: Sequence[CaseResult], fines: Sequence[FineRange], prices: PriceIndex
) -> list[YearSummary]:
    pairs_by_year: dict[int | None, list[CaseResult]] = defaultdict(list)
    for case, result in reversed(pairs):
        pairs_by_year[result.date.year if result.date else None].append((case, result))
    return [
        YearSummary(
            year=year,
            result_count=len(members),
            conviction_count=sum(bool(result.penalized) for _, result in members),
            fines=next(
                (r for r in summarize_fines(members, prices) if r.currency == fines[0].currency), None
            ),
        )
        for year, members in pairs_by_year.items()
    ]


def _summarize_appeals(appealed: Sequence[PartyResult]) -> AppealSummary:
    reductions = [
        1 - result.amount / before.amount
        for result in appealed
        if (before := result.before_appeal) and result.outcome == "reduced" and result.is_fine
        if result.amount and before.amount and result.amount < before.amount
    ]
    return AppealSummary(
        result_count=len(appealed),
        outcomes=dict(Counter(result.outcome for result in appealed).most_common()),
        reduced_fine_count=len(reductions),
        median_reduction=median(reductions) if reductions else None,
    )


def _count_provisions(results: Sequence[PartyResult]) -> list[ProvisionCount]:
    counts = Counter(key for r in results for key in dict.fromkeys(list_level_keys(n)[-1] for n in r.norms))
    return [
        ProvisionCount(key=key, label=format_norm_label(key), result_count=count)
        for key, count in counts.most_common()
    ]


def _iter_warnings(request: SentencingRequest, results: Sequence[PartyResult]) -> Iterator[Message]:
    yield from iter_review_warnings(results)
    yield from iter_adjustment_warnings(result.adjustment for result in results)
    if count := sum(result.penalty_kind == "fine" and result.amount is None for result in results):
        yield Message(
            "fines_unknown", "Fines left out because their amount is not known: {count}.", count=count
        )
    if request.party and results:
        yield Message(
            "party_matched_by_name",
            "A party is matched by name, so namesakes may be listed and other spellings missed.",
        )
