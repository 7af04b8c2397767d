"""The outcome estimation function that every entry point calls."""

from collections import Counter
from collections.abc import Iterator, Sequence

from precedentes_core.domain.cases import Case
from precedentes_core.domain.documents import Outcome
from precedentes_core.legal.rule_files import load_rules
from precedentes_core.messages import Message
from search.analytics.case_features import NORM_LEVELS
from search.analytics.outcomes import probabilities, text_kernel
from search.analytics.outcomes.amounts import summarize_amounts
from search.analytics.outcomes.as_of import match_dated_until
from search.analytics.outcomes.matter_records import fetch_matter_records, iter_review_warnings
from search.analytics.outcomes.neighbors import NeighborCase, PrecedentSelection, TargetCase
from search.analytics.outcomes.party_results import PartyResult, list_party_results
from search.analytics.outcomes.payments import build_precedent_rows
from search.analytics.outcomes.precedents import find_precedents, find_settlement_precedents
from search.analytics.outcomes.prices import load_price_index
from search.analytics.outcomes.request import MIN_PRECEDENTS, OutcomeOptions
from search.analytics.outcomes.results import (
    OutcomeLikelihood,
    Outlook,
    Precedent,
    ProbabilityModel,
    WeightedCase,
)
from search.analytics.outcomes.settlement import summarize_settlements
from search.analytics.outcomes.shares import compute_chance, compute_share
from search.analytics.retrieval import MAX_CANDIDATES
from search.context import SearchContext


def estimate_outcome(context: SearchContext, target: TargetCase, options: OutcomeOptions) -> Outlook:
    """Estimate the result of a judgment of `target`, and the terms of a settlement, from its precedents."""
    selection = find_precedents(context, target, options)
    offers = find_settlement_precedents(context, target, options)
    records = fetch_matter_records(
        context.scope,
        context.generation,
        {neighbor.case.family for neighbor in (*selection.precedents, *offers.precedents)},
        *([match_dated_until(options.as_of)] if options.as_of else []),
    )
    prices = load_price_index(context.scope.collection)
    precedents = build_precedent_rows(selection.precedents, records, prices)
    offer_rows = build_precedent_rows(offers.precedents, records, prices, settlements=True)
    estimate = Outlook(
        enough=len(precedents) >= MIN_PRECEDENTS,
        side=options.side,
        method=options.method,
        settlement=summarize_settlements(offer_rows, prices, options, offers.min_effective_cases),
        precedents=precedents,
        hierarchy=selection.hierarchy,
        category=selection.category,
        warnings=list(_iter_warnings(selection)),
    )
    if not estimate.enough:
        return estimate
    estimate.outcomes, estimate.probability_model = _estimate_probabilities(
        target, precedents, selection.training_cases
    )
    estimate.most_likely = estimate.outcomes[0].outcome
    penalty = compute_chance(precedents, lambda result: result.penalized, _is_verdict)
    if penalty and penalty.precedent_count >= MIN_PRECEDENTS:
        estimate.penalty = penalty
        estimate.ban = compute_chance(
            precedents, lambda r: r.penalty_kinds & {"ban", "suspension"}, _is_verdict
        )
    observed_outcomes = {row.outcome for row in estimate.outcomes if row.cases}
    if ordered := [
        outcome for outcome in load_rules("outcomes")["best_first"] if outcome in observed_outcomes
    ]:
        extremes = ordered[0], ordered[-1]
        estimate.best, estimate.worst = extremes if options.side == "payer" else reversed(extremes)
    estimate.amounts, amount_warnings = summarize_amounts(
        precedents, prices, options, selection.min_effective_cases
    )
    estimate.warnings += [
        *amount_warnings,
        *iter_review_warnings(r for row in precedents for r in row.results),
    ]
    return estimate


def _is_verdict(result: PartyResult) -> bool:
    return result.penalized is not None


