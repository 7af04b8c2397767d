"""Tests of the saved objects: their schemas, their queries on real OpenSearch, and their import."""

import json
from email import message_from_bytes

import pytest

from indexer.intake.models import Submission
from precedentes.dashboards.client import apply_settings, import_objects
from precedentes.dashboards.refresh import refresh_lists
from precedentes_core.errors import PrecedentesError
from precedentes_core.stores import catalog, precedent_lists
from precedentes_core.stores.opensearch import get_client
from tests.precedentes.dashboards.simulator import PUBLIC_URL, DashboardsSimulator, parse_search_source
from tests.support.documents import (
    LATE_CLAIM,
    LAUNDERING,
    LOW_RESERVES,
    NO_BIDDING,
    index_submissions,
    make_notice_html,
    make_text_submission,
)
from tests.support.processes import run_cli, run_cli_json
from tests.support.webhook_receiver import run_mock_receiver

COMMON_ATTRIBUTES = {"title", "description", "version", "kibanaSavedObjectMeta"}
SCHEMAS_BY_TYPE = {
    "index-pattern": ("7.6.0", {"title", "fields", "fieldFormatMap", "sourceFilters"}),
    "search": ("7.9.3", COMMON_ATTRIBUTES | {"hits", "columns", "sort"}),
    "visualization": ("7.10.0", COMMON_ATTRIBUTES | {"visState", "uiStateJSON"}),
    "dashboard": ("7.9.3", COMMON_ATTRIBUTES | {"hits", "panelsJSON", "optionsJSON", "timeRestore"}),
}
DEFAULT_DASHBOARDS = DashboardsSimulator("default")


def parse_pattern_fields(pattern):
    return {field["name"]: field for field in json.loads(pattern["fields"])}


@pytest.mark.parametrize(
    "saved", DEFAULT_DASHBOARDS.objects.values(), ids=lambda saved: saved["id"].split("-", 2)[2]
)
def test_saved_object_schema(saved):
    version, attributes = SCHEMAS_BY_TYPE[saved["type"]]
    assert saved.keys() == {"type", "id", "attributes", "references", "migrationVersion"}
    assert saved["migrationVersion"] == {saved["type"]: version}
    assert saved["attributes"].keys() == attributes
    assert all(
        DEFAULT_DASHBOARDS.objects[reference["id"]]["type"] == reference["type"]
        for reference in saved["references"]
    )
    if saved["type"] == "dashboard":
        panels = json.loads(saved["attributes"]["panelsJSON"])
        assert [panel["panelRefName"] for panel in panels] == [
            reference["name"] for reference in saved["references"]
        ]
        assert all(panel["gridData"]["i"] == panel["panelIndex"] for panel in panels)
        inner = [DEFAULT_DASHBOARDS.objects[reference["id"]] for reference in saved["references"]]
        assert {parse_search_source(e)["query"]["language"] for e in inner if e["references"]} == {
            parse_search_source(saved)["query"]["language"]
        }
    elif saved["references"]:
        fields = parse_pattern_fields(DEFAULT_DASHBOARDS.get_index_pattern(saved))
        aggs = json.loads(saved["attributes"].get("visState", '{"aggs": []}'))["aggs"]
        counted = [agg["params"]["field"] for agg in aggs if "field" in agg["params"]]
        counted += [field for field, _ in saved["attributes"].get("sort", ())]
        assert all(fields[name]["aggregatable"] for name in counted)
        assert fields.keys() >= set(saved["attributes"].get("columns", ()))


def test_rows_link_to_the_page():
    formats = json.loads(
        DEFAULT_DASHBOARDS.get_object("index-pattern-related")["attributes"]["fieldFormatMap"]
    )
    assert formats["case_id"]["params"]["urlTemplate"] == PUBLIC_URL + "/?like={{value}}&collection=default"
    assert (
        formats["precedent_id"]["params"]["urlTemplate"] == PUBLIC_URL + "/cases/{{value}}?collection=default"
    )


def test_every_saved_object_query_returns_the_expected_rows(scope):
    fined = {"outcome": "imposed", "penalty_kind": "fine"}
    restricted = {"access": "restrito", "units": ["COFIS"], "process_number": "4/24"}
    notice_html = make_notice_html("15414.600373/2021-23", LOW_RESERVES)
    index_submissions(
        scope,
        make_text_submission("late", LATE_CLAIM, date="2023-05-02", amount=8000, **fined),
        make_text_submission("later", f"Novo atraso. {LATE_CLAIM}", date="2024-05-02", amount=12000, **fined),
        make_text_submission("old", NO_BIDDING, date="2024-07-01", amount=900_000, currency="BRR", **fined),
        *(make_text_submission(name, LAUNDERING, **restricted) for name in ("closed", "closed copy")),
        *(Submission(name, notice_html, name) for name in ("notice.html", "copy.html")),
        Submission("cut.pdf", b"%PDF-1.7 cut", "cut.pdf"),
    )
    refresh_lists(scope.collection)
    simulator = DashboardsSimulator(scope.collection)

    simulator.assert_objects_match_indexes("infractions", "related", "ledger")

    ranked = simulator.fetch_rows("cases", "novos atrasos em sinistros")
    assert [row["document_id"] for row in ranked] == ["later", "late"]
    assert not ranked[0].keys() & {"terms", "embedding", "features", "vector_encoder"}
    assert {row["document_id"] for row in simulator.fetch_rows("decided")} == {"late", "later", "old"}
    # each pair of copies counts once
    assert simulator.fetch_counts("by_outcome") == {"imposed": 3, "pending": 2}
    assert {day[:4]: count for day, count in simulator.fetch_counts("by_year").items()} == {
        "2023": 1,
        "2024": 2,
    }
    assert simulator.fetch_counts("by_fine") == {"5 a 20 mil": 2}
    assert {
        (b["Média (R$)"]["value"], b["Maior (R$)"]["value"])
        for b in simulator.fetch_buckets("fine_by_norm").values()
    } == {(10000, 12000)}
    assert simulator.fetch_counts("by_status") == {"indexed": 7, "failed": 1}
    assert [row["document_id"] for row in simulator.fetch_rows("failures")] == ["cut.pdf"]
    for query_text in ("15414.600373/2021-23", "15414600373202123", "Processo 015414.600373/2021-23"):
        assert [row["rank"] for row in simulator.fetch_rows("precedents", query_text)] == [1, 2, 3]
    assert (
        simulator.fetch_rows("precedents", "15414.600373/2021-24")
        == simulator.fetch_rows("precedents", "sinistro")
        == []
    )


