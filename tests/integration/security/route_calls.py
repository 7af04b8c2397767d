"""The requests that the access-control tests send to each API route.

A route that is missing from `ROUTE_CALLS` fails `test_access_control.py`.
"""

from dataclasses import dataclass, field
from typing import Literal

from tests.integration.security.canary_corpus import (
    BROKEN_FILE,
    PUBLIC_RULING_ID,
    SECRET_FILE,
    SECRET_NOTICE,
    SECRET_PROCESS,
    SECRET_TEXT,
)
from tests.support.documents import LATE_CLAIM
from tests.support.drafts import DRAFT

CASE_ID_PLACEHOLDER = "<case>"  # replaced by a restricted case's id


@dataclass(frozen=True)
class RouteCall:
    """A request to one route, with the role that it requires and its expected access behaviour.

    No response to an outsider may contain a canary. In addition, `kind` requires the following.

    `reads`: an outsider gets the same response as if the restricted documents did not exist, and a member of
    their unit gets a different one.

    `changes`: the same, but members send it last.

    `claims`: it submits under a restricted id, and so reveals that the id is taken, and nothing else.

    `shared`: everyone gets the same response, computed from public cases or from none.
    """

    route: str
    role: Literal["nobody", "monitor", "read", "ingest", "admin", "overseer"] = "read"
    kind: Literal["reads", "changes", "claims", "shared"] = "reads"
    path: dict = field(default_factory=dict)
    params: dict = field(default_factory=dict)
    json: object = None
    files: dict | None = None


FILE = ("novo.html", SECRET_NOTICE)
REPORT_FILE = ("relatorio.txt", f"Acusado de infração ao art. 7º da Lei 98.761/87. {SECRET_TEXT}".encode())
ALL_HITS_OPTIONS = {"top": 100, "facets": True}
TEAM = {"advisers": [{"name": "Ana", "capacity": 1}]}
WEIGHTS = {"profile": "keywords", "weights": {"bm25": 1}}
SAVED_SEARCH = {"search_id": "0" * 16}
PRICES = b"date,index\n2010-01-01,100\n2020-01-01,170\n"
QUERIES = [
    {"text": "zabumbeiro"},
    {"text": LATE_CLAIM},
    {"text": SECRET_PROCESS},
    {"text": LATE_CLAIM, "relevant": [CASE_ID_PLACEHOLDER]},
    {"like": CASE_ID_PLACEHOLDER},
    {"text": "demonstrações financeiras", "filters": {"court": ["CVM"]}},
    {"text": LATE_CLAIM, "filters": {"rapporteur": ["Tamborete"]}},
    {"expression": "zabumb$"},
    {"text": LATE_CLAIM, "filters": {"party": ["Quixarambeba"]}},
    {"text": LATE_CLAIM, "filters": {"norm": ["Lei 98.761/87"]}},
    {"text": LATE_CLAIM, "narrow": {"subject": ["Jabutiragem"]}},
    {"text": "zabumbeiro", "profile": "point"},
    {"text": "o dever de informar não cede à falta de recursos", "profile": "point"},
    {"text": "dever de informar", "profile": "report", "filters": {"section": ["vote"]}},
    {"expression": "informar ou caixa", "filters": {"section": ["vote"]}},
    {"sort": "date"},
    {"sort": "citations", "filters": {"penalty": ["fine"], "min_amount": 1}},
    {"expression": "zabumb$ ou multa", "sort": "citations"},
]

# Defaults for the path parameters that a call omits.
DEFAULT_PATH_PARAMS = {"case_id": CASE_ID_PLACEHOLDER, "document_id": SECRET_FILE}
PUBLIC_RULING_PATH = {"case_id": "<ruling>"}

