from playwright.sync_api import expect

from tests.support.browser import get_button


def test_the_page_counts_every_match_and_highlights_a_prefix(visit, sample, api):
    total = api.post("/v1/search?collection=sample", json={"expression": "multa"}).json()["total"]
    page = visit("/?collection=sample#mode=expression&q=multa&depth=1", role="read")
    expect(page.locator("#summary")).to_contain_text(f"{total} casos")
    expect(page.get_by_text("Use os filtros para chegar aos demais")).to_be_visible()
    expect(get_button(page, "Procurar mais fundo no acervo")).to_be_visible()

    page = visit("/?collection=sample#mode=expression&q=prescri%24", role="read")
    expect(page.locator(".hit mark").first).to_contain_text("prescri", ignore_case=True)
    expect(page.get_by_text("Sem palavras em comum")).to_have_count(0)
