"""Tests of browsing, sorting, filters, history and saved searches on the page."""

import json
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    assert_accessible,
    expect_new_results,
    get_button,
    get_displayed_ids,
    submit_query,
)
from tests.support.documents import LATE_CLAIM, index_submissions, make_text_submission, search_hits
from tests.support.processes import CLI_COMMAND
from tests.support.rulings import APPEAL, CITING_RULING, FIRST_INSTANCE


@pytest.fixture
def collection(scope):
    index_submissions(
        scope, make_text_submission("first", FIRST_INSTANCE), make_text_submission("citing", CITING_RULING)
    )
    return scope.collection


def list_hit_ids(scope, **options):
    return [hit.id for hit in search_hits(scope, **options)]


def test_browsing_sorts_and_filters_the_collection(visit, scope, collection):
    page = visit(f"/?collection={collection}", role="read")
    with expect_new_results(page):
        get_button(page, "Decisões mais recentes").click()
    expect(page.locator("#summary")).to_have_text("3 casos, dos mais recentes aos mais antigos")
    expect(page.locator(".hit:visible")).to_have_count(2)
    expect(get_button(page, "Relevante")).to_have_count(0)
    page.get_by_text("Mais 1 caso neste documento").click()
    expect(page.locator(".hit:visible")).to_have_count(3)
    assert_accessible(page)

    with expect_new_results(page):
        page.get_by_label("Ordenar por").select_option("citations")
    assert get_displayed_ids(page) == list_hit_ids(scope, sort="citations")
    with expect_new_results(page):
        page.get_by_label("Penalidade", exact=True).select_option("fine")
    with expect_new_results(page):
        page.get_by_label("Valor mínimo").fill("60.000")
        page.get_by_label("Valor mínimo").press("Enter")
    expected_ids = list_hit_ids(scope, sort="date", filters={"min_amount": 60_000})
    assert get_displayed_ids(page) == expected_ids and len(expected_ids) == 1
    page.go_back()
    expect(page.get_by_label("Valor mínimo")).to_have_value("")
    expect(page.locator(".hit")).to_have_count(2)

    with expect_new_results(page):
        page.get_by_role("region", name="Relatoria").get_by_role("button").click()
    submit_query(page, "falta de caixa")
    expect(page.get_by_label("Relator", exact=True)).to_have_value("Clara Fictícia Rocha")
    with expect_new_results(page):
        page.get_by_label("Ordenar por").select_option("date")
    with expect_new_results(page):
        get_button(page, "Ordenar todos os que têm estas palavras").click()
    expect(page.locator("#query")).to_have_value("falta e caixa")
    with expect_new_results(page):
        page.get_by_label("Seção", exact=True).select_option("headnote")
    expect(page.locator("#results")).to_contain_text("Nenhum caso encontrado")


def test_back_and_reload_keep_the_length_and_the_scroll_position(visit, scope):
    submissions = (
        make_text_submission(f"d{year}", f"{LATE_CLAIM} Exercício de {year}.", date=f"{year}-01-01")
        for year in range(2000, 2025)
    )
    index_submissions(scope, *submissions)
    page = visit(f"/?collection={scope.collection}#mode=expression&q=sinistro&sort=date", role="read")
    get_button(page, "Mostrar mais").click()
    expect(page.locator(".hit")).to_have_count(25)
    page.locator(".hit").nth(14).scroll_into_view_if_needed()
    expected_ids, expected_top = get_displayed_ids(page), page.evaluate("() => scrollY")

    def assert_restored():
        expect(page.locator("#results[aria-busy=false] .hit")).to_have_count(25)
        assert get_displayed_ids(page) == expected_ids
        assert page.evaluate("() => scrollY") == pytest.approx(expected_top, abs=2) and expected_top > 1000

    page.reload()
    assert_restored()
    page.goto(f"/cases/{expected_ids[14]}?collection={scope.collection}")
    page.go_back()
    assert_restored()
    page.get_by_role("region", name="Ano", exact=True).get_by_role("button").first.dispatch_event("click")
    expect(page.locator(".hit")).to_have_count(1)
    page.go_back()
    assert_restored()


def test_the_start_page_lists_new_matches_and_changed_precedents(visit, scope, collection):
    page = visit(f"/?collection={collection}#mode=expression&q=demonstrações&penalty=fine&min_amount=1000")
    marked_card = page.locator(".hit", has_text="80.000,00").first
    get_button(marked_card, "Relevante").click()
    expect(get_button(marked_card, "Relevante")).to_have_attribute("aria-pressed", "true")
    search_url = page.url
    get_button(page, "Salvar pesquisa").click()
    page.get_by_label("Nome").fill("<b>Balanços</b>")
    assert_accessible(page)
    get_button(page, "Salvar").click()
    expect(page.get_by_text("Pesquisa salva.")).to_be_visible()

    index_submissions(scope, make_text_submission("appeal", APPEAL))
    page.goto(f"/?collection={collection}")
    saved, reversals = (page.get_by_role("region", name=name) for name in ("Pesquisas salvas", "em recurso"))
    expect(saved).to_contain_text("1 documento novo")
    expect(saved.get_by_role("link")).to_contain_text("77/2033")
    expect(reversals).to_contain_text("Penalidade reduzida")
    assert_accessible(page)
    get_button(reversals, "Ciente").click()
    expect(reversals).to_have_count(0)
    get_button(saved, "Marcar como visto").click()
    expect(saved).to_contain_text("Nada de novo")

    with expect_new_results(page):
        get_button(saved, "<b>Balanços</b>").click()
    assert set(page.url.partition("#")[2].split("&")) == set(search_url.partition("#")[2].split("&"))
    page.go_back()
    get_button(saved, "Excluir a pesquisa <b>Balanços</b>").click()
    expect(saved).to_have_count(0)


def test_the_commands_browse_save_and_list_new_matches(scope, collection):
    def run_command(*arguments):
        return json.loads(
            subprocess.check_output([*CLI_COMMAND, *arguments, "--json", "--collection", collection])
        )

    results = run_command("search", "--sort", "date", "--save", "all")
    assert [hit["document_id"] for hit in results["hits"]] == ["citing", "first", "first"]
    index_submissions(scope, make_text_submission("new", LATE_CLAIM))
    assert [run_command("saved-searches", "--seen")["searches"][0]["new_count"] for _ in range(2)] == [1, 0]