ROUTE_CALLS = [
    *(
        RouteCall(f"GET /v1/{path}", "nobody", "shared")
        for path in ("health", "ready", "openapi.json", "session")
    ),
    RouteCall("GET /v1/session/provider", "nobody", "shared"),
    RouteCall("GET /v1/session/callback", "nobody", "shared"),
    RouteCall("POST /v1/session", "nobody", "shared", json={"token": "prc_wrong"}),
    RouteCall("DELETE /v1/session", "nobody", "shared"),
    RouteCall("GET /v1/me", "monitor", "shared"),
    RouteCall("GET /v1/metrics", "overseer"),
    RouteCall("GET /v1/audit", "overseer"),
    RouteCall("GET /v1/tokens", "overseer"),
    RouteCall("POST /v1/tokens", "overseer", json={"name": "wider", "all_units": True}),
    RouteCall("DELETE /v1/tokens/{name}", "overseer", path={"name": "owner"}),
    # Searching
    RouteCall("GET /v1/collections"),
    *(RouteCall("POST /v1/search", json=query | ALL_HITS_OPTIONS) for query in QUERIES),
    RouteCall("POST /v1/search/file", files={"file": FILE, "options": (None, '{"top": 100}')}),
    RouteCall("POST /v1/search/split", kind="shared", files={"file": FILE}),
    RouteCall(
        "POST /v1/search/infraction",
        json={"infraction": {"title": "", "text": SECRET_TEXT}} | ALL_HITS_OPTIONS,
    ),
    RouteCall("POST /v1/precedents/{document_id}"),
    RouteCall("GET /v1/citations/{document_id}"),
    RouteCall("GET /v1/citations/{document_id}", path={"document_id": PUBLIC_RULING_ID}),
    *(RouteCall(f"GET /v1/cases/{{case_id}}{part}") for part in ("", "/document", "/original", "/citation")),
    RouteCall("GET /v1/cases/{case_id}/corrections"),
    *(
        RouteCall(f"POST /v1/cases/{{case_id}}/{part}", json={"text": "prêmios"})
        for part in ("reader", "matches", "authorities")
    ),
    RouteCall("GET /v1/cases/{case_id}/cited-by"),
    RouteCall("POST /v1/cases/{case_id}/reader", path=PUBLIC_RULING_PATH, json={}),
    RouteCall("GET /v1/cases/{case_id}/cited-by", path=PUBLIC_RULING_PATH),
    RouteCall(
        "POST /v1/cases/{case_id}/authorities", path=PUBLIC_RULING_PATH, json={"text": LATE_CLAIM, "top": 100}
    ),
    *(
        RouteCall("POST /v1/exports/{format}", path={"format": f}, json={"case_ids": [CASE_ID_PLACEHOLDER]})
        for f in ("docx", "xlsx")
    ),
    # Saved searches. The first is saved before the restricted documents arrive, so they would be new.
    RouteCall("POST /v1/saved-searches", json={"name": "all", "query": {"sort": "date"}}),
    RouteCall("POST /v1/saved-searches", json={"name": "like", "query": {"like": CASE_ID_PLACEHOLDER}}),
    RouteCall("GET /v1/saved-searches"),
    RouteCall("POST /v1/saved-searches/{search_id}/seen", kind="shared", path=SAVED_SEARCH, json={}),
    RouteCall("DELETE /v1/saved-searches/{search_id}", kind="shared", path=SAVED_SEARCH),
    RouteCall("POST /v1/reversals/seen", json={"case_id": CASE_ID_PLACEHOLDER}),
    # Drafting
    *(RouteCall(f"POST /v1/precedent-table{part}", files={"file": REPORT_FILE}) for part in ("", "/docx")),
    *(
        RouteCall("POST /v1/draft-check", files={"file": file, "options": (None, '{"top": 10}')})
        for file in (REPORT_FILE, ("minuta.txt", DRAFT.encode()))
    ),
    # Groups and the map
    RouteCall("GET /v1/groups"),
    RouteCall("GET /v1/groups/{number}/cases", path={"number": "<group>"}, params={"top": 100}),
    RouteCall("GET /v1/map"),
    RouteCall("POST /v1/map/locate", json={"like": CASE_ID_PLACEHOLDER}),
    RouteCall("POST /v1/map/locate", json={"text": SECRET_TEXT, "top": 100}),
    RouteCall("POST /v1/backlog/shares", json=TEAM),
    RouteCall("POST /v1/backlog/workbook", json=TEAM),
    RouteCall("POST /v1/divergences", json={"top": 500}),
    RouteCall("POST /v1/groups/parts", kind="changes", json={"filters": {"subject": ["Jabutiragem"]}}),
    RouteCall("POST /v1/groups", "admin", "shared", json={"k": 5}),
    # Outcomes and rules
    *(
        RouteCall("POST /v1/outlook", json={"text": LATE_CLAIM, "method": method})
        for method in ("text", "features")
    ),
    RouteCall("POST /v1/outlook", json={"like": CASE_ID_PLACEHOLDER}),
    RouteCall("POST /v1/outlook/file", files={"file": FILE}),
    *(
        RouteCall("POST /v1/sentencing", json=body)
        for body in (
            {"provision": "Lei 98.761/87"},
            {"provision": "Lei 6.404/76, art. 176"},
            {"charge": "zabumbeiro"},
            {"party": "Quixarambeba"},
        )
    ),
    RouteCall("GET /v1/rules", kind="shared"),
    RouteCall("PUT /v1/rules/{rule_id}", "admin", "shared", {"rule_id": "0" * 20}, json={"decision": "kept"}),
    RouteCall("POST /v1/rules", "admin", "shared", json={}),
    RouteCall("PUT /v1/price-index", "admin", "shared", files={"file": ("ipca.csv", PRICES)}),
    RouteCall("GET /v1/price-index", kind="shared"),
    RouteCall("DELETE /v1/price-index", "admin", "shared"),
    # Judgements and tuning
    RouteCall(
        "POST /v1/judgements", json={"text": "prêmios", "case_id": CASE_ID_PLACEHOLDER, "relevant": True}
    ),
    RouteCall("POST /v1/judgements/lookup", json={"text": "prêmios"}),
    RouteCall("POST /v1/tuning/preview", "admin", json=WEIGHTS),
    RouteCall("GET /v1/signals", kind="shared"),
    RouteCall("POST /v1/profiles/{name}/versions", "admin", "shared", path={"name": "walked"}, json=WEIGHTS),
    RouteCall("POST /v1/profiles/{name}/rollback", "admin", "shared", path={"name": "walked"}),
    RouteCall("GET /v1/profiles", "admin", "shared"),
    RouteCall("DELETE /v1/profiles/{name}", "admin", "shared", path={"name": "walked"}),
    *(RouteCall("GET /v1/jobs/{kind}", kind="shared", path={"kind": kind}) for kind in ("refit", "groups")),
    RouteCall("POST /v1/refit", "admin", "shared"),
    # Documents
    RouteCall("GET /v1/documents"),
    RouteCall("GET /v1/documents", params={"status": "failed"}),
    RouteCall("GET /v1/documents/{document_id}"),
    RouteCall("GET /v1/document-cases/{document_id}"),
    RouteCall("PUT /v1/documents/{document_id}", "ingest", "claims", files={"file": FILE}),
    RouteCall("POST /v1/uploads", "ingest", "claims", files={"files": (SECRET_FILE, SECRET_NOTICE)}),
    RouteCall(
        "POST /v1/batches", "ingest", "claims", json={"documents": [{"id": BROKEN_FILE, "text": "Outro."}]}
    ),
    RouteCall("POST /v1/retries", "ingest", "changes"),
    RouteCall(
        "POST /v1/cases/{case_id}/corrections",
        "ingest",
        "changes",
        json={"kind": "outcome", "outcome": "acquitted"},
    ),
    RouteCall(
        "DELETE /v1/cases/{case_id}/corrections/{key}", "ingest", "changes", path={"key": "<correction>"}
    ),
    RouteCall(
        "PATCH /v1/documents/{document_id}", "ingest", "changes", json={"metadata": {"title": "Outro"}}
    ),
    RouteCall("DELETE /v1/documents/{document_id}", "ingest", "changes"),
]
