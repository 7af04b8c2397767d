"""The time until Chromium paints each view with its content."""

from collections.abc import Sequence
from urllib.parse import urlencode

from playwright.sync_api import Page

from benchmarks.latency.inputs import RoundInputs
from benchmarks.latency.table import LatencyTable
from benchmarks.page import open_search_page
from benchmarks.processes import wait_until
from benchmarks.stack import Stack
from precedentes.web.views import load_views
from tests.support.browser import drop_file

MAX_ROUND_COUNT = 3
FILE_VIEW_PATHS = ("/", "/vote")

# It records the first frame after each change of the page, and counts the requests in progress.
TIMER_SCRIPT = """
window.timer = { start: 0, painted: 0, pendingCount: 0, failures: [] };
addEventListener("drop", (event) => (timer.start = event.timeStamp), { capture: true });
new MutationObserver(() => requestAnimationFrame(() => setTimeout(() => (timer.painted = performance.now()))))
    .observe(document, { childList: true, subtree: true });
const sendRequest = fetch;
window.fetch = async (...request) => {
    timer.pendingCount++;
    const response = await sendRequest(...request).finally(() => timer.pendingCount--);
    if (!response.ok && !response.url.includes("/jobs/"))
        timer.failures.push(`${response.status} ${response.url}`);
    timer.responded = performance.now();
    return response;
};
"""
IS_IDLE_SCRIPT = """() => !timer.pendingCount && timer.responded > timer.start &&
    performance.now() - Math.max(timer.painted, timer.responded) > 700"""


def measure_views(table: LatencyTable, stack: Stack, collection: str, rounds: Sequence[RoundInputs]) -> None:
    rounds = rounds[:MAX_ROUND_COUNT]
    with open_search_page(stack, collection) as page:
        page.set_default_timeout(600_000)
        page.add_init_script(TIMER_SCRIPT)
        for view in (view for view in load_views().values() if view.signed_in):
            if table.is_selected(name := f"The view `{view.path}`"):
                _print_row(table, name, [_open_view(page, view.path, collection, i) for i in rounds])
        for path in FILE_VIEW_PATHS:
            if table.is_selected(name := f"The view `{path}`, after a whole ruling is dropped as PDF"):
                _print_row(
                    table, name, [_drop_ruling(page, f"{path}?collection={collection}", i) for i in rounds]
                )


def _open_view(page: Page, path: str, collection: str, inputs: RoundInputs) -> tuple[float, list[str]]:
    query = urlencode({"collection": collection, "like": inputs.hit["id"]})
    fragment = urlencode({"provision": inputs.provision}) if path == "/sentencing" else ""
    return _load_url(page, f"{path.format(case_id=inputs.hit['id'])}?{query}#{fragment}")


def _drop_ruling(page: Page, url: str, inputs: RoundInputs) -> tuple[float, list[str]]:
    _load_url(page, url)
    drop_file(page, "acordao.pdf", inputs.files["pdf"].read_bytes())
    return _wait_for_paint(page)


def _load_url(page: Page, url: str) -> tuple[float, list[str]]:
    page.goto("about:blank")  # so that a URL with only another fragment is loaded again
    page.goto(url)
    return _wait_for_paint(page)


def _wait_for_paint(page: Page) -> tuple[float, list[str]]:
    """Return the seconds from the navigation or the drop to the last paint, and the requests that failed."""
    wait_until(lambda: page.evaluate(IS_IDLE_SCRIPT), "the view to finish loading", poll_seconds=0.2)
    timer = page.evaluate("() => timer")
    return (timer["painted"] - timer["start"]) / 1000, timer["failures"]


def _print_row(table: LatencyTable, name: str, results: Sequence[tuple[float, list[str]]]) -> None:
    if failures := [failure for _, round_failures in results for failure in round_failures]:
        table.print_failure(name, failures[0])
    else:
        table.print_row(name, [seconds for seconds, _ in results])
