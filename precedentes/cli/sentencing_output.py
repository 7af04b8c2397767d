"""Terminal output for sentencing statistics and for party × charge results."""

import datetime

from rich.table import Column, Table

from precedentes.cli.output import err, out
from precedentes.cli.search_output import sanitize_text
from search.analytics.outcomes.party_results import PartyResult, Penalty
from search.analytics.sentencing.models import RulingReference, Sentencing


def print_sentencing(summary: Sentencing) -> None:
    for warning in summary.warnings:
        err.print(sanitize_text(warning, "yellow"))
    if not summary.result_count:
        out.print("No judged result was found.")
        return
    out.print(
        f"Results by party and charge: {summary.result_count:,}. Matters: {summary.matter_count:,}. "
        f"Convictions: {summary.conviction_count:,}. Releases: {summary.release_count:,}.",
        style="bold",
    )
    for penalty in summary.penalties:
        term = f", median {penalty.median_term_months:g} months" if penalty.median_term_months else ""
        out.print(f"  {penalty.penalty_kind}: {penalty.result_count:,}{term}")
    for fines in summary.fines:
        out.print(
            f"\nFines in {fines.currency}, {format_valuation(fines.valued_at)}: {fines.fine_count:,}",
            style="bold",
        )
        out.print(
            f"  median {fines.median:,.2f}; 10th to 90th percentile {fines.low:,.2f} to {fines.high:,.2f}"
        )
    _print_years(summary)
    _print_appeals(summary)
    _print_factors(summary)
    out.print(f"\nListed: {len(summary.rows):,} of {summary.row_count:,}", style="bold")
    for row in summary.rows:
        out.print(sanitize_text(f"  {row.date or 'undated'} · {format_party_result(row)}"))
        out.print(sanitize_text(f"     {row.charge or row.case.title}"))
        out.print(sanitize_text(f"     {_format_reference(row.case)}", "dim"))


def format_valuation(valued_at: datetime.date | str | None) -> str:
    return f"at their value on {valued_at}" if valued_at else "nominal, not adjusted for inflation"


def format_party_result(result: PartyResult) -> str:
    """Return the party, the outcome, the penalties and the adjusted amount of `result` on one line."""
    penalties = " + ".join(filter(None, map(_format_penalty, (result, *result.additional_penalties))))
    before = _format_penalty(result.before_appeal) if result.before_appeal else ""
    is_offer = result.outcome == "settlement_rejected" and result.amount_offered
    adjustment = result.adjustment
    fields = (
        result.party,
        f"{result.outcome} {penalties}".strip(),
        is_offer and f"offered {result.currency_code} {result.amount_offered:,.2f}",
        before not in ("", _format_penalty(result)) and f"before appeal: {before}",
        adjustment and f"{result.amount_used:,.2f} adjusted (× {adjustment.factor:.6f}, {adjustment.since})",
        result.needs_review and "needs checking",
    )
    return " · ".join(map(str, filter(None, fields)))


def _format_penalty(penalty: Penalty) -> str:
    fields = (
        penalty.penalty_kind != "none" and penalty.penalty_kind,
        penalty.amount and f"{penalty.currency or 'BRL'} {penalty.amount:,.2f}",
        penalty.term_months and f"for {penalty.term_months:g} months",
    )
    return " ".join(map(str, filter(None, fields)))


def _format_reference(case: RulingReference) -> str:
    return " · ".join(filter(None, (case.court, case.process_number, case.document_id, f"id {case.id}")))


def _print_years(summary: Sentencing) -> None:
    headings = ("Year", "Results", "Convictions", "Fines", "10th", "Median", "90th")
    table = Table(*(Column(name, justify="right") for name in headings), box=None)
    for year in summary.years:
        fines = year.fines
        amounts = (
            [f"{value:,.0f}" for value in (fines.fine_count, fines.low, fines.median, fines.high)]
            if fines
            else []
        )
        table.add_row(
            str(year.year or "undated"), f"{year.result_count:,}", f"{year.conviction_count:,}", *amounts
        )
    out.print("", table, sep="\n")


def _print_appeals(summary: Sentencing) -> None:
    appeals = summary.appeals
    out.print(f"\nResults reviewed by an indexed appeal: {appeals.result_count:,}", style="bold")
    for outcome, count in appeals.outcomes.items():
        out.print(f"  {outcome}: {count:,}")
    if appeals.median_reduction is not None:
        out.print(f"  Median cut of {appeals.reduced_fine_count:,} fines: {appeals.median_reduction:.0%}")


def _print_factors(summary: Sentencing) -> None:
    out.print(
        f"\nFactors in the latest {summary.factor_matter_count:,} of {summary.convicted_matter_count:,} "
        "matters with a conviction (--json has every quotation)",
        style="bold",
    )
    for factor in summary.factors:
        quotation = factor.quotations[0]
        out.print(f"  {factor.direction} · {factor.factor}: {len(factor.quotations):,}")
        out.print(sanitize_text(f"     “{quotation.text}”"))
        out.print(sanitize_text(f"     {quotation.section} · {_format_reference(quotation.case)}", "dim"))
