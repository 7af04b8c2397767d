"""The latency of each API route."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import httpx

from benchmarks.latency.inputs import RoundInputs
from benchmarks.latency.table import LatencyTable, require_coverage
from benchmarks.stack import Stack

TEAM = {"advisers": [{"name": name, "capacity": 1} for name in ("Ana", "Rui", "Eva")]}
PAGE_OPTIONS = {"facets": True, "include_text": False}  # what the web page sends
PRICES = b"date,index\n2000-01-01,100\n2020-01-01,330\n"

EXCLUDED_ROUTES = {
    "They start a job, which another benchmark or a command times": (
        "POST refit",
        "POST groups",
        "POST groups/parts",
        "POST rules",
        "POST retries",
    ),
    "They change the collection's data or ranking for good": (
        "POST cases/{case_id}/corrections",
        "DELETE cases/{case_id}/corrections/{key}",
        "PUT rules/{rule_id}",
    ),
    "They touch one row, whatever the collection": (
        "POST session",
        "DELETE session",
        "POST tokens",
        "DELETE tokens/{name}",
    ),
}


@dataclass(frozen=True)
class RouteCall:
    route: str  # the method, and the path after `/v1/` as the OpenAPI document spells it
    variant: str = ""
    json: object = None
    files: dict[str, Any] | None = None
    path_values: dict[str, object] = field(default_factory=dict)
    writes: bool = False  # or needs what an earlier call wrote

    @property
    def name(self) -> str:
        return f"`{self.route.replace(' ', ' /v1/')}`{self.variant and f', {self.variant}'}"


def check_coverage(stack: Stack, inputs: RoundInputs) -> None:
    paths = stack.send_request("GET", "/v1/openapi.json")["paths"]
    require_coverage(
        "routes",
        {f"{method.upper()} {path.removeprefix('/v1/')}" for path in paths for method in paths[path]},
        {call.route for call in _iter_calls(inputs)}.union(*EXCLUDED_ROUTES.values()),
    )


def measure_routes(table: LatencyTable, stack: Stack, collection: str, rounds: Sequence[RoundInputs]) -> None:
    durations, failures = defaultdict(list), {}
    with httpx.Client(
        base_url=f"{stack.url}/v1",
        headers={"Authorization": f"Bearer {stack.token}"},
        params={"collection": collection},
        timeout=600,
        trust_env=False,
    ) as api:
        for inputs in rounds:
            path_values = {"case_id": inputs.hit["id"], "document_id": inputs.hit["document_id"]}
            for call in _iter_calls(inputs):
                if not table.is_selected(call.name, writes=call.writes):
                    continue
                method, path = call.route.format_map(defaultdict(str, path_values | call.path_values)).split(
                    " ", 1
                )
                start = time.perf_counter()
                response = api.request(method, path, json=call.json, files=call.files)
                durations[call.name].append(time.perf_counter() - start)
                if response.is_error or (response.status_code == 202 and not call.writes):
                    failures[call.name] = f"{response.status_code} {response.text}"
                elif call.route == "POST saved-searches":
                    path_values["search_id"] = response.json()["id"]
    for name, seconds in durations.items():
        table.print_failure(name, failures[name]) if name in failures else table.print_row(name, seconds)


def _iter_calls(inputs: RoundInputs) -> Iterator[RouteCall]:
    """Yield the calls of one round. The writes come last, so that no read waits for their indexing."""
    for iter_calls in (_iter_lookups, _iter_searches, _iter_file_queries, _iter_analyses, _iter_writes):
        yield from iter_calls(inputs)


def _iter_lookups(inputs: RoundInputs) -> Iterator[RouteCall]:
    for path in ("health", "ready", "session", "me", "tokens", "audit", "metrics", "collections"):
        yield RouteCall(f"GET {path}")
    for path in ("documents", "signals", "profiles", "rules", "price-index", "groups", "map"):
        yield RouteCall(f"GET {path}")
    for path in ("documents", "document-cases", "citations"):
        yield RouteCall(f"GET {path}/{{document_id}}")
    yield RouteCall("GET jobs/{kind}", path_values={"kind": "groups"})
    yield RouteCall("GET groups/{number}/cases", path_values={"number": inputs.number + 1})
    for part in ("", "/document", "/original", "/citation", "/corrections", "/cited-by"):
        yield RouteCall(f"GET cases/{{case_id}}{part}")
    yield RouteCall("POST cases/{case_id}/reader", json={"text": inputs.keywords})
    yield RouteCall("POST cases/{case_id}/matches", json={"text": inputs.legal_point})
    yield RouteCall("POST judgements/lookup", json={"like": inputs.hit["id"]})


def _iter_searches(inputs: RoundInputs) -> Iterator[RouteCall]:
    queries = {
        "keywords": {"text": inputs.keywords},
        "a legal point": {"text": inputs.legal_point},
        "a report": {"text": inputs.report},
        "an indexed case": {"like": inputs.hit["id"]},
        "an expression": {"expression": inputs.expression},
        "an expression by date": {"expression": inputs.expression, "sort": "date"},
        "browsing by date": {"sort": "date", "top": 20, "offset": 20 * inputs.number},
        "browsing by citations": {"sort": "citations", "top": 20, "offset": 20 * inputs.number},
    }
    for variant, query in queries.items():
        yield RouteCall("POST search", variant, query | PAGE_OPTIONS)
    infraction = {"title": inputs.hit["title"], "text": inputs.hit["text"]}
    yield RouteCall("POST search/infraction", json={"infraction": infraction} | PAGE_OPTIONS)
    yield RouteCall("POST precedents/{document_id}")
    yield RouteCall("POST cases/{case_id}/authorities", json={"text": inputs.legal_point})


def _iter_file_queries(inputs: RoundInputs) -> Iterator[RouteCall]:
    uploads = {suffix: {"file": (path.name, path.read_bytes())} for suffix, path in inputs.files.items()}
    for suffix, upload in uploads.items():
        yield RouteCall("POST search/file", f"a whole ruling as {suffix.upper()}", files=upload)
    for path in ("search/split", "outlook/file", "precedent-table", "precedent-table/docx", "draft-check"):
        yield RouteCall(f"POST {path}", "a whole ruling as PDF", files=uploads["pdf"])


def _iter_analyses(inputs: RoundInputs) -> Iterator[RouteCall]:
    like = {"like": inputs.hit["id"]}
    yield RouteCall("POST outlook", "an indexed case", like)
    yield RouteCall("POST outlook", "a report", {"text": inputs.report})
    yield RouteCall("POST outlook", "by features", {"text": inputs.report, "method": "features"})
    for name, value in (
        ("provision", inputs.provision),
        ("charge", inputs.keywords),
        ("party", inputs.party),
    ):
        yield RouteCall("POST sentencing", f"a {name}", {name: value})
    yield RouteCall("POST map/locate", json=like)
    yield RouteCall("POST divergences", json={})
    for path in ("backlog/shares", "backlog/workbook"):
        yield RouteCall(f"POST {path}", json=TEAM | {"filters": {"outcome": [inputs.backlog_outcome]}})
    for kind in ("docx", "xlsx"):
        export = {"case_ids": inputs.other_case_ids}
        yield RouteCall("POST exports/{format}", kind.upper(), export, path_values={"format": kind})


def _iter_writes(inputs: RoundInputs) -> Iterator[RouteCall]:
    def build_call(route: str, body: object = None, variant: str = "", **options: Any) -> RouteCall:
        return RouteCall(route, variant, body, writes=True, **options)

    judged_id, name = inputs.other_case_ids[0], f"timed-{time.time_ns()}"
    yield build_call("POST judgements", {"like": inputs.hit["id"], "case_id": judged_id, "relevant": True})
    yield build_call("POST saved-searches", {"name": name, "query": {"text": inputs.keywords}})
    yield build_call("GET saved-searches")
    yield build_call("POST saved-searches/{search_id}/seen", {})
    yield build_call("DELETE saved-searches/{search_id}")
    yield build_call("POST reversals/seen", {"case_id": judged_id})
    proposal = {"profile": "case", "weights": {"bm25": inputs.number + 1, "lsa": 2}}
    yield build_call("POST tuning/preview", proposal)
    profile = {"name": name}
    yield build_call("POST profiles/{name}/versions", proposal, path_values=profile)
    yield build_call("POST profiles/{name}/versions", proposal, "a second one", path_values=profile)
    yield build_call("POST profiles/{name}/rollback", path_values=profile)
    yield build_call("DELETE profiles/{name}", path_values=profile)
    yield build_call("PUT price-index", files={"file": ("prices.csv", PRICES)})
    yield build_call("DELETE price-index")
    # Deleted bytes stay deleted, so each document differs.
    texts = {f"{name}-{number}.txt": f"{name}-{number}\n{inputs.report}" for number in range(3)}
    put_id, batch_id, upload_id = texts
    document = {"document_id": put_id}
    yield build_call(
        "PUT documents/{document_id}", files={"file": (put_id, texts[put_id])}, path_values=document
    )
    yield build_call("PATCH documents/{document_id}", {"metadata": {"title": name}}, path_values=document)
    yield build_call("POST batches", {"documents": [{"id": batch_id, "text": texts[batch_id]}]})
    yield build_call("POST uploads", files={"files": (upload_id, texts[upload_id])})
    for document_id in texts:
        yield build_call("DELETE documents/{document_id}", path_values={"document_id": document_id})
