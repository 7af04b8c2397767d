"""Benchmark of the time until Chromium paints results, or the longest ruling in the reader.

The collection is the synthetic sample, plus the TJRJ corpus if the shared directory has it. With `--rulings`
it is the full-length rulings of `RULING_SETS`. With `--url` a running server already has those: give a token
that may read them in the variable BENCHMARK_TOKEN.
"""

import argparse
import io
import json
import os
import shutil
import statistics
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pypdfium2
from playwright.sync_api import Page, sync_playwright
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate

from benchmarks.rulings.corpus import SPLITS, Corpus
from benchmarks.stack import SHARED, Stack, run_command, start_stack, wait_for_idle_cpu
from precedentes.sample import generate_sample_documents, write_sample
from precedentes_core.settings import get_settings
from tests.support.browser import CHROMIUM_FLAGS, BrowserSession, drop_file, get_button

COLLECTION = "page"
ROUND_COUNT = 30
PAGE_COUNT = 10
REAL_PDF = "documents/sanctions/tce-ac-acordao-12028-2020.pdf"
RULING_SETS = ("cvm-precedents", "crsfn-appeals")
READER_QUERY = "prescrição intercorrente"
RULING_QUERIES = (
    "uso de informação privilegiada",
    "atraso na divulgação de fato relevante",
    "dever de diligência do conselheiro de administração",
    "manipulação de preços com ordens artificiais",
    "abuso do poder de controle",
    "voto do acionista em conflito de interesses",
    "administração irregular de carteira",
    "prática não equitativa no mercado futuro",
    "auditor independente sem revisão pelos pares",
    "não elaboração das demonstrações financeiras",
    "prescrição intercorrente",
    "oferta pública sem registro",
    "agente autônomo que opera sem ordem do cliente",
    "negociação em período vedado",
    "falhas no cadastro de clientes e lavagem de dinheiro",
    "operação fraudulenta contra fundo de pensão",
    "prova indiciária basta para condenar?",
    "art. 155 da Lei 6.404/76",
    "remuneração abusiva de administradores",
    "falta de convocação da assembleia geral ordinária",
    "embaraço à fiscalização",
)

# The timer runs in the page, from the user's event to the first frame after the one that shows the list.
TIMER_SCRIPT = """(eventName) => {
    window.elapsed = new Promise((resolve, reject) => {
        setTimeout(() => reject(new Error("No results came.")), 20_000);
        const earlier = document.querySelector(".hit");
        let start;
        addEventListener(eventName, (event) => (start = event.timeStamp), { capture: true, once: true });
        const watcher = new MutationObserver(() => {
            if ([null, earlier].includes(document.querySelector(".hit"))) return;
            watcher.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
        });
        watcher.observe(document.body, { childList: true, subtree: true });
    });
}"""

# From the start of a navigation to the first frame after the one that shows the reader.
READER_TIMER_SCRIPT = """window.readerElapsed = new Promise((resolve) => {
    new MutationObserver((_, watcher) => {
        if (!document.querySelector(".ruling-text")) return;
        watcher.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    }).observe(document, { childList: true, subtree: true });
});"""
CLICK_TIMER_SCRIPT = """(button) => new Promise((resolve) => {
    const start = performance.now();
    button.click();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
})"""
TABLE_HEADER = "| Until on screen | First | p50 | p95 |\n| --- | --- | --- | --- |"


@contextmanager
def open_search_page(stack: Stack, collection: str) -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)
        page: Page = BrowserSession(browser, stack.url.rstrip("/"), stack.token).page
        page.goto(f"/?collection={collection}")
        page.wait_for_selector("#extent:not(:empty)")
        yield page


def measure_render_ms(page: Page, event: str, trigger: Callable[[], object]) -> float:
    """Call `trigger` and return the milliseconds from the DOM `event` until results are painted."""
    page.evaluate(TIMER_SCRIPT, event)
    trigger()
    return float(page.evaluate("() => window.elapsed"))


def time_typed_query(page: Page, query: str) -> float:
    page.locator("#query").fill(query)
    return measure_render_ms(page, "keydown", partial(page.keyboard.press, "Enter"))


def time_dropped_file(page: Page, pdf: bytes) -> float:
    assert len(pypdfium2.PdfDocument(pdf)) == PAGE_COUNT
    return measure_render_ms(page, "drop", partial(drop_file, page, "autuacao.pdf", pdf))


def time_reader(page: Page, url: str) -> float:
    page.goto("about:blank")  # so that a URL with only another fragment is loaded again
    page.goto(url)
    page.wait_for_selector(".ruling-text")
    return float(page.evaluate("() => window.readerElapsed"))


