"""Tests of the analyst's workflow, from a new notice to exported precedents, on the sample."""

import json
import re
from urllib.parse import urlsplit

import docx
import openpyxl
from playwright.sync_api import expect

from precedentes.sample import generate_sample_documents
from precedentes.sample.render import render_document
from precedentes_core.stores import catalog
from tests.support.browser import (
    assert_accessible,
    drop_file,
    expect_new_results,
    get_button,
    get_displayed_ids,
    submit_query,
)
from tests.support.documents import (
    LATE_CLAIM,
    NO_BIDDING,
    index_submissions,
    make_text_submission,
    search_hits,
)

SEARCH_PATH = "/?collection=sample"
LATE_PAYMENT_QUERY = "demora no pagamento do sinistro"


def get_result_count(page):
    return int(page.locator("#summary").inner_text().split()[0])


def get_region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def click_facet_and_assert_count(page, option):
    expected_count = int(option.locator(".count").inner_text())
    with expect_new_results(page):
        option.click()
    assert get_result_count(page) == expected_count


def test_a_dropped_notice_leads_to_exported_precedents(visit, sample, api):
    notice = next(
        c
        for c in generate_sample_documents()
        if c.format == "pdf" and c.role == "notice" and len(c.infractions) > 2
    )
    stored = catalog.summarize_collection(catalog.load_collection("sample"), sample.build_read_filter())
    page = visit(SEARCH_PATH, role="read")
    expect(page.locator("#query")).to_be_focused()
    assert_accessible(page)

    with expect_new_results(page):
        drop_file(page, "nova.pdf", render_document(notice))
    infractions = page.locator(".infractions button")
    expect(infractions).to_have_count(len(notice.infractions))
    with expect_new_results(page):
        infractions.nth(1).click()
    file_results = api.post(
        "/v1/search/file?collection=sample", files={"file": render_document(notice)}
    ).json()
    second = file_results["infractions"][1]
    assert get_displayed_ids(page) == [hit["id"] for hit in second["hits"]]
    assert not urlsplit(page.url).fragment
    assert (
        catalog.summarize_collection(catalog.load_collection("sample"), sample.build_read_filter()) == stored
    )

    first = page.locator(".hit").first
    expect(first.locator(".passage mark").first).to_be_visible()
    first.get_by_text("Por que está aqui").click()
    *shares, score = (
        float(cell.replace(",", ".").replace("−", "-"))
        for cell in first.locator(".why .numeric").all_inner_texts()
    )
    assert abs(sum(shares) - score) < 0.05 and abs(score - second["hits"][0]["score"]) < 0.01
    assert_accessible(page)

    get_button(first, "Lado a lado").click()
    expect(get_region(page, "Seu caso")).to_contain_text(second["text"].splitlines()[-1])
    get_button(page, "Próximo resultado").click()
    expect(get_region(page, "Precedente")).to_contain_text(second["hits"][1]["text"].splitlines()[-1])
    assert_accessible(page)
    page.keyboard.press("Escape")
    expect(get_button(first, "Lado a lado")).to_be_focused()

    get_button(first, "Copiar citação").click()
    expect(page.get_by_text("Citação copiada.")).to_be_visible()
    citation = page.evaluate("() => navigator.clipboard.readText()")
    assert second["hits"][0]["process_number"] in citation

    first.get_by_role("checkbox").check()
    submit_query(page, LATE_PAYMENT_QUERY)
    page.locator(".hit .chooser:not(:checked)").first.click()
    expect(page.locator("#tray")).to_contain_text("2 selecionados")
    with page.expect_download() as report:
        get_button(page, "Exportar DOCX").click()
    with page.expect_download() as sheet:
        get_button(page, "Exportar XLSX").click()
    with report.value.path().open("rb") as saved:
        assert f"Citação: {citation}" in [paragraph.text for paragraph in docx.Document(saved).paragraphs]
    with sheet.value.path().open("rb") as saved:
        assert openpyxl.load_workbook(saved).active.max_row == 3

    page.go_back()
    page.locator("#subject").get_by_role("link", name="Mapa").click()
    page.wait_for_url("**/map?case=new&collection=sample")
    query_case = json.loads(page.evaluate("() => sessionStorage['precedentes.case']"))
    assert query_case == {"text": second["text"], "process_number": second["process_number"]}


def test_a_long_pasted_case_is_plain_text_and_survives_a_reload(visit, scope):
    index_submissions(
        scope,
        make_text_submission("sinistro", LATE_CLAIM, title="Sinistro"),
        make_text_submission("obra", NO_BIDDING),
    )
    pasted = f'(Não houve "pagamento e nem resposta ou aviso.\n{LATE_CLAIM}\n' * 200
    page = visit(f"/?collection={scope.collection}")
    submit_query(page, pasted)
    assert not urlsplit(page.url).fragment

    page.reload()
    page.locator(".hit h3 a").first.press("Enter")
    expect(get_region(page, "Precedente").get_by_role("heading")).to_have_text("Sinistro")
    expect(get_region(page, "Seu caso").locator(".prose p")).to_have_count(400)