def _estimate_probabilities(
    target: TargetCase, precedents: Sequence[Precedent], training_cases: Sequence[NeighborCase]
) -> tuple[list[OutcomeLikelihood], ProbabilityModel | None]:
    """Return each outcome's share and probability, most likely first, and the model if one was fitted."""

    def compute_outcome_share(outcome: Outcome) -> float:
        return compute_share(precedents, lambda result: result.outcome == outcome, lambda result: True)

    result_counts = Counter(result.outcome for row in precedents for result in row.results)
    case_counts = Counter(outcome for row in precedents for outcome in {r.outcome for r in row.results})
    shares = {outcome: compute_outcome_share(outcome) for outcome in result_counts}
    probability_by_outcome, model = _fit_model(target, training_cases) or (shares, None)
    outcome_rows = [
        OutcomeLikelihood(
            outcome=outcome,
            cases=case_counts[outcome],
            result_count=result_counts[outcome],
            share=shares.get(outcome, 0),
            probability=probability_by_outcome.get(outcome, 0),
        )
        for outcome in shares | probability_by_outcome
    ]
    return sorted(outcome_rows, key=lambda row: (-row.probability, row.outcome)), model


def _fit_model(
    target: TargetCase, training_cases: Sequence[NeighborCase]
) -> tuple[dict[Outcome, float], ProbabilityModel] | None:
    """Return the regression's probabilities and its model, or None if the cases are too few."""
    if len(training_cases) < probabilities.MIN_CASES_TO_FIT:
        return None
    kernel = text_kernel.compute_kernel([target.query.terms, *(n.terms for n in training_cases)])
    outcome_shares = [_compute_outcome_shares(neighbor.case) for neighbor in training_cases]
    fit = probabilities.fit_probabilities(kernel, outcome_shares)
    weighted = [
        WeightedCase(id=n.case.id, title=n.case.title, outcome=outcome, weight=weight * share)
        for n, weight, shares in zip(training_cases, fit.weights.tolist(), outcome_shares, strict=True)
        for outcome, share in shares.items()
    ]
    weighted.sort(key=lambda case: -case.weight)
    model = ProbabilityModel(floor=probabilities.SCORE_FLOOR, exponent=fit.exponent, cases=weighted)
    return fit.probabilities, model


def _compute_outcome_shares(case: Case) -> dict[Outcome, float]:
    counts = Counter(result.outcome for result in list_party_results(case) if not result.is_settlement)
    return {outcome: count / counts.total() for outcome, count in counts.items()}


_LEVEL_NAMES = {
    "norm": Message("level_norm", "norm"),
    "article": Message("level_article", "article"),
    "paragraph": Message("level_paragraph", "paragraph"),
    "item": Message("level_item", "item"),
}


def _iter_warnings(selection: PrecedentSelection) -> Iterator[Message]:
    if len(selection.precedents) < MIN_PRECEDENTS:
        yield (
            Message(
                "too_few_precedents",
                "Too few similar cases were decided: {count}, and {min_count} are needed. No estimate is "
                "given.",
                count=len(selection.precedents),
                min_count=MIN_PRECEDENTS,
            )
        )
    if hierarchy := selection.hierarchy:
        first, last = hierarchy.steps[0].level, hierarchy.level
        if NORM_LEVELS.index(last) < NORM_LEVELS.index(first):
            yield Message(
                "norm_level_broadened",
                "Too few cases matched at first, so norms were compared higher up, by {level}.",
                level=_LEVEL_NAMES[last],
            )
        elif last != first:
            yield Message(
                "norm_level_narrowed",
                "Many cases matched at first, so norms were compared lower down, by {level}.",
                level=_LEVEL_NAMES[last],
            )
    if selection.truncated:
        yield Message(
            "candidates_truncated",
            "Only the {count} cases that share most norms and objectives were compared.",
            count=MAX_CANDIDATES,
        )
    if selection.category and selection.category.reach == "any_rule":
        yield Message(
            "category_broadened",
            "Too few cases are in this case's category, so those that meet any of its rules were used.",
        )
    if selection.category and selection.category.reach == "everywhere":
        yield Message("category_ignored", "Too few cases meet this case's rules, so all cases were searched.")
