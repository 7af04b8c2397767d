"""Tests of sentencing and settlement through the API, the command line and the page, on made-up rulings."""

import re

import pytest
from playwright.sync_api import expect

from precedentes_core.domain.scope import Scope
from precedentes_core.stores import catalog
from tests.support.browser import assert_accessible, get_button
from tests.support.documents import index_submissions
from tests.support.processes import run_cli
from tests.support.sentencing import CHARGE, CONDUCT, FACTOR_SENTENCE, PROVISION, generate_submissions

COLLECTION = "sentencing-court"


@pytest.fixture(scope="module")
def post_request(workers, client_as):
    assert not index_submissions(Scope(COLLECTION, unrestricted=True), *generate_submissions()).failed
    reader = client_as(role="read")
    yield lambda path, **body: reader.post(f"/v1/{path}?collection={COLLECTION}", json=body).json()
    catalog.drop_collection(COLLECTION)


def test_a_provision_counts_each_standing_result_once_and_no_settlement(post_request):
    summary = post_request("sentencing", provision=PROVISION, top=2, offset=5)
    assert (summary["matter_count"], summary["conviction_count"], summary["release_count"]) == (4, 4, 3)
    (fines,) = summary["fines"]
    assert (fines["minimum"], fines["median"], fines["maximum"]) == (30_000, 100_000, 400_000)
    assert [(year["year"], year["result_count"]) for year in summary["years"]] == [(2033, 1), (2035, 6)]
    assert summary["appeals"]["outcomes"] == {"reduced": 1}
    assert summary["appeals"]["median_reduction"] == pytest.approx(1 - 30 / 80)
    assert (summary["row_count"], summary["rows"][-1]["before_appeal"]["amount"]) == (7, 80_000)
    (factor,) = summary["factors"]
    assert [(q["text"], q["section"]) for q in factor["quotations"]] == [(FACTOR_SENTENCE, "vote")] * 3


def test_a_charge_selects_its_own_rows_and_an_empty_request_is_refused(post_request):
    summary = post_request("sentencing", charge="períodos vedados")
    assert [(row["party"], row["amount"]) for row in summary["rows"]] == [("Berta Fictícia Lins", 50_000)]
    assert "give a provision" in post_request("sentencing")["detail"]
    assert post_request("sentencing", party="?")["code"] == "sentencing_words_missing"


def test_an_estimate_as_of_a_date_ignores_later_rulings_and_appeals(post_request):
    def list_fines(**options):
        estimate = post_request("outlook", text=CONDUCT, **options)
        return {result["amount"] for row in estimate["precedents"] for result in row["results"]} - {None}

    assert list_fines() == {30_000, 100_000, 200_000, 400_000}
    assert list_fines(as_of="2033-05-05") == {30_000}
    assert list_fines(as_of="2033-05-04") == {80_000}


def test_the_commands_print_earlier_convictions_and_the_zone_of_agreement(post_request):
    output = run_cli("sentencing", "--party", "abel ficticio", "--to", "2034-01-01", "-c", COLLECTION).stdout
    assert "Listed: 1 of 1" in output and "reduced fine BRL 30,000.00" in output and "nominal" in output
    output = run_cli("outcomes", CHARGE, "--method", "features", "-c", COLLECTION).stdout
    assert re.search(r"Zone of agreement +60,000.00 to 90,000.00", output)


def test_an_analyst_goes_from_a_provision_to_earlier_convictions_and_back(visit, post_request):
    page = visit(f"/sentencing?collection={COLLECTION}", role="read", language="en", width=390)
    page.get_by_label("Provision broken").fill(PROVISION)
    get_button(page, "See penalties").click()
    expect(page.locator(".stat strong")).to_have_text(["7", "57%", "R$100,000.00"])
    expect(page.get_by_text("Nominal amounts").first).to_be_visible()
    page.get_by_text("Prior convictions").click()
    expect(page.locator(".quotation mark").first).to_have_text("reincidência")
    assert_accessible(page)

    page.get_by_role("link", name="Earlier convictions: Abel").first.click()
    expect(page.locator(".party-result")).to_have_count(3)
    expect(page.get_by_text("Before appeal: Fine of R$80,000.00")).to_be_visible()
    page.go_back()
    expect(page.locator(".party-result")).to_have_count(7)
    expect(page.get_by_label("Provision broken")).to_have_value(PROVISION)


def test_the_zone_of_agreement_is_shown_beside_the_expected_result_of_a_judgment(visit, post_request):
    page = visit(f"/outcomes?collection={COLLECTION}", role="read", language="en")
    page.get_by_label("The case's text").fill(CHARGE)
    page.get_by_text("Choice of precedents").click()
    page.get_by_label("Compare by").select_option("features")
    expect(page.locator(".alternatives .stat").first).to_contain_text("R$60,000.00 to R$90,000.00")
    expect(page.locator(".alternatives")).to_contain_text("Chance of a penalty")
    assert_accessible(page)
