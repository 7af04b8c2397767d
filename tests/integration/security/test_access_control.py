"""Access-control tests that call every route with and without access to restricted documents.

The routes are called in three stages: without the restricted documents, with them, and after the models,
groups and rules are rebuilt with them in the collection.
"""

import json
import re
import secrets
from dataclasses import dataclass, field

import httpx
import pytest
from fastapi.routing import iter_route_contexts

from precedentes.api.app import create_app
from precedentes_core.domain.ids import compute_source_key
from precedentes_core.domain.scope import Scope
from precedentes_core.stores import catalog
from tests.integration.security import canary_corpus
from tests.integration.security.route_calls import CASE_ID_PLACEHOLDER, DEFAULT_PATH_PARAMS, ROUTE_CALLS
from tests.support.documents import LATE_CLAIM, index_submissions, make_text_submission
from tests.support.processes import wait_until

ROLE_BELOW = {"read": "monitor", "ingest": "read", "admin": "ingest", "overseer": "ingest"}
# These fields depend on the whole collection's term statistics; see docs/reference/security.md.
SCORE_FIELDS = {
    "score",
    "rank",
    "signals",
    "raw_scores",
    "weight",
    "exponent",
    "position",
    "similarity",
    "share",
    "probability",
    "nothing_to_pay",
}

ROUTES = {
    f"{method} {route.path_format}": route
    for route in iter_route_contexts(create_app().routes)
    for method in route.methods or ["GET"]
    if method != "HEAD"
}
COLLECTION_CALLS = [call for call in ROUTE_CALLS if call.role in ("read", "ingest", "admin")]
ACCESS_DEPENDENT_CALLS = [call for call in COLLECTION_CALLS if call.kind in ("reads", "changes")]


def parametrize_calls(calls):
    return pytest.mark.parametrize("call", calls, ids=lambda call: call.route)


@dataclass
class ResponseRecorder:
    """The responses to route calls on one collection, recorded by stage."""

    collection: str
    names: dict  # the value of each placeholder in the route calls
    answers: dict = field(default_factory=dict)

    def send_call(self, client, call, collection=None):
        def fill_placeholders(value):
            return json.loads(re.sub("<[a-z]+>", lambda match: self.names[match[0]], json.dumps(value)))

        method, pattern = call.route.split()
        return client.request(
            method,
            pattern.format(**fill_placeholders(DEFAULT_PATH_PARAMS | call.path)),
            params={"collection": collection or self.collection} | call.params,
            json=fill_placeholders(call.json),
            files=call.files,
        )

    def record_responses(self, stage, client, calls):
        self.answers |= {(stage, id(call)): self.send_call(client, call) for call in calls}

    def get_response(self, stage, call):
        return self.answers[stage, id(call)]

    def find_leaks(self, call, response):
        """Return the canaries and restricted ids in `response`, other than those that the caller sent."""

        def find_secrets(text):
            return canary_corpus.find_canaries(text) | {key for key in secret_keys if key in text}

        secret_keys = [
            compute_source_key(document.document_id)
            for document in canary_corpus.generate_restricted_documents()
        ]
        sent = f"{response.request.url} {json.dumps(call.json)} {call.files}"
        return find_secrets(
            f"{response.headers} {canary_corpus.extract_lowercase_text(response.content)}"
        ) - find_secrets(sent)


def normalize_response(response):
    """Return the status and body of `response` without scores, score order and file timestamps."""

    def remove_scores(value):
        if isinstance(value, dict):
            return {key: remove_scores(inner) for key, inner in value.items() if key not in SCORE_FIELDS}
        return sorted(map(remove_scores, value), key=str) if isinstance(value, list) else value

    if response.content and "json" in response.headers["content-type"]:
        return response.status_code, remove_scores(response.json())
    return response.status_code, re.sub(
        r"\d{4}-\d\d-\d\dt[\d:]+z", "", canary_corpus.extract_lowercase_text(response.content)
    )


@pytest.fixture(scope="module")
def recorder(client_as):
    scope = Scope(f"walk{secrets.token_hex(3)}", unrestricted=True)
    allowed_collections = (scope.collection,)
    outsider = client_as(role="admin", units=("CGJUL",), collections=allowed_collections)
    member = client_as(role="admin", units=(canary_corpus.UNIT,), collections=allowed_collections)
    index_submissions(scope, *canary_corpus.generate_public_documents())
    canary_corpus.run_jobs(scope, *canary_corpus.JOB_OPTIONS)
    located = outsider.post("/v1/map/locate", json={"text": LATE_CLAIM}).json()
    ruling_cases = outsider.get(f"/v1/document-cases/{canary_corpus.PUBLIC_RULING_ID}").json()["cases"]
    placeholder_values = {
        "<ruling>": ruling_cases[0]["id"],
        CASE_ID_PLACEHOLDER: "0" * 30,
        "<correction>": "unused",
        "<group>": str(located["number"]),
    }
    walk = ResponseRecorder(scope.collection, placeholder_values)
    walk.record_responses("absent", outsider, ACCESS_DEPENDENT_CALLS)

    index_submissions(scope, *canary_corpus.generate_restricted_documents())
    case = canary_corpus.add_correction_and_judgment(member, scope)
    (correction,) = member.get(f"/v1/cases/{case}/document").json()["corrections"]
    walk.names |= {CASE_ID_PLACEHOLDER: case, "<correction>": correction["key"]}
    walk.record_responses(
        "restricted",
        outsider,
        ACCESS_DEPENDENT_CALLS + [call for call in ROUTE_CALLS if call.kind == "claims"],
    )
    walk.record_responses("member", member, [call for call in ACCESS_DEPENDENT_CALLS if call.kind == "reads"])

    canary_corpus.run_jobs(scope, *canary_corpus.JOB_OPTIONS)
    wait_until(lambda: outsider.post("/v1/search", json={"text": "a"}).json()["generation"] > 2)
    walk.record_responses("refitted", outsider, COLLECTION_CALLS)
    walk.record_responses(
        "member", member, [call for call in ACCESS_DEPENDENT_CALLS if call.kind == "changes"]
    )
    yield walk
    catalog.drop_collection(scope.collection)


