"""Tests of a ruling's record, sanctions and history on the page and in exports."""

import io
import json
import secrets

import docx
import openpyxl
import pytest
from playwright.sync_api import expect

from precedentes_core.domain.scope import Scope
from precedentes_core.stores import catalog
from tests.integration.security.canary_corpus import wait_until_indexed
from tests.support.browser import assert_accessible, get_button, submit_query
from tests.support.documents import search_hits
from tests.support.rulings import APPEAL, CITING_RULING, FIRST_INSTANCE

QUERY = "falta de caixa para pagar o contador"
SOURCE_URL = "https://example.org/1785"
# Of another matter. Its headnote denies the appeal, and its operative part reduces the fine.
CONFLICTING_APPEAL = (
    APPEAL.replace("parcialmente provido", "desprovido")
    .replace("1785", "9")
    .replace("999", "888")
    .replace("77/", "78/")
)


@pytest.fixture(scope="module")
def rulings(api):
    scope = Scope(f"t{secrets.token_hex(4)}", unrestricted=True)
    params = {"collection": scope.collection}
    metadata = json.dumps({"source_url": SOURCE_URL, "custom_fields": {"setor": "<b>Obras</b>"}})
    files = {"file": ("first.txt", FIRST_INSTANCE.encode())}
    api.put("/v1/documents/first", params=params, files=files, data={"metadata": metadata}).raise_for_status()
    texts = {"appeal": APPEAL, "citing": CITING_RULING, "conflicting": CONFLICTING_APPEAL}
    documents = [{"id": document_id, "text": text} for document_id, text in texts.items()]
    api.post("/v1/batches", params=params, json={"documents": documents}).raise_for_status()
    wait_until_indexed(scope)
    yield scope
    catalog.drop_collection(scope.collection)


def test_a_hit_and_its_case_show_the_record_and_what_stands(visit, rulings):
    page = visit(f"/?collection={rulings.collection}")
    submit_query(page, QUERY)
    hit = page.locator(".hit").first
    expect(hit.locator(".facts")).to_contain_text("Rel. Clara Fictícia Rocha")
    expect(hit.locator(".sanctions td")).to_have_text(
        ["Abel Fictício Prado", "Penalidade reduzida Multa de R$ 30.000,00", "Multa de R$ 80.000,00"],
        use_inner_text=True,
    )
    expect(hit.locator(".rulings a")).to_contain_text("CRSFN")
    expect(hit.locator(".flag")).to_have_text("Penalidade reduzida em recurso")
    expect(hit).to_contain_text("Citada por 1 documento")
    expect(page.locator(".hit", has=page.get_by_text("Conferir", exact=True))).to_contain_text(
        "Acórdão 78/2033"
    )
    assert_accessible(page)

    get_button(hit, "Ler").click()
    expect(page.locator(".reader .ruling-text")).to_contain_text("A falta de caixa para pagar o contador")
    expect(page.locator(".reader .sanctions td").first).to_be_in_viewport()
    page.get_by_role("link", name="Abrir a página do caso").click()
    expect(page.get_by_label("Localizar no texto")).to_have_value(QUERY)
    expect(page.get_by_role("link", name="Abrir na fonte")).to_have_attribute("href", SOURCE_URL)
    expect(page.get_by_text("setor: <b>Obras</b>")).to_be_visible()
    assert_accessible(page)


def test_exports_have_the_record_the_sanctions_and_the_history(api, rulings):
    def export_case(file_format):
        body = {"case_ids": [search_hits(rulings, QUERY)[0].id], "language": "en"}
        response = api.post(
            f"/v1/exports/{file_format}", params={"collection": rulings.collection}, json=body
        )
        return io.BytesIO(response.raise_for_status().content)

    case, sanction = (
        dict(zip(*sheet.values, strict=True)) for sheet in openpyxl.load_workbook(export_case("xlsx"))
    )
    assert (case["Court"], case["Rapporteur"], case["Source"]) == ("CVM", "Clara Fictícia Rocha", SOURCE_URL)
    assert case["Other rulings in this matter"].endswith("2033-05-05: Penalty reduced")
    assert (sanction["Amount"], sanction["Amount before appeal"]) == (30_000, 80_000)

    (table,) = docx.Document(export_case("docx")).tables
    party, _, *results = (cell.text for cell in table.rows[1].cells)
    assert (party, results) == (
        "Abel Fictício Prado",
        ["Penalty reduced (Fine of R$ 30,000.00)", "Fine of R$ 80,000.00"],
    )