def build_synthetic_notice(infractions: Sequence[dict[str, Any]]) -> bytes:
    """Return a PDF of ten full pages, with one infraction on each."""
    story: list[Any] = [Paragraph("REPRESENTAÇÃO SUSEP/DIFIS/CGFIS Nº 1/25")]
    for item_number, infraction in enumerate(infractions[:PAGE_COUNT], 1):
        facts = infraction["text"].partition("punível:")[2].splitlines()[0]
        story += [
            Paragraph(f"{item_number}. {infraction['title'].upper()}"),
            Paragraph(f"Do fato punível: {(f'{facts} ' * 50)[:3000]}"),
            PageBreak(),
        ]
    SimpleDocTemplate(output := io.BytesIO()).build(story)
    return output.getvalue()


def print_latency_row(name: str, durations_ms: Sequence[float]) -> None:
    quantiles = statistics.quantiles(durations_ms[1:], n=20, method="inclusive")
    print(f"| {name} | {durations_ms[0]:.0f} ms | {quantiles[9]:.0f} ms | {quantiles[18]:.0f} ms |")


def measure_page_latency(stack: Stack, collection: str, shared: Path) -> None:
    titles = list(
        dict.fromkeys(
            c.title.lower() for case in generate_sample_documents() for c in case.infractions if c.title
        )
    )
    hits = stack.search_collection(collection, text="do fato punível", top=PAGE_COUNT)["hits"]
    files = {"A made-up notice of ten pages": build_synthetic_notice(hits)}
    if (shared / REAL_PDF).exists():
        files["A real ruling of ten pages"] = (shared / REAL_PDF).read_bytes()
    with open_search_page(stack, collection) as page:
        print(page.inner_text("#extent"), end="\n\n")
        print(TABLE_HEADER)
        print_latency_row("A typed query", [time_typed_query(page, title) for title in titles[:ROUND_COUNT]])
        for name, pdf in files.items():
            print_latency_row(name, [time_dropped_file(page, pdf) for _ in range(ROUND_COUNT // 3)])


def measure_ruling_latency(stack: Stack, collection: str, texts: dict[str, str]) -> None:
    """Time typed queries, and the longest of `texts` in the reader. `collection` must hold them."""
    longest_id = max(texts, key=lambda document_id: len(texts[document_id]))
    cases = stack.send_request("GET", f"/v1/document-cases/{longest_id}?collection={collection}")["cases"]
    url = f"/cases/{cases[0]['id']}?collection={collection}"
    rounds, middle = range(ROUND_COUNT // 3), len(texts[longest_id]) // 2
    with open_search_page(stack, collection) as page:
        print(page.inner_text("#extent"), end="\n\n")
        print(TABLE_HEADER)
        print_latency_row("A typed query", [time_typed_query(page, query) for query in RULING_QUERIES])
        page.add_init_script(READER_TIMER_SCRIPT)
        name = f"The longest ruling ({len(texts[longest_id]):,} characters)"
        print_latency_row(name, [time_reader(page, url) for _ in rounds])
        query_url, step_durations_ms, open_durations_ms = f"{url}#q={READER_QUERY}", [], []
        for _ in rounds:
            open_durations_ms.append(time_reader(page, query_url))
            step_durations_ms.append(get_button(page, "Próxima ocorrência").evaluate(CLICK_TIMER_SCRIPT))
        print_latency_row("The same, with a query's matches", open_durations_ms)
        print_latency_row("Its first match, from the click", step_durations_ms)
        span_url = f"{query_url}&span={middle}-{middle + 200}"
        print_latency_row("The same, opened at its middle", [time_reader(page, span_url) for _ in rounds])


def read_rulings(shared: Path) -> dict[str, str]:
    corpus = Corpus(shared, SPLITS[0])
    return {ruling.id: ruling.text for name in RULING_SETS for ruling in corpus.load_all(name)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", nargs="?", type=Path, default=SHARED)
    parser.add_argument("--rulings", action="store_true", help="Ingest and measure full-length rulings.")
    parser.add_argument("--url", help="A running server that has those rulings.")
    parser.add_argument("--collection", default=COLLECTION)
    arguments = parser.parse_args()
    shared, collection = arguments.shared, arguments.collection
    if arguments.url:
        if not (token := os.environ.get("BENCHMARK_TOKEN")):
            parser.error("--url needs a token in the variable BENCHMARK_TOKEN")
        measure_ruling_latency(
            Stack({"url": arguments.url, "token": token}), collection, read_rulings(shared)
        )
        return
    with start_stack() as stack:
        if arguments.rulings:
            texts, path = read_rulings(shared), get_settings().home / "rulings.jsonl"
            path.write_text("".join(f"{json.dumps({'_id': k, 'text': t})}\n" for k, t in texts.items()))
            run_command("ingest", path, "-c", collection)
            wait_for_idle_cpu()
            measure_ruling_latency(stack, collection, texts)
        else:
            write_sample(sample := get_settings().home / "sample")
            run_command("ingest", sample, *shared.glob("data/tjrj-temas/corpus.jsonl"), "-c", collection)
            measure_page_latency(stack, collection, shared)


if __name__ == "__main__":
    main()