@pytest.fixture(scope="module")
def other_collection_admin(client_as):
    """A client that is an admin of every unit, in another collection."""
    scope = Scope(f"other{secrets.token_hex(3)}", unrestricted=True)
    index_submissions(scope, make_text_submission("a", LATE_CLAIM))
    yield client_as(role="admin", all_units=True, collections=(scope.collection,))
    catalog.drop_collection(scope.collection)


@pytest.fixture(scope="module")
def anonymous_client(server):
    with httpx.Client(base_url=server, timeout=120) as client:
        yield client


@pytest.fixture(scope="module")
def clients_by_role(client_as):
    return {role: client_as(role=role, all_units=True) for role in ROLE_BELOW.values()}


def test_every_route_has_a_call():
    assert {route for route in ROUTES if " /v1/" in route} == {call.route for call in ROUTE_CALLS}


def test_the_pages_are_the_same_for_everyone(recorder, anonymous_client, api):
    for route in (route for route in ROUTES if " /v1/" not in route):
        method, pattern = route.split()
        path = (
            f"{re.sub('{.*}', recorder.names[CASE_ID_PLACEHOLDER], pattern)}?collection={recorder.collection}"
        )
        assert anonymous_client.request(method, path).content == api.request(method, path).content, route


@parametrize_calls(ROUTE_CALLS)
def test_without_credentials_or_with_too_low_a_role(recorder, anonymous_client, clients_by_role, call):
    response = recorder.send_call(anonymous_client, call)
    assert not recorder.find_leaks(call, response)
    assert call.role == "nobody" or response.status_code == 401
    if lower := ROLE_BELOW.get(call.role):
        assert recorder.send_call(clients_by_role[lower], call).status_code == 403


@parametrize_calls([call for call in ROUTE_CALLS if call.role == "overseer"])
def test_a_limited_admin_cannot_call_global_admin_routes(recorder, other_collection_admin, client_as, call):
    for admin in (other_collection_admin, client_as(role="admin", units=(canary_corpus.UNIT,))):
        assert recorder.send_call(admin, call).status_code == 403


@parametrize_calls(COLLECTION_CALLS)
def test_a_token_for_another_collection_cannot_detect_that_this_one_exists(
    recorder, other_collection_admin, call
):
    response, missing_collection_response = (
        recorder.send_call(other_collection_admin, call),
        recorder.send_call(other_collection_admin, call, "nowhere"),
    )
    assert response.text.replace(recorder.collection, "nowhere") == missing_collection_response.text
    assert response.status_code == 404 or recorder.collection not in response.text


@parametrize_calls(COLLECTION_CALLS)
def test_an_outsider_receives_no_canary(recorder, call):
    for stage in ("refitted", *(["restricted"] if call.kind != "shared" else [])):
        response = recorder.get_response(stage, call)
        assert response.status_code < 500 and not recorder.find_leaks(call, response), stage


@parametrize_calls(ACCESS_DEPENDENT_CALLS)
def test_to_an_outsider_restricted_is_the_same_as_absent(recorder, call):
    assert normalize_response(recorder.get_response("restricted", call)) == normalize_response(
        recorder.get_response("absent", call)
    )


@parametrize_calls([call for call in ROUTE_CALLS if call.kind == "claims"])
def test_an_outsider_cannot_take_over_a_restricted_id(recorder, call):
    assert "That id cannot be used" in recorder.get_response("restricted", call).text


@parametrize_calls(ACCESS_DEPENDENT_CALLS)
def test_a_member_of_the_unit_does_find_it(recorder, call):
    response = recorder.get_response("member", call)
    assert response.is_success, response.text
    assert normalize_response(response) != normalize_response(recorder.get_response("restricted", call))


def test_the_models_that_serve_everyone_hold_no_canary(recorder):
    files = [
        path
        for path in catalog.load_collection(recorder.collection).current.directory.rglob("*")
        if path.is_file()
    ]
    model_text = "".join(canary_corpus.extract_lowercase_text(path.read_bytes()) for path in files)
    assert "sinistr" in model_text and not canary_corpus.find_canaries(model_text)


def test_every_canary_can_be_found(recorder):
    seen = {
        kind
        for call in ACCESS_DEPENDENT_CALLS
        for kind in recorder.find_leaks(call, recorder.get_response("member", call))
    }
    assert seen >= canary_corpus.CANARIES.keys()
