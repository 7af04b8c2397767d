"""Tests of a hit's record, sanctions and links, and of `fetch_document_citations`."""

import json
import secrets
import subprocess

import pytest
from opensearchpy import Transport

from precedentes_core.domain.ids import compute_source_key
from precedentes_core.domain.scope import Scope
from precedentes_core.stores import catalog, opensearch
from precedentes_core.stores.queries import match_all_of
from search.citations import fetch_document_citations, fetch_first_cases, fetch_link_fields
from search.engine import search_cases
from search.request import SearchRequest
from tests.support.documents import index_submissions, make_text_submission, search_document_ids, search_hits
from tests.support.processes import CLI_COMMAND
from tests.support.rulings import APPEAL, CITING_RULING, FIRST_INSTANCE

RESTRICTED = {"access": "restrito", "units": ["COFIS"]}
QUERY = "falta de caixa para pagar o contador"


@pytest.fixture(scope="module")
def rulings(workers):
    """A public reader's scope on rulings that arrived in reverse order, two of them restricted."""
    scope = Scope(f"t{secrets.token_hex(4)}", unrestricted=True)
    index_submissions(
        scope,
        make_text_submission("citing", CITING_RULING, custom_fields={"setor": "Obras", "lote": [7, 8]}),
        make_text_submission("restricted-citing", CITING_RULING.replace("2034/20", "2034/21"), **RESTRICTED),
        make_text_submission("appeal", APPEAL, custom_fields={"setor": "Saúde", "lote": 7}),
        make_text_submission("restricted-appeal", APPEAL.replace("2033", "2034"), **RESTRICTED),
    )
    index_submissions(scope, make_text_submission("first", FIRST_INSTANCE))
    yield Scope(scope.collection)
    catalog.drop_collection(scope.collection)


def fetch_linked_ids(scope, document_id):
    generation = catalog.load_collection(scope.collection).current
    citations = fetch_document_citations(scope, generation, compute_source_key(document_id)).model_dump()
    return [
        [ruling["document_id"] for ruling in citations[name]] for name in ("cites", "cited_by", "history")
    ]


def test_links_are_resolved_under_the_scope_of_the_reader(rulings):
    assert fetch_linked_ids(rulings, "first") == [[], ["citing"], ["appeal"]]
    hit = search_hits(rulings, QUERY)[0]
    assert (hit.document_id, hit.cited_by_count, [r.document_id for r in hit.history]) == (
        "first",
        1,
        ["appeal"],
    )

    member = Scope(rulings.collection, ("COFIS",))
    _, cited_by, history = fetch_linked_ids(member, "first")
    assert (set(cited_by), history) == ({"citing", "restricted-citing"}, ["appeal", "restricted-appeal"])
    hit = search_hits(member, QUERY)[0]
    assert (hit.cited_by_count, [ruling.document_id for ruling in hit.history]) == (2, history)


def test_no_list_ends_at_the_page_size(rulings, monkeypatch):
    member = Scope(rulings.collection, ("COFIS",))
    expected = fetch_linked_ids(member, "first")
    monkeypatch.setattr("search.citations.LINK_PAGE_SIZE", 1)
    assert fetch_linked_ids(member, "first") == expected
    assert [ruling.document_id for ruling in search_hits(member, QUERY)[0].history] == expected[2]


def test_two_hits_of_one_matter_are_in_the_history_of_each_other(rulings):
    hits = search_hits(rulings, expression="Abel")
    assert {hit.document_id: [ruling.document_id for ruling in hit.history] for hit in hits} == {
        "first": ["appeal"],
        "appeal": ["first"],
    }


def test_the_command_lists_resolved_and_unresolved_citations(rulings):
    command = [*CLI_COMMAND, "citations", "citing", "--collection", rulings.collection]
    citations = json.loads(subprocess.check_output([*command, "--json"]))
    assert [(ruling["document_id"], ruling["court"]) for ruling in citations["cites"]] == [("first", "CVM")]
    assert len(citations["unresolved_keys"]) == 1 and citations["cited_by"] == citations["history"] == []


def test_a_hit_has_the_standing_sanction_and_the_section_of_each_passage(rulings):
    hit = search_hits(rulings, QUERY)[0]
    (row,) = hit.sanctions
    assert (row.party, row.outcome) == ("Abel Fictício Prado", "reduced")
    assert (row.amount_first_instance, row.amount_final) == (80_000, 30_000)
    assert [row.amount_final for row in hit.own_sanctions] == [80_000]
    assert hit.passages[0].section == "vote"


def test_sanction_rows_are_indexed_one_by_one(rulings):
    def count_cases(party, amount):
        row_query = match_all_of(
            {"match": {"standing_sanctions.party.words": party}},
            {"term": {"standing_sanctions.amount_final": amount}},
        )
        query = {"nested": {"path": "standing_sanctions", "query": row_query}}
        return opensearch.count_documents(catalog.load_collection(rulings.collection).current.index, query)

    assert count_cases("berta", 50_000) and not count_cases("berta", 30_000)


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"court": ["crsfn"]}, {"appeal"}),
        ({"rapporteur": ["clara ficticia"]}, {"first"}),
        ({"rapporteur": ["Clara Nunes"]}, set()),
        ({"custom_field": ["setor=saude"]}, {"appeal"}),
        ({"custom_field": ["setor=Saúde", "setor=Obras", "lote=8"]}, {"citing"}),
        ({"custom_field": ["lote=Obras"]}, set()),
    ],
)
def test_filters_on_the_record(rulings, filters, expected):
    assert set(search_document_ids(rulings, "multa", filters=filters)) == expected


def test_include_text_false_omits_only_the_text(rulings):
    full, short = (
        search_cases(rulings, SearchRequest(text=QUERY, include_text=flag)).model_dump()["hits"][0]
        for flag in (True, False)
    )
    assert len(full.pop("text")) == short["text_length"] and full == short


def test_one_request_fetches_the_links_of_a_page_and_not_its_own_cases(rulings, monkeypatch):
    generation = catalog.load_collection(rulings.collection).current
    page = [
        fetch_first_cases(rulings, generation, compute_source_key(name))[0] for name in ("first", "citing")
    ]
    responses, perform_request = [], Transport.perform_request

    def record_response(*args, **kwargs):
        responses.append(perform_request(*args, **kwargs))
        return responses[-1]

    monkeypatch.setattr(Transport, "perform_request", record_response)
    assert [fields["cited_by_count"] for fields in fetch_link_fields(rulings, generation, page)] == [1, 0]
    (response,) = responses
    (hit,) = response["hits"]["hits"]
    assert "_source" not in hit and hit["fields"]["id"][0].startswith(compute_source_key("appeal"))
