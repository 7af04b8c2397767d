"""Tests of the migration of a collection from stored format 1.

`format-1/rulings.json` has the mapping, rows and originals that commit 56ac087 stored for made-up documents.
`ruling` is one case there, with a corrected outcome and a relevance mark. The others each have an imported
outcome, under a process key that is now spelled differently. Never regenerate it with a later version.
"""

import json
from pathlib import Path

import pytest

from indexer.cases.outcome_import import import_outcomes
from indexer.maintenance.consistency import check_consistency
from indexer.maintenance.migration import migrate_collection
from indexer.parser.documents import PARSER_VERSION
from precedentes_core.errors import Unavailable
from precedentes_core.stores import cases, catalog, opensearch, originals, schemas
from precedentes_core.stores.queries import MATCH_ALL
from precedentes_core.stores.repository import Repository
from precedentes_core.stores.source_registry import get_source_registry
from precedentes_core.stores.user_data import build_kind_query, get_user_data
from search.evaluation.judgements import MAX_GRADE, load_benchmark
from tests.support.documents import search_document_ids
from tests.support.processes import wait_until

FIXTURE = json.loads((Path(__file__).with_name("format-1") / "rulings.json").read_bytes())
(OLD_CASE_ID,) = (case["id"] for case in FIXTURE["cases"] if case["document_id"] == "ruling")


def write_rows(alias, rows, id_field):
    opensearch.write_bulk(
        [({"index": {"_index": alias, "_id": row[id_field]}}, row) for row in rows], refresh=True
    )


def get_mapping(generation):
    return opensearch.get_client().indices.get_mapping(index=generation.index)[generation.index]["mappings"]


@pytest.fixture
def collection(scope):
    """A collection with the fixture's mapping, cases and user data, but no sources for workers to index."""
    collection = catalog.ensure_collection(scope.collection)
    generation, definition = collection.current, schemas.load_index_definition("infractions")
    definition["mappings"] |= {"_meta": {"format": 1}, "properties": FIXTURE["properties"]}
    schemas.drop_index(",".join(generation.indexes))
    schemas.create_index(generation.index, definition, [generation.write_alias])
    write_rows(generation.write_alias, FIXTURE["cases"], "id")
    write_rows(get_user_data(scope.collection).name, FIXTURE["entries"], "key")
    return collection.copy_with_changes(format=1)


def test_workers_migrate_a_collection_while_it_is_searched(api, scope, collection):
    originals.store_originals(
        scope.collection, {name: text.encode() for name, text in FIXTURE["originals"].items()}
    )
    catalog.get_catalog().put_rows([collection])
    registry = get_source_registry(scope.collection)
    write_rows(registry.name, FIXTURE["ledger"], "key")

    def search_and_check_progress():
        assert search_document_ids(scope, "ações em período vedado")[0] == "ruling"
        return all(row.settled and row.parser == PARSER_VERSION for row in registry.iter_rows())

    def send_request(method, path, **body):
        response = api.request(
            method, f"/v1{path}", params={"collection": scope.collection}, json=body or None
        )
        return response.raise_for_status().json()

    wait_until(search_and_check_progress)

    assert catalog.load_collection(scope.collection).format == schemas.FORMAT
    assert not check_consistency(scope.collection).findings
    assert set(search_document_ids(scope, "multa", filters={"court": ["cvm"]})) == {"ruling"}
    parts = send_request("GET", "/document-cases/ruling")["cases"]
    part_ids = {part["id"] for part in parts}
    assert len(parts) > 1 and send_request("GET", f"/cases/{OLD_CASE_ID}")["id"] in part_ids
    assert {(part["amount"], part["amount_shared"]) for part in parts} == {(130_000, True)}
    assert list(load_benchmark(scope).qrels.values()) == [dict.fromkeys(part_ids, MAX_GRADE)]

    def get_amounts():
        names = ("office", "digits", "short-year")
        return [send_request("GET", f"/document-cases/{name}")["cases"][0]["amount"] for name in names]

    assert get_amounts() == [1000, 2000, 3000]
    import_outcomes(scope, b"processo,resultado,valor\nRJ2030/44,imposed,500\n", "outcomes.csv")
    # A refit may have just ended, and the API caches the previous generation for a second.
    wait_until(lambda: get_amounts() == [500, 2000, 3000])
    assert get_user_data(scope.collection).count_rows(build_kind_query("outcome")) == 3


def test_a_write_before_the_migration_extends_the_mapping_first(collection):
    record = next(cases.iter_cases(collection.current, MATCH_ALL))
    assert cases.update_cases(collection.current, [(record, record.case.copy_with_changes(court="CVM"))])
    assert opensearch.count_documents(collection.current.index, {"term": {"court": "CVM"}}) == 1
    mapping = get_mapping(collection.current)
    assert mapping["_meta"]["format"] == schemas.FORMAT
    assert (
        mapping["properties"].keys()
        == schemas.load_index_definition("infractions")["mappings"]["properties"].keys()
    )


@pytest.mark.parametrize("failing_method", ["upsert_rows", "delete_rows", "update_rows"])
def test_an_interrupted_migration_is_completed_by_the_next(collection, monkeypatch, failing_method):
    def raise_unavailable(*args, **kwargs):
        raise Unavailable("opensearch_unreachable", "Simulated outage.")

    with monkeypatch.context() as patch:
        patch.setattr(Repository, failing_method, raise_unavailable)
        with pytest.raises(Unavailable):
            migrate_collection(collection)
    migrate_collection(collection)

    records = get_user_data(collection.key).iter_rows(build_kind_query("outcome"))
    assert sorted(record.anchors for record in records) == [
        ("20302045", "rj203045", "203045"),
        ("42004", "404"),
        ("rj203044", "203044"),
    ]
