"""Tests of the zone of agreement, on made-up offers."""

from search.analytics.outcomes.prices import PriceIndex
from search.analytics.outcomes.request import OutcomeOptions
from search.analytics.outcomes.results import Interval
from search.analytics.outcomes.settlement import summarize_settlements
from tests.search.analytics.outcomes.builders import build_case, build_precedents, build_row


def summarize_offers(agreed, rejected, **limits):
    rows = [build_row("Ana", "settlement_accepted", amount_final=amount) for amount in agreed]
    rows += [build_row("Ana", "settlement_rejected", amount_offered=amount) for amount in rejected]
    cases = [build_case(str(number), row) for number, row in enumerate(rows)]
    precedents = build_precedents(cases, settlements=True)
    return summarize_settlements(precedents, PriceIndex(), OutcomeOptions(limits=limits), 3)


def test_rejected_offers_raise_the_floor_of_the_zone_and_are_no_payment():
    settlement = summarize_offers([20, 50, 80, 100], [10, 30, 40, None])
    assert (settlement.agreed.range, settlement.rejected.median) == (Interval(low=20, high=100), 30)
    assert settlement.zone == Interval(low=50, high=100)
    assert (settlement.agreed.nothing_to_pay, settlement.agreed.batna.amount) == (0, 20)
    assert not any(result.penalized is not None for row in settlement.precedents for result in row.results)


def test_the_zone_respects_the_limits_and_ignores_fewer_than_three_rejections():
    assert summarize_offers([20, 50, 80], [60, 70], pays_at_most=75).zone == Interval(low=20, high=75)
    assert summarize_offers([20, 50, 80], [], pays_at_most=10).zone is None


def test_rejections_as_high_as_the_agreements_leave_the_zone_with_a_warning():
    settlement = summarize_offers([20, 50, 80], [80, 90, 900])
    assert settlement.zone == Interval(low=20, high=80)
    assert [warning.code for warning in settlement.warning_details] == ["rejections_as_high_as_agreements"]


def test_too_few_agreements_give_no_zone():
    assert summarize_offers([], []) is None
    assert [w.code for w in summarize_offers([20], [10]).warning_details] == ["too_few_offers"]
    settlement = summarize_offers([20, None], [5, 10, 15])
    assert (settlement.agreed, settlement.zone, settlement.rejected.median) == (None, None, 10)