def test_a_date_query_finds_that_day_and_a_long_case_fails_no_search(scope):
    texts = {"2021-03-15": LATE_CLAIM, "2021-03-16": NO_BIDDING}
    index_submissions(scope, *(make_text_submission(date, text, date=date) for date, text in texts.items()))
    simulator = DashboardsSimulator(scope.collection)
    assert [row["document_id"] for row in simulator.fetch_rows("cases", "date:2021-03-15")] == ["2021-03-15"]

    long_case = {"document_id": "long", "text": "inexigibilidade " * 70_000}
    get_client().index(index=catalog.load_collection(scope.collection).current.index, body=long_case)
    assert [row["document_id"] for row in simulator.fetch_rows("cases", "inexigibilidade")] == ["long"]
    assert not any(
        "highlightAll" in parse_search_source(saved) for saved in simulator.get_objects_of_type("search")
    )


def test_a_locked_setting_is_reported_and_any_other_refusal_is_an_error():
    with run_mock_receiver(lambda post: (400, {}, b"Unable to update it because it is overridden")) as server:
        assert apply_settings(server.url) == {
            "dateFormat:tz": "UTC",
            "doc_table:highlight": False,
            "format:number:defaultLocale": "pt-br",
            "truncate:maxHeight": 320,
        }
        server.answer = lambda post: (404, {}, b"")
        with pytest.raises(PrecedentesError, match="dateFormat:tz"):
            apply_settings(server.url)


def parse_uploaded_file(post):
    form = message_from_bytes(f"content-type: {post.headers['content-type']}\r\n\r\n".encode() + post.body)
    (part,) = form.get_payload()
    assert part.get_param("name", header="content-disposition") == "file"
    assert part.get_filename().endswith(".ndjson")
    return part.get_payload()


def accept_import(post):
    if post.path.endswith("/settings"):
        return 200, {}, b'{"settings": {}}'
    return (
        200,
        {},
        json.dumps({"success": True, "successCount": len(parse_uploaded_file(post).splitlines())}).encode(),
    )


def test_the_import_needs_no_collection_and_sends_what_the_export_writes(services):
    env = {"PRECEDENTES_DASHBOARDS_USER": "ana", "PRECEDENTES_DASHBOARDS_PASSWORD": "made-up"}
    with run_mock_receiver(accept_import) as server:
        reply = run_cli_json("dashboards", "import", "--url", f"{server.url}/base/", "-c", "future", env=env)
    assert reply == {"imported": len(DEFAULT_DASHBOARDS.objects), "collections": ["future"]}
    assert precedent_lists.has_precedent_lists("future")
    precedent_lists.drop_precedent_lists("future")
    post, *changes = server.posts
    assert {change.path for change in changes} == {"/base/api/opensearch-dashboards/settings"}
    assert [json.loads(change.body)["changes"] for change in changes] == [
        {"dateFormat:tz": "UTC"},
        {"doc_table:highlight": False},
        {"format:number:defaultLocale": "pt-br"},
        {"truncate:maxHeight": 320},
    ]
    assert post.path == "/base/api/saved_objects/_import?overwrite=true"
    assert (post.headers["osd-xsrf"], post.headers["authorization"]) == ("true", "Basic YW5hOm1hZGUtdXA=")
    assert parse_uploaded_file(post) == run_cli("dashboards", "export", "-c", "future").stdout


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (
            200,
            '{"success": false, "successCount": 0, "errors": [{"id": "a", "error": {"type": "b"}}]}',
            "a: b",
        ),
        (200, '{"success": true, "successCount": 2}', "imported 2 of"),
        (200, "<html>Sign in</html>", "not that of an import"),
        (302, "", "not that of an import"),
        (401, "{}", "PRECEDENTES_DASHBOARDS_USER"),
        (503, "Not ready yet", "try again"),
    ],
)
def test_a_failed_import_reports_the_cause(status, body, cause):
    with (
        run_mock_receiver(lambda post: (status, {}, body.encode())) as server,
        pytest.raises(PrecedentesError, match=cause),
    ):
        import_objects(server.url, list(DEFAULT_DASHBOARDS.objects.values()))
