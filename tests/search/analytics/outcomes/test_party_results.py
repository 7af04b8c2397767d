"""Tests of party × charge results and of the range of fines, on made-up cases."""

import datetime

from search.analytics.outcomes.matter_records import MatterRecords
from search.analytics.outcomes.party_results import list_party_results, value_result
from search.analytics.outcomes.prices import PriceIndex
from search.analytics.sentencing.fines import summarize_fines
from tests.search.analytics.outcomes.builders import build_case, build_row

PRICES = PriceIndex(
    series={"BRL": [(datetime.date(y, 1, 1), v) for y, v in ((2010, 1), (2015, 2), (2020, 4))]}
)


def test_penalties_for_one_party_and_charge_are_one_result():
    case = build_case(
        "a",
        build_row("Ana Reis", penalty_kind="ban", term_months=24),
        build_row("ANA REIS", amount=5000),
        build_row("Ana Reis", amount=7000, infraction="outra conduta"),
        build_row("Bento Luz", "acquitted", penalty_kind="none"),
        build_row("Caio Paz", "moot", penalty_kind="none"),
    )
    assert [(r.amount, r.penalty_kinds, r.penalized) for r in list_party_results(case)] == [
        (5000, {"fine", "ban"}, True),
        (7000, {"fine"}, True),
        (None, set(), False),
        (None, set(), None),
    ]


def test_a_stated_outcome_overrides_the_parsed_rows():
    rows = build_row("Ana", amount=5000), build_row("Bento", "acquitted")
    case = build_case("a", *rows, outcome="acquitted", outcome_stated=True)
    assert [result.party for result in list_party_results(case)] == ["Bento"]


def test_fine_range_counts_each_standing_fine_once_at_the_date_that_set_it():
    upheld = build_row("Ana", "upheld", 100, instance=2, decided_in="appeal")
    reduced = build_row("Bento", "reduced", 50, instance=2, decided_in="appeal", amount_first_instance=900)
    cases = [
        build_case("ruling", upheld, reduced, build_row("Caio", "acquitted"), year=2010, family="m"),
        build_case("appeal", upheld, reduced, year=2015, family="m"),
        build_case("agreement", build_row("Davi", "settlement_accepted", amount_final=9999)),
        build_case("old", build_row("Eva", amount=7, currency="UFIR")),
    ]
    results = [(c, value_result(r, PRICES)) for c, r in MatterRecords(cases).iter_distinct_results(cases)]
    assert [(r.currency, r.fine_count, r.minimum, r.maximum) for r in summarize_fines(results, PRICES)] == [
        ("BRL", 2, 50 * 2, 100 * 4),
        ("UFIR", 1, 7, 7),
    ]


def test_an_unmatched_appeal_flags_only_the_results_that_it_may_have_changed():
    upheld = build_row("Bento", "upheld", 100, instance=2)
    rows = build_row("Ana", amount=100), upheld, build_row("Caio", "acquitted")
    ruling = build_case("ruling", *rows, year=2010, family="m")

    def list_flags(*appeal_rows):
        records = MatterRecords([ruling, build_case("appeal", *appeal_rows, family="m")])
        return [result.needs_review for result in records.list_results(ruling)]

    assert list_flags(upheld) == [False, False, False]
    assert list_flags(upheld, build_row("A. Reis", "overturned", instance=2)) == [True, False, False]
    assert list_flags(build_row("C. Paz", "imposed_on_appeal", 5, instance=2)) == [False, False, True]
