"""Properties of the amount estimates, on generated precedents."""

import datetime

from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from search.analytics.outcomes.amounts import summarize_amounts
from search.analytics.outcomes.prices import PriceIndex
from search.analytics.outcomes.request import OutcomeOptions
from search.analytics.outcomes.shares import compute_chance
from tests.search.analytics.outcomes.builders import build_case, build_precedents, build_row
from tests.support.outcome_formulas import assert_amounts_recomputable

ACQUITTAL = {"outcome": "acquitted"}
WARNING = {"outcome": "imposed", "penalty_kind": "warning"}
FINE = {"outcome": "imposed", "penalty_kind": "fine", "currency": "BRL"}
BAN = {"outcome": "imposed", "penalty_kind": "other"}

similarities = st.floats(0.2, 1)
fines = st.builds(
    lambda amount, year: FINE | {"amount": 1000.0 * amount, "date": year and datetime.date(year, 6, 1)},
    st.integers(1, 60),
    st.none() | st.integers(2010, 2025),
)
precedent_lists = st.builds(
    list.__add__,
    st.lists(st.tuples(fines, similarities), min_size=3, max_size=12),
    st.lists(st.tuples(st.sampled_from([ACQUITTAL, WARNING, FINE, BAN]), similarities), max_size=8),
)


def estimate_amounts(precedents, prices=None):
    cases = [build_case(str(number), **fields) for number, (fields, _) in enumerate(precedents)]
    rows = build_precedents(cases, [similarity for _, similarity in precedents], prices)
    (summary,), _ = summarize_amounts(rows, prices or PriceIndex(), OutcomeOptions(), 3)
    assert_amounts_recomputable(summary.model_dump(), [row.model_dump() for row in rows], "payer")
    return summary


@settings(derandomize=True, max_examples=80, deadline=None)
@given(precedent_lists, st.lists(st.floats(1, 1.5), min_size=10, max_size=10))
def test_a_rising_price_index_never_lowers_an_estimate(precedents, yearly_growth):
    series = [(datetime.date(2015, 1, 1), 100.0)]
    for year, growth in enumerate(yearly_growth, 2016):
        series.append((datetime.date(year, 1, 1), series[-1][1] * growth))
    nominal = estimate_amounts(precedents)
    adjusted = estimate_amounts(precedents, prices=PriceIndex(series={"BRL": series}))
    for key in ("batna", "mlatna", "watna"):
        assert getattr(adjusted, key).amount >= getattr(nominal, key).amount
    for key in ("range", "range_if_paid"):
        assert getattr(adjusted, key).low >= getattr(nominal, key).low
        assert getattr(adjusted, key).high >= getattr(nominal, key).high


def test_most_likely_amount_is_zero_only_if_a_release_is_likelier_than_not():
    outcomes = ("imposed", "upheld", "reduced")
    fines = [(FINE | {"amount": 200_000, "outcome": outcome}, 0.8) for outcome in outcomes]
    # Acquittal is the most frequent single outcome here, and warnings cost nothing.
    assert estimate_amounts([*fines, *[(ACQUITTAL, 0.8)] * 2]).mlatna.amount == 200_000
    assert estimate_amounts([*fines, *[(WARNING, 0.8)] * 4]).mlatna.amount == 200_000
    acquitted = estimate_amounts([*fines, *[(ACQUITTAL, 0.8)] * 4])
    assert (acquitted.mlatna.amount, acquitted.median_if_paid.amount) == (0, 200_000)


def test_each_party_counts_and_a_ruling_divides_its_weight_among_its_parties():
    many_acquitted = [build_row(f"Parte {number}", "acquitted") for number in range(8)]
    cases = [
        build_case("many", build_row("Ana", amount=1000), build_row("Bento", amount=9000), *many_acquitted),
        build_case("one", build_row("Caio", amount=2000), build_row("Davi", "settlement_accepted", 77)),
        build_case("other", build_row("Eva", amount=3000)),
    ]
    rows = build_precedents(cases)
    (summary,), _ = summarize_amounts(rows, PriceIndex(), OutcomeOptions(), 3)
    assert_amounts_recomputable(summary.model_dump(), [row.model_dump() for row in rows], "payer")
    weights = {point.amount: point.weight for point in summary.points if point.amount}
    assert weights == approx({1000: 1 / 6, 9000: 1 / 6, 2000: 1 / 3, 3000: 1 / 3})
    chance = compute_chance(rows, lambda result: result.penalized, lambda result: True)
    assert (chance.probability, chance.matching_count, chance.result_count) == (
        approx((0.2 + 1 + 1) / 3),
        4,
        12,
    )