def test_each_facet_leads_to_a_list_as_long_as_its_count(visit, sample):
    page = visit(f"{SEARCH_PATH}#q={LATE_PAYMENT_QUERY}")
    unfiltered_count = get_result_count(page)
    for name in ("Desfecho", "Ano", "Tipo de documento", "Parte"):
        click_facet_and_assert_count(page, get_region(page, name).get_by_role("button").first)
        expect(get_region(page, name).get_by_role("button", pressed=True)).to_be_focused()
    with expect_new_results(page):
        get_button(page, "Limpar filtros").click()
    assert get_result_count(page) == unfiltered_count

    norms = get_region(page, "Norma")
    click_facet_and_assert_count(page, norms.get_by_role("button", name="Decreto-Lei 73/1966"))
    law_count = get_result_count(page)
    click_facet_and_assert_count(page, norms.get_by_role("button", name="art. 88"))
    with expect_new_results(page):
        get_button(norms, "Decreto-Lei 73/1966").click()
    assert get_result_count(page) == law_count

    while get_button(page, "Mostrar mais").count():
        displayed_count = len(get_displayed_ids(page))
        get_button(page, "Mostrar mais").click()
        expect(page.locator(".hit").nth(displayed_count).get_by_role("link").first).to_be_focused()
    assert len(set(get_displayed_ids(page))) == law_count > 10


def test_revoked_norms_are_flagged_and_can_be_left_out(visit, sample):
    page = visit(f"{SEARCH_PATH}#q={LATE_PAYMENT_QUERY}")
    expect(page.get_by_text("Revogada: Circular SUSEP 256").first).to_be_visible()
    with expect_new_results(page):
        page.get_by_label("Sem normas revogadas").check()
    assert get_displayed_ids(page) and not page.get_by_text("Revogada:").count()
    with expect_new_results(page):
        page.get_by_label("De", exact=True).fill("2024-01-01")
    assert set(get_region(page, "Ano").locator("button > :first-child").all_inner_texts()) <= {"2024", "2025"}


def test_a_shared_url_survives_sign_in_and_its_query_is_in_no_request_url(visit, sample, api):
    author = visit(SEARCH_PATH)
    submit_query(author, LATE_PAYMENT_QUERY)
    click_facet_and_assert_count(author, get_region(author, "Norma").get_by_role("button").first)

    page, requested_urls = visit("about:blank", expected_statuses=(401,)), []
    page.context.clear_cookies()
    page.on("request", lambda request: requested_urls.append(request.url.partition("#")[0]))
    page.goto(author.url)
    page.get_by_label("Token de acesso").fill(api.headers["Authorization"].removeprefix("Bearer "))
    page.keyboard.press("Enter")
    assert get_result_count(page) == get_result_count(author) and get_displayed_ids(
        page
    ) == get_displayed_ids(author)
    assert requested_urls and not [url for url in requested_urls if "demora" in url]

    get_button(page, "Sair").click()
    page.wait_for_url("**/sign-in")
    assert page.request.get("/v1/me").status == 401


def test_an_expression_syntax_error_is_located_in_portuguese(visit, sample):
    page = visit(SEARCH_PATH, expected_statuses=(422,))
    page.get_by_label("Expressão").check()
    page.locator("#query").fill(" multa e (atraso ou demora")
    page.locator("#query").press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("erro no caractere 9. Este parêntese não foi fechado.")
    assert page.locator("#query").evaluate("(box) => [box.selectionStart, box.selectionEnd]") == [9, 10]

    expression = "indeniza$ e (atraso ou demora) não advertência"
    submit_query(page, expression)
    assert get_displayed_ids(page) == [hit.id for hit in search_hits(sample, expression=expression)] != []
    submit_query(page, '"palavra que não existe"')
    expect(page.locator("#results")).to_contain_text("Nenhum caso encontrado")


def test_links_open_a_case_its_original_and_its_precedents_on_a_phone_in_english(visit, sample):
    case = next(
        hit for hit in search_hits(sample, LATE_PAYMENT_QUERY, top=100) if hit.pages and hit.pages[0] > 1
    )
    page = visit(f"/cases/{case.id}?collection=sample", role="read", width=375)
    with page.expect_navigation():
        get_button(page, "English").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(case.title)
    expect(page.locator(".siblings")).to_contain_text(case.title)
    expect(page.get_by_role("button", name="Correct")).to_have_count(0)
    expect(page.get_by_role("link", name="Tuning")).to_have_count(0)
    assert_accessible(page)

    url = page.get_by_role("link", name=re.compile("^Original")).get_attribute("href")
    assert url.endswith(f"#page={case.pages[0]}")
    original = page.request.get(url)
    assert original.headers["content-type"] == "application/pdf" and original.body().startswith(b"%PDF")
    assert original.headers["content-disposition"].startswith("inline")

    page.get_by_role("link", name="See its precedents").click()
    expect(page.locator(".hit")).to_have_count(10)
    assert urlsplit(page.url).query == f"like={case.id}&collection=sample"
    assert get_displayed_ids(page) == [hit.id for hit in search_hits(sample, like=case.id)]
    assert_accessible(page)


def test_failures_say_what_happened_and_can_be_retried(visit, sample):
    page = visit(f"/cases/{'0' * 30}?collection=sample", expected_statuses=(404, 422, 503))
    expect(page.get_by_role("alert")).to_contain_text("Nenhum caso tem esse id")

    page.route("**/v1/search?*", lambda route: route.fulfill(status=503), times=1)
    page.goto(f"{SEARCH_PATH}#q={LATE_PAYMENT_QUERY}")
    expect(page.get_by_role("alert")).to_contain_text("indisponível")
    get_button(page, "Tentar de novo").click()
    expect(page.locator(".hit")).to_have_count(10)

    drop_file(page, "cortado.pdf", b"%PDF-1.4\n1 0 obj")
    expect(page.get_by_role("alert")).to_contain_text("cortado.pdf é um PDF")
