"""Script that captures the screenshots in `docs/images` from the synthetic sample."""

from playwright.sync_api import Page, expect

from benchmarks.page import open_search_page
from benchmarks.stack import ROOT, Stack, run_command, start_stack
from precedentes.sample import generate_sample_documents
from precedentes.sample.render import render_document
from precedentes.web.views import load_views
from tests.support.browser import drop_file, expect_new_results, get_button, submit_query

COLLECTION = "sample"
QUERY = "seguradora demorou a pagar a indenização do sinistro"
RULING_QUERY = "empréstimo à controladora devolvido antes da inspeção"
PROVISION = "Circular SUSEP 256/2004"
WIDTH = 1280


def save_screenshot(page: Page, name: str, height: int = 900) -> None:
    page.set_viewport_size({"width": WIDTH, "height": height})
    page.mouse.move(0, 0)
    page.evaluate("() => { document.activeElement.blur(); scrollTo(0, 0); }")
    page.screenshot(path=ROOT / "docs" / "images" / f"{name}.png")


def open_view(page: Page, name: str, fragment: str = "") -> None:
    page.goto(f"{load_views()[name].path}?collection={COLLECTION}#{fragment}", wait_until="networkidle")
    expect(page.locator("#caller")).not_to_be_empty()


def capture_dropped_file(page: Page, notice_pdf: bytes) -> None:
    with expect_new_results(page):
        drop_file(page, "autuacao.pdf", notice_pdf)
    page.locator(".why summary").first.click()
    save_screenshot(page, "file", 990)
    get_button(page, "Lado a lado").first.click()
    expect(page.locator(".ruling-text")).to_be_visible()
    save_screenshot(page, "side-by-side", 680)
    page.keyboard.press("Escape")


def capture_ruling(page: Page) -> None:
    submit_query(page, RULING_QUERY)
    save_screenshot(page, "search")
    page.goto(page.locator(".hit h3 a").first.get_attribute("href") or "")
    expect(page.locator(".timeline")).to_be_visible()
    save_screenshot(page, "reader", 1100)


def capture_precedent_table(page: Page, notice_pdf: bytes) -> None:
    open_view(page, "vote")
    drop_file(page, "autuacao.pdf", notice_pdf)
    expect(page.locator(".charge-table").first).to_be_visible()
    save_screenshot(page, "precedent-table", 1100)


def capture_sentencing(page: Page) -> None:
    open_view(page, "sentencing", f"provision={PROVISION}")
    expect(page.locator(".party-result").first).to_be_visible()
    save_screenshot(page, "sentencing", 1100)


def capture_tuning(page: Page) -> None:
    open_view(page, "search")
    submit_query(page, QUERY)
    for hit_index in (0, 1, 3, 6):
        relevant_button = get_button(page, "Relevante").nth(hit_index)
        relevant_button.click()
        expect(relevant_button).to_have_attribute("aria-pressed", "true")
    open_view(page, "tuning", f"q={QUERY}")
    page.get_by_label("Partir do perfil").select_option("keywords")
    page.get_by_role("slider", name="Temas lsa").fill("2")
    expect(page.locator(".ranking .badge").first).to_be_visible()
    page.wait_for_timeout(3000)
    save_screenshot(page, "tuning")


def take_screenshots(stack: Stack) -> None:
    (ROOT / "docs" / "images").mkdir(exist_ok=True)
    notices = [case for case in generate_sample_documents() if case.role == "notice" and case.format == "pdf"]
    notice_pdf = render_document(next(notice for notice in notices if len(notice.infractions) == 3))
    with open_search_page(stack, COLLECTION) as page:
        capture_dropped_file(page, notice_pdf)
        capture_ruling(page)
        capture_precedent_table(page, notice_pdf)
        capture_sentencing(page)
        capture_tuning(page)


if __name__ == "__main__":
    with start_stack() as benchmark_stack:
        run_command("up", "--sample", "--detach")
        take_screenshots(benchmark_stack)
