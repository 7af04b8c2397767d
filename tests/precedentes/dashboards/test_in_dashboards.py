"""Tests of the saved objects in the Dashboards at PRECEDENTES_DASHBOARDS_URL, in Chromium.

That Dashboards must read the cluster at PRECEDENTES_OPENSEARCH_URL. The objects are deleted afterwards.
"""

import os
import secrets
from base64 import b64encode
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from indexer.intake.models import Submission
from precedentes.dashboards.objects import build_saved_objects, load_object_specs
from precedentes_core.domain.scope import Scope
from precedentes_core.settings import get_settings
from precedentes_core.stores import catalog
from precedentes_core.stores.schemas import build_index_name
from tests.integration.web.conftest import browser  # noqa: F401
from tests.support.documents import LATE_CLAIM, index_submissions, make_text_submission
from tests.support.processes import run_cli_json
from tests.support.rulings import APPEAL, CITING_RULING, FIRST_INSTANCE, PROCESS_NUMBER

DASHBOARDS_URL = os.environ.get("PRECEDENTES_DASHBOARDS_URL", "").rstrip("/")
pytestmark = pytest.mark.skipif(not DASHBOARDS_URL, reason="PRECEDENTES_DASHBOARDS_URL is not set")

PATH_BY_TYPE = {
    "search": "discover#/view",
    "dashboard": "dashboards#/view",
}
SEARCH_ROW = "[data-test-subj=docTable] tbody tr"
# What a saved search, a table, a bar chart or a note renders when it has data.
CONTENT = f"{SEARCH_ROW}, .tableVisCell, .series rect:visible, [data-test-subj=markdownBody]"
ERROR = ".euiToast--danger, .visError, .embPanel__error"


@pytest.fixture(scope="module")
def collection(server):
    """The name of a collection in which every object has data. Its objects are imported."""
    scope = Scope(f"t{secrets.token_hex(4)}", unrestricted=True)
    fine = {"outcome": "imposed", "penalty_kind": "fine", "amount": 12_000}
    index_submissions(
        scope,
        make_text_submission("first", FIRST_INSTANCE),
        make_text_submission("appeal", APPEAL),
        make_text_submission("citing", CITING_RULING),
        make_text_submission("late", LATE_CLAIM, date="2023-01-01", **fine),
        Submission("cut.pdf", b"%PDF-1.7 cut", "cut.pdf"),
    )
    run_cli_json("dashboards", "import", "-c", scope.collection, env={"PRECEDENTES_PUBLIC_URL": server})
    run_cli_json("dashboards", "refresh", "-c", scope.collection)
    yield scope.collection
    catalog.drop_collection(scope.collection)


@pytest.fixture(scope="module")
def page(browser, collection, server, api):  # noqa: F811
    """A page that is signed in to Dashboards and to the reader, in a browser in Brazil."""
    config, headers = get_settings(), {"osd-xsrf": "true", "securitytenant": "global"}
    if config.dashboards_user:
        credentials = f"{config.dashboards_user}:{config.dashboards_password.get_secret_value()}"
        headers["authorization"] = f"Basic {b64encode(credentials.encode()).decode()}"
    context = browser.new_context(
        viewport={"width": 1600, "height": 2000}, locale="pt-BR", timezone_id="America/Sao_Paulo"
    )
    session = {"token": api.headers["Authorization"].removeprefix("Bearer ")}
    assert context.request.post(
        f"{server}/v1/session", data=session, headers={"X-Requested-With": "precedentes"}
    ).ok
    dashboards_page = context.new_page()
    dashboards_page.set_extra_http_headers(headers)
    dashboards_page.set_default_timeout(120_000)
    yield dashboards_page
    for saved in build_saved_objects(collection, server):
        context.request.delete(
            f"{DASHBOARDS_URL}/api/saved_objects/{saved['type']}/{saved['id']}", headers=headers
        )
    context.close()


def open_object(page, collection, kind, name):
    page.goto("about:blank")  # within one application, the previous object's content would remain at first
    page.goto(f"{DASHBOARDS_URL}/app/{PATH_BY_TYPE[kind]}/{quote(build_index_name(collection, kind, name))}")
    page.locator(CONTENT).first.wait_for()


def submit_query(page, text):
    page.locator("[data-test-subj=queryInput]").fill(text)
    page.locator("[data-test-subj=queryInput]").press("Enter")


@pytest.mark.parametrize("name", load_object_specs()["dashboards"])
def test_every_panel_of_a_dashboard_shows_data(page, collection, name):
    open_object(page, collection, "dashboard", name)
    panels = page.locator("[data-test-subj=embeddablePanel]")
    expect(panels).to_have_count(sum(len(row) for _, row in load_object_specs()["dashboards"][name]["rows"]))
    for panel in panels.all():
        panel.scroll_into_view_if_needed()
        expect(panel.locator(CONTENT).first).to_be_visible()
    expect(page.locator(ERROR)).to_have_count(0)


@pytest.mark.parametrize("name", load_object_specs()["searches"])
def test_a_saved_search_shows_its_columns_in_discover(page, collection, name):
    open_object(page, collection, "search", name)
    expect(page.locator(".globalFilterItem-isWarning")).to_have_count(0)
    for column in load_object_specs()["searches"][name]["columns"]:
        expect(page.locator(f"[data-test-subj=docTableHeader-{column}]")).to_be_visible()
    expect(page.locator(ERROR)).to_have_count(0)


def test_a_process_number_selects_its_precedents(page, collection):
    open_object(page, collection, "dashboard", "precedents")
    submit_query(page, PROCESS_NUMBER)
    process_cells = page.locator(f"{SEARCH_ROW} td:nth-child(2)")
    expect(process_cells.filter(has_not_text=PROCESS_NUMBER)).to_have_count(0)
    expect(process_cells.first).to_contain_text(PROCESS_NUMBER)


def test_the_best_passage_comes_first_and_its_link_opens_the_reader_there(page, collection):
    open_object(page, collection, "search", "passages")
    submit_query(page, "falta de caixa para pagar contadores")
    best_row = page.locator(SEARCH_ROW).first
    expect(best_row).to_contain_text("pagar o contador")
    with page.context.expect_page() as new_tab:
        best_row.get_by_role("link", name="Ler").click(modifiers=["ControlOrMeta"])
    expect(new_tab.value.locator("mark.current", has_text="pagar o contador")).to_be_in_viewport()
