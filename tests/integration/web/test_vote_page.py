"""The vote view, on made-up rulings."""

import docx
from playwright.sync_api import expect

from tests.support.browser import assert_accessible, drop_file, get_button
from tests.support.drafts import ACQUITTING, CONVICTING, DRAFT, REPORT, index_precedents


def test_a_report_gives_a_table_and_a_draft_gives_findings(visit, scope):
    index_precedents(scope)
    page = visit(
        f"/vote?collection={scope.collection}", role="read", all_units=False, expected_statuses=[422]
    )
    expect(page.locator("#caller")).not_to_be_empty()
    drop_file(page, "relatorio.txt", REPORT.encode())
    charge = page.locator(".charge-table").first
    expect(charge.locator(".supporting")).to_contain_text(CONVICTING)
    expect(charge).to_contain_text("2 multas nos 2 casos mais próximos")
    assert_accessible(page)

    get_button(charge.locator(".contrary .entry", has_text=ACQUITTING), "Tirar do quadro").click()
    expect(get_button(page, "Repor 1 retirado")).to_be_visible()
    with page.expect_download() as download:
        get_button(page, "Baixar DOCX").click()
    text = "\n".join(paragraph.text for paragraph in docx.Document(str(download.value.path())).paragraphs)
    assert CONVICTING in text
    assert ACQUITTING not in text

    page.get_by_label("Conferência da minuta").check()
    drop_file(page, "minuta.txt", DRAFT.encode())
    expect(page.locator("section.changed")).to_contain_text("Penalidade reduzida")
    expect(page.locator("section.unknown strong")).to_have_text(["Processo RJ2034/20", "Processo RJ2020/999"])
    get_button(page.locator("section.changed"), "§ 2").click()
    expect(page.locator("#draft mark.current")).to_have_text("RJ2031/1785")
    assert_accessible(page)

    drop_file(page, "vazio.txt", b"")
    expect(page.locator("#result [role=alert]")).to_be_visible()


def test_the_search_view_hands_over_its_file_and_its_marks(visit, scope):
    index_precedents(scope)
    page = visit(f"/?collection={scope.collection}")
    expect(page.locator("#caller")).not_to_be_empty()
    drop_file(page, "relatorio.txt", REPORT.encode())
    mark = get_button(page.locator(".hit", has_text="RJ2034/20"), "Relevante")
    mark.click()
    expect(mark).to_have_attribute("aria-pressed", "true")
    page.get_by_role("link", name="Quadro de precedentes").click()
    expect(page.locator(".entry", has_text="Marcado por você")).to_contain_text("RJ2034/20")
