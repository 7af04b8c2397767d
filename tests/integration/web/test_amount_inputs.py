"""Tests that amount inputs parse Brazilian notation in any browser locale.

They also check that the outcomes view shows the amounts that it used.
"""

import re

import pytest
from playwright.sync_api import expect

from precedentes_core.domain.scope import Scope
from precedentes_core.errors import InvalidInput
from precedentes_core.legal.values import parse_amount
from precedentes_core.stores import catalog
from search.analytics.outcomes.prices import set_price_index
from tests.support.browser import assert_accessible
from tests.support.documents import LATE_CLAIM, index_submissions, make_text_submission

COLLECTION = "amount-inputs"
TYPED_AMOUNTS = [
    *(
        "15.000,00",
        "40.000",
        "15000,50",
        "R$ 1.234.567,8",
        "15 000",
        "0,125",
        "0.500",
        "15000.50",
        "1,234.50",
    ),
    *("15,000", "1.23.456", "1,2,3", "-5", "1e3", "abc", "15.000,", ",5"),
]


@pytest.fixture(scope="module")
def fines(workers):
    scope = Scope(COLLECTION, unrestricted=True)
    amounts = (5000, 10_000, 11_000, 30_000)
    index_submissions(
        scope,
        *(
            make_text_submission(f"f{a}", f"{LATE_CLAIM} Caso {a}.", date="2020-03-01", amount=a)
            for a in amounts
        ),
    )
    set_price_index(COLLECTION, b"data;indice\n01/2020;100\n01/2025;200\n", "index.csv")
    yield scope
    catalog.drop_collection(COLLECTION)


def parse_on_server(text):
    try:
        return {"value": parse_amount(text)[0]}
    except InvalidInput as error:
        return {"error": "ambiguous" if "ambiguous" in str(error) else "invalid"}


def test_the_page_and_the_command_line_parse_amounts_alike(visit, fines):
    page = visit(f"/outcomes?collection={COLLECTION}", language="en")
    script = """async (texts) => {
        const entry = document.querySelector("script[src$='outcomes.js']").src;
        const { parseAmount, formatAmountInput } = await import(new URL("../lib/amounts.js", entry));
        return [texts.map(parseAmount), [12.345, 1e6].map((n) => parseAmount(formatAmountInput(n)).value)];
    }"""
    parsed, round_trips = page.evaluate(script, TYPED_AMOUNTS)
    assert parsed == [parse_on_server(text) for text in TYPED_AMOUNTS]
    assert round_trips == [12.345, 1e6]


@pytest.mark.parametrize(
    ("language", "zone", "message"),
    [
        ("pt-BR", r"R\$\s15\.000,50 a R\$\s40\.000,00", "Número ambíguo"),
        ("en", r"R\$15,000\.50 to R\$40,000\.00", "Ambiguous number"),
    ],
)
def test_limits_are_read_in_brazilian_notation(visit, fines, language, zone, message):
    page = visit(f"/outcomes?collection={COLLECTION}", language=language)
    page.locator("[name=text]").fill(LATE_CLAIM)
    page.locator("[name=accepts_at_least]").press_sequentially("15000,50")
    maximum = page.locator("[name=pays_at_most]")
    maximum.press_sequentially("40.000")
    maximum.press("Enter")
    expect(page.locator(".figures dd").first).to_have_text(re.compile(zone))

    maximum.fill("40,000")
    maximum.press("Enter")
    expect(page.locator("#outlook")).to_contain_text(message)
    expect(page.locator(".figures")).to_have_count(0)


def test_the_tables_show_the_adjusted_amounts_that_give_the_most_likely_one(visit, fines):
    page = visit(f"/outcomes?collection={COLLECTION}", language="en")
    page.locator("[name=text]").fill(LATE_CLAIM)
    page.get_by_role("button", name="See outcomes").click()
    expected_amounts = ["R$10,000.00", "R$20,000.00", "R$22,000.00", "R$60,000.00"]
    expect(page.locator(".amount-weights td:nth-child(2)")).to_have_text(expected_amounts)
    assert {text.split()[0] for text in page.locator(".amount-used").all_inner_texts()} == {*expected_amounts}
    cumulative = page.locator(".amount-weights td:nth-child(6)").all_inner_texts()
    median_row = next(row for row, text in enumerate(cumulative) if float(text.rstrip("%")) >= 50)
    expect(page.locator(".stats a").nth(1)).to_have_text(expected_amounts[median_row])
    assert_accessible(page)
