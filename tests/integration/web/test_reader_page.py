"""Tests of the reader on the page, in the API and on the command line, with made-up rulings."""

import secrets

import pytest
from playwright.sync_api import expect

from indexer.intake.models import Submission
from precedentes_core.domain.scope import Scope
from precedentes_core.stores import catalog
from tests.support.browser import assert_accessible, get_button
from tests.support.documents import index_submissions, make_text_submission
from tests.support.pdfs import build_paginated_pdf
from tests.support.processes import run_cli, run_cli_json
from tests.support.rulings import APPEAL, CITING_RULING, FIRST_INSTANCE, PROCESS_NUMBER, make_long_ruling

PARTIES = [f"{name} Fictício Ramos" for name in ("Ivo", "Jonas", "Lauro", "Mauro", "Nestor")]
DEFENCE = "DA DEFESA\n\nA defesa alega que a enchente 🌊 destruiu os livros contábeis."
VOTE = (
    "II. DO MÉRITO\n\nA enchente não afasta o dever de manter os livros contábeis, previsto no art. 177 da "
    f"Lei nº 6.404/76, como se decidiu no PAS CVM nº {PROCESS_NUMBER}."
)
OPERATIVE_PART = " ".join(
    f"{number}. Aplicar a {party} a pena de multa de R$ {90 if number == 5 else 10}.000,00."
    for number, party in enumerate(PARTIES, 1)
)
LONG_RULING = (
    make_long_ruling(7, 2036, DEFENCE, VOTE, paragraph_count=30)
    .replace("Acusada: Elisa Fictícia Moura", f"Acusados: {'; '.join(PARTIES)}")
    .replace("Advertência.", "Multas.")
    .replace(" aplicar à acusada Elisa Fictícia Moura a penalidade de advertência.", f":\n\n{OPERATIVE_PART}")
)


@pytest.fixture(scope="module")
def collection(workers):
    scope = Scope(f"t{secrets.token_hex(4)}", unrestricted=True)
    index_submissions(
        scope,
        Submission("first", build_paginated_pdf(FIRST_INSTANCE, lines_a_page=8), "first.pdf"),
        make_text_submission("appeal", APPEAL.replace("Processo 10372.100999/2032-11", "Recurso 5859")),
        make_text_submission("citing", CITING_RULING),
        make_text_submission("long", LONG_RULING),
    )
    yield scope.collection
    catalog.drop_collection(scope.collection)


@pytest.fixture
def get_case_id(api, collection):
    return lambda document_id, index=0: api.get(
        f"/v1/document-cases/{document_id}", params={"collection": collection}
    ).json()["cases"][index]["id"]


def test_a_long_ruling_opens_collapsed_and_steps_through_its_matches(visit, collection, get_case_id):
    page = visit(f"/cases/{get_case_id('long')}?collection={collection}#q=enchente livros", role="read")
    status, current = page.locator(".reader-toolbar [role=status]"), page.locator("mark.current.word")
    expect(status).to_have_text("2 ocorrências")
    expect(page.locator(".headnote-text")).to_be_in_viewport()
    expect(page.locator(".sanctions")).to_be_in_viewport()
    expect(page.locator(".part[open] > summary strong")).to_have_text(["Dispositivo"])
    assert_accessible(page)

    get_button(page, "Próxima ocorrência").click()
    expect(status).to_have_text("1 de 2 · Defesa")
    expect(current).to_have_text(["enchente", "livros"])  # on both sides of an astral character
    expect(page.get_by_text("argumento da parte")).to_be_in_viewport()
    get_button(page, "Ocorrência anterior").click()
    expect(status).to_have_text("2 de 2 · Voto")
    expect(current.first).to_be_in_viewport()

    get_button(page, "Precedentes do trecho").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.locator("blockquote")).to_contain_text("A enchente não afasta")
    expect(dialog.locator(".facts").first).to_be_visible()
    expect(dialog).not_to_contain_text("RJ2036/7")
    assert_accessible(page)
    page.keyboard.press("Escape")

    page.get_by_label("Localizar no texto").fill("Nestor")
    page.keyboard.press("Enter")
    expect(page.locator("mark.word")).to_have_text(["Nestor", "Nestor"])
    get_button(page.get_by_role("navigation", name="Sumário"), "II. DO MÉRITO").click()
    expect(page.locator(".subheading", has_text="MÉRITO")).to_be_focused()
    expect(page.locator(".prose a.norm")).to_have_attribute("title", "Lei 6.404/1976, art. 177")
    page.locator(".prose a.ruling").click()
    expect(page.locator(".case-head .facts")).to_contain_text(PROCESS_NUMBER)


