"""The precedent rows of an outcome estimate, each with its parties' results and their amounts."""

from collections.abc import Sequence

from search.analytics.outcomes.matter_records import MatterRecords
from search.analytics.outcomes.neighbors import NeighborCase
from search.analytics.outcomes.party_results import build_case_row, build_party_result, value_result
from search.analytics.outcomes.prices import PriceIndex
from search.analytics.outcomes.results import Precedent


def build_precedent_rows(
    neighbors: Sequence[NeighborCase],
    records: MatterRecords,
    prices: PriceIndex,
    *,
    settlements: bool = False,
) -> list[Precedent]:
    """Return a row for each of `neighbors`, with its offers to settle or else with its judged results."""
    results_by_case = [
        [result for result in records.list_results(neighbor.case) if result.is_settlement == settlements]
        for neighbor in neighbors
    ]
    priced_outcomes = {result.outcome for results in results_by_case for result in results if result.amount}
    rows = []
    for neighbor, results in zip(neighbors, results_by_case, strict=True):
        case_result = build_party_result([build_case_row(neighbor.case)], results[0].date)
        case_result = value_result(case_result, prices, priced_outcomes)
        rows.append(
            Precedent(
                **dict(neighbor.case),
                similarity=neighbor.similarity,
                recency=neighbor.recency,
                payment=case_result.payment,
                adjustment=case_result.adjustment,
                amount_used=case_result.amount_used,
                results=[value_result(result, prices, priced_outcomes) for result in results],
            )
        )
    return rows
