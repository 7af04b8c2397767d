import pytest
from openpyxl import load_workbook

from indexer.intake import dispatch, updates
from precedentes_core.errors import InvalidInput
from precedentes_core.stores.user_data import get_user_data
from search.evaluation.qrels import read_beir, read_records
from tests.support.documents import (
    LATE_CLAIM,
    NO_BIDDING,
    index_submissions,
    make_text_submission,
    search_hits,
)


def test_judgments_are_per_user_respect_access_and_are_deleted_with_their_document(scope, client_as, api):
    index_submissions(
        scope,
        make_text_submission("open", NO_BIDDING),
        make_text_submission("closed", LATE_CLAIM, access="restrito", units=["COFIS"]),
    )
    ids = {hit.document_id: hit.id for hit in search_hits(scope, "licitação sinistro")}
    unit_client, public_client, collection_arguments = (
        client_as(units=("COFIS",)),
        client_as(),
        {"collection": scope.collection},
    )

    def post_judgment(client, document, relevant, **query):
        body = (query or {"text": "Sem  licitação"}) | {"case_id": ids[document], "relevant": relevant}
        return client.post("/v1/judgements", params=collection_arguments, json=body)

    def get_judgments(client):
        return client.post(
            "/v1/judgements/lookup", params=collection_arguments, json={"text": "sem licitação"}
        ).json()["marks"]

    post_judgment(unit_client, "open", True), post_judgment(unit_client, "closed", False)
    assert (get_judgments(unit_client), get_judgments(public_client)) == (
        {ids["open"]: True, ids["closed"]: False},
        {},
    )
    assert post_judgment(public_client, "closed", True).status_code == 404
    assert post_judgment(public_client, "open", True, like=ids["closed"]).status_code == 404
    assert post_judgment(public_client, "open", True, text="a", expression="b").status_code == 422
    assert post_judgment(unit_client, "open", None).json()["marks"] == {ids["closed"]: False}

    post_judgment(unit_client, "open", True, like=ids["closed"])
    body = {"weights": {"bm25": 1}}
    restricted_admin = client_as(role="admin")
    assert (
        restricted_admin.post("/v1/tuning/preview", params=collection_arguments, json=body).json()["queries"]
        == 0
    )
    assert api.post("/v1/profiles/case/versions", params=collection_arguments, json=body).json()["versions"][
        0
    ]["measured"]

    tombstones = updates.delete_document(scope, "closed")
    dispatch.dispatch_sources(scope.collection, tombstones)
    list(dispatch.wait_for_sources(scope.collection, [row.key for row in tombstones]))
    assert {row.kind for row in get_user_data(scope.collection).iter_rows()}.isdisjoint(
        {"judgement", "probe"}
    )


def fill_in_grades(path, get_grade):
    book = load_workbook(path)
    for row in book.active.iter_rows(min_row=3):
        row[2].value = get_grade(row[5].value, row[6].value)
    book.save(path)


def test_from_no_labels_to_a_gold_standard(run_command, untuned_scope, case_ids, tmp_path):
    subjects = {case_id: document[:2] for document, case_id in case_ids.items()}
    collection_arguments, experts = (
        ("-c", untuned_scope.collection),
        ("--expert", "Ana Sá", "--expert", "Rui"),
    )
    with pytest.raises(InvalidInput, match="judged relevant yet"):
        run_command("evaluate", *collection_arguments)

    output, _ = run_command("gold", "sample", tmp_path, *experts, "--cases", 12, *collection_arguments)
    assert (output["pairs"], len(output["files"])) == (66, 2)
    with pytest.raises(InvalidInput, match="an expert's work"):
        run_command("gold", "sample", tmp_path, *experts, *collection_arguments)
    for path, top in zip(output["files"], (5, 3), strict=True):
        fill_in_grades(path, lambda a, b, top=top: top * (subjects[a] == subjects[b]))
    assert run_command("gold", "import", *output["files"], *collection_arguments) == (
        {"stored": 132, "unmatched": []},
        0,
    )
    (agreement,) = run_command("gold", "agreement", *collection_arguments)[0]["between"]
    assert (agreement["experts"], agreement["pairs"], agreement["kappa"]) == (["Ana Sá", "Rui"], 66, 1)
    assert 0.5 < agreement["weighted_kappa"] < 1

    stored, from_files = (
        run_command("evaluate", *labels, *collection_arguments)[0]
        for labels in (["--judged-only"], output["files"])
    )
    assert stored["metrics"] == pytest.approx(from_files["metrics"])
    assert stored["queries"] == 12
    assert run_command("evaluate", *collection_arguments)[0]["metrics"]["judged@10"] < 0.5

    profile_arguments = ("--profile", "case", "--profile", "keywords")
    (pooled,) = run_command(
        "gold", "pool", tmp_path, "--expert", "Rui", *profile_arguments, *collection_arguments
    )[0]["files"]
    fill_in_grades(pooled, lambda a, b: 3 * (subjects[a] == subjects[b]))
    run_command("gold", "import", pooled, *collection_arguments)
    compared, _ = run_command("evaluate", "--against", "keywords", *collection_arguments)
    assert [compared["systems"][s]["metrics"]["judged@10"] for s in ("search", "profile keywords")] == [1, 1]


def test_silver_labels_join_cases_by_a_provision_that_their_texts_no_longer_show(
    run_command, untuned_scope, case_ids, tmp_path
):
    output, _ = run_command("silver", tmp_path, "--any-citation", "-c", untuned_scope.collection)
    assert (output["labels"], output["cases"], output["queries"]) == ("provisions", 56, 56)
    assert not any("666" in record.text for record in read_records(tmp_path / "corpus.jsonl"))
    train, test = (read_beir(tmp_path, split).qrels for split in ("train", "test"))
    assert train.keys().isdisjoint(test)
    assert (train | test)[case_ids["d2-1"]].keys() == {case_ids[f"d2-{n}"] for n in range(3, 14, 2)}