def test_a_charge_is_read_in_its_whole_ruling_with_proofs_and_citing_passages(visit, collection, get_case_id):
    page = visit(f"/cases/{get_case_id('first', 1)}?collection={collection}", role="read", width=375)
    text = page.locator(".ruling-text")
    expect(text).to_contain_text("A falta de caixa")
    expect(text.locator(".own-charge", has_text="Quem negocia ações")).to_have_count(1)
    expect(text.locator(".own-charge", has_text="A falta de caixa")).to_have_count(0)
    expect(text.locator("[data-page='p. 3']")).to_have_count(1)
    expect(page.locator(".timeline li")).to_contain_text(["CVM", "CRSFN"])
    expect(page.locator(".citing .passage")).to_contain_text(["não afasta o dever", "O dever de informar"])
    party_url = f"/sentencing?collection={collection}#party=Berta+Fict%C3%ADcia+Lins"
    expect(page.get_by_role("link", name="Berta Fictícia Lins")).to_have_attribute("href", party_url)
    page.get_by_role("link", name="Dispositivo, p. 2").click()
    expect(page.locator("mark.current", has_text="R$ 50.000,00")).to_be_in_viewport()
    assert_accessible(page)

    page.locator(".other-charge summary").click()
    page.locator(".other-charge").get_by_role("link", name="Acórdão CRSFN").click()
    expect(page.locator("mark.current", has_text="para R$ 30.000,00")).to_be_in_viewport()
    expect(page.locator(".case-head .facts span", has_text="5859")).to_have_text("Recurso 5859")


def test_a_card_groups_equal_results_and_opens_the_reader_at_a_labelled_passage(visit, collection):
    page = visit(f"/?collection={collection}#mode=expression&q=enchente adj2 destruiu", role="read")
    hit = page.locator(".hit")
    expect(hit.locator(".about")).to_contain_text("Descumprimento de deveres")
    expect(hit.locator(".party-cell")).to_have_text([PARTIES[4], f"{PARTIES[0]}; {PARTIES[1]} e mais 2"])
    expect(hit.locator(".penalty-text")).to_have_text(["Multa de R$ 90.000,00", "Multa de R$ 10.000,00 cada"])
    get_button(hit, "Ver os 5 resultados").click()
    expect(hit.locator(".party-cell")).to_have_text(PARTIES)

    expect(hit.locator(".location")).to_contain_text("argumento da parte")
    hit.get_by_role("link", name="Defesa").click()
    expect(page.locator(".reader mark.current.word", has_text="destruiu")).to_be_in_viewport()
    assert_accessible(page)


@pytest.mark.parametrize("body", [{"text": "a", "expression": "b"}, {"expression": "(multa"}, {"like": "a"}])
def test_an_invalid_query_is_refused(api, collection, get_case_id, body):
    path = f"/v1/cases/{get_case_id('long')}/reader?collection={collection}"
    assert api.post(path, json=body).status_code == 422


def test_citing_rulings_are_paged_latest_first(api, collection, get_case_id):
    path = f"/v1/cases/{get_case_id('first')}/cited-by?collection={collection}&top=1"
    pages = [api.get(f"{path}&offset={offset}").json() for offset in range(3)]
    assert [[ruling["document_id"] for ruling in page["rulings"]] for page in pages] == [
        ["long"],
        ["citing"],
        [],
    ]
    assert {page["total"] for page in pages} == {2}


def test_the_commands_show_proofs_matches_citing_passages_and_authorities(collection):
    output = " ".join(run_cli("read", "first", "--find", "contador", "-c", collection).stdout.split())
    assert "ON APPEAL: reduced" in output and "reduced fine BRL 30,000.00 (was fine BRL 80,000.00)" in output
    assert "para R$ 30.000,00" in output and "Matches: 1 [vote, p. 3]" in output

    cited_by = run_cli_json("citations", "first", "--passages", "-c", collection)["cited_by"]
    assert [passage["section"] for ruling in cited_by for passage in ruling["passages"]] == ["vote", "vote"]
    hits = run_cli_json("authorities", "appeal", "dever das demonstrações", "-c", collection)["hits"]
    assert {hit["document_id"] for hit in hits} == {"citing", "long"}
