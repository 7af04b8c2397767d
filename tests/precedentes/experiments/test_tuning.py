import random
import time

import pytest
from pytest import approx

from precedentes.jobs import runner, store
from precedentes.jobs.kinds import remeasure
from precedentes_core.errors import InvalidInput
from precedentes_core.stores import catalog
from precedentes_core.stores.user_data import build_kind_query, get_user_data
from search.collection_config import get_collection_config
from search.evaluation import judgements, profile_versions
from search.evaluation.benchmark import QuerySpec
from search.evaluation.metrics import GradedRankings, compute_metric
from search.evaluation.qrels import read_beir
from search.profiles import BUILT_IN_PROFILES, Profile
from tests.support.processes import wait_until

POOR_PROFILE = Profile(weights={"encoder": 1})


def measure_api_ranking(api, scope, case_ids, qrels, metric="ndcg@10", **options):
    """Return the mean of `metric` over the API's search results for the queries in `qrels`."""
    time.sleep(catalog.CACHE_SECONDS)
    params = {"collection": scope.collection}
    responses = [api.post("/v1/search", params=params, json={"like": case_ids[q], **options}) for q in qrels]
    hits = [[hit["document_id"] for hit in response.json()["hits"]] for response in responses]
    return compute_metric(metric, GradedRankings.from_rankings(hits, list(qrels.values()))).mean()


def test_what_tune_predicts_is_what_the_api_returns_until_it_is_rolled_back(
    run_command, api, beir_directory, untuned_scope, case_ids
):
    profile_versions.save_profile(untuned_scope.collection, "case", POOR_PROFILE, "test", "")
    qrels = read_beir(beir_directory, "train").qrels
    tuned, _ = run_command("tune", beir_directory, "-c", untuned_scope.collection)
    assert tuned["version"] == 2 and tuned["change"]["significant"]
    assert tuned["cross_validated"] > tuned["metrics_before"]["ndcg@10"] + 0.05
    assert measure_api_ranking(api, untuned_scope, case_ids, qrels) == approx(tuned["metrics"]["ndcg@10"])

    assert run_command("rollback", "case", "-c", untuned_scope.collection)[0]["active"] == 1
    assert measure_api_ranking(api, untuned_scope, case_ids, qrels) == approx(
        tuned["metrics_before"]["ndcg@10"]
    )
    run_command("rollback", "case", "-c", untuned_scope.collection)
    assert get_collection_config(untuned_scope.collection).get_profile("case") == BUILT_IN_PROFILES["case"]
    with pytest.raises(InvalidInput, match="nothing to roll back"):
        run_command("rollback", "case", "-c", untuned_scope.collection)
    assert (
        run_command("rollback", "case", "--to", 2, "-c", untuned_scope.collection)[0]["profile"]
        == tuned["profile"]
    )


def test_gain_on_random_labels_is_not_significant_and_not_saved(
    run_command, untuned_scope, case_ids, tmp_path
):
    names, rng = sorted(case_ids), random.Random(0)
    lines = [f"{query} 0 {hit} 1\n" for query in names[::3] for hit in rng.sample(names, 3) if hit != query]
    (tmp_path / "qrels.txt").write_text("".join(lines))
    tuned, _ = run_command("tune", tmp_path / "qrels.txt", "--metric", "mAR", "-c", untuned_scope.collection)
    assert tuned["metrics"]["mar"] > tuned["cross_validated"]
    assert tuned["version"] is None
    assert not get_collection_config(untuned_scope.collection).profiles


def test_tune_counts_a_failed_query_as_a_miss_as_evaluate_does(run_command, untuned_scope, tmp_path):
    lines = [f"d{subject}-0 0 d{subject}-{number} 1\n" for subject in range(5) for number in range(1, 14)]
    (path := tmp_path / "qrels.txt").write_text("".join(lines) + "missing 0 d0-1 1\n")

    tuned, _ = run_command("tune", path, "--force", "-c", untuned_scope.collection)
    evaluated, _ = run_command("evaluate", path, "-c", untuned_scope.collection)

    assert tuned["queries"] == evaluated["queries"] == 6
    assert tuned["metrics"] == approx(evaluated["metrics"])
    assert tuned["failed"] == evaluated["failed"]
    assert tuned["failed"][0]["reason_details"]["code"] == "benchmark_query_empty"


def test_the_preview_is_what_the_saved_profile_then_gives(
    api, client_as, beir_directory, untuned_scope, case_ids
):
    qrels, params = read_beir(beir_directory, "train").qrels, {"collection": untuned_scope.collection}
    marks = [
        judgements.Judgment(
            question=QuerySpec(like=case_ids[query]), case_id=case_ids[hit], grade=5, author="a"
        )
        for query, relevant in qrels.items()
        for hit in relevant
    ]
    judgements.save_judgments(untuned_scope, marks)

    def post_preview(**weights):
        return api.post("/v1/tuning/preview", params=params, json={"weights": weights})

    first, second = (post_preview(bm25=1, encoder=weight, support=1).json() for weight in (0.2, 3))
    assert first["metrics"] != second["metrics"]
    assert first["metrics_before"]["ndcg@10"] == approx(
        measure_api_ranking(api, untuned_scope, case_ids, qrels)
    )
    body = {"weights": {"bm25": 1, "encoder": 3, "support": 1}, "note": "ensaio"}
    assert (
        client_as(role="ingest").post("/v1/profiles/case/versions", params=params, json=body).status_code
        == 403
    )
    saved = api.post("/v1/profiles/case/versions", params=params, json=body).json()
    assert saved["versions"][0]["measured"]["value"] == approx(second["metrics"]["ndcg@10"])
    assert measure_api_ranking(api, untuned_scope, case_ids, qrels) == approx(second["metrics"]["ndcg@10"])
    assert api.post("/v1/profiles/case/rollback", params=params).json()["active"] == 0
    assert all(
        400 <= response.status_code < 500
        for response in (post_preview(bm52=1), post_preview(support=1), post_preview(bm25=-1))
    )


def test_a_profile_is_measured_again_after_a_refit_and_a_drop_is_reported(
    run_command, api, beir_directory, untuned_scope
):
    run_command("tune", beir_directory, "--force", "-c", untuned_scope.collection)
    assert not remeasure.is_due(catalog.load_collection(untuned_scope.collection))

    def refit_and_remeasure():
        store.wait_for_job(store.start_job(untuned_scope.collection, "refit"))
        assert remeasure.is_due(catalog.load_collection(untuned_scope.collection))
        runner.start_job_if_due(catalog.load_collection(untuned_scope.collection), "remeasure")
        wait_until(lambda: not remeasure.is_due(catalog.load_collection(untuned_scope.collection)))
        wait_until(lambda: not store.get_latest_job(untuned_scope.collection, "remeasure").is_active)
        return api.get("/v1/profiles", params={"collection": untuned_scope.collection}).json()["profiles"][0]

    unchanged_profile = refit_and_remeasure()
    assert not unchanged_profile["dropped"]
    assert unchanged_profile["versions"][0]["remeasured"]["change"]["gain"] == approx(0, abs=0.01)

    stored = get_user_data(untuned_scope.collection)  # as if every query had done better before the refit
    stored.put_rows(
        row.copy_with_changes(data=row.data | {"value": row.data["value"] + 0.1})
        for row in list(stored.iter_rows(build_kind_query("probe")))
    )
    assert refit_and_remeasure()["dropped"]
    assert run_command("profiles", "-c", untuned_scope.collection)[0]["profiles"][0]["dropped"]


def test_a_named_profile_is_deleted_with_its_versions_and_regression_queries(
    run_command, api, client_as, beir_directory, untuned_scope
):
    collection, params = untuned_scope.collection, {"collection": untuned_scope.collection}
    for name in ("trial", "trial-2"):
        run_command("tune", beir_directory, "--force", "--name", name, "--max-queries", 5, "-c", collection)

    def list_stored_names():
        return {
            row.key.split(":")[1] for row in get_user_data(collection).iter_rows(build_kind_query("probe"))
        }

    assert client_as(role="ingest").delete("/v1/profiles/trial", params=params).status_code == 403
    assert api.delete("/v1/profiles/trial", params=params).status_code == 204
    assert list_stored_names() == {"trial-2"}
    assert api.post("/v1/search", params=params, json={"text": "obra", "profile": "trial"}).is_client_error
    assert api.delete("/v1/profiles/trial", params=params).status_code == 404
    assert api.delete("/v1/profiles/case", params=params).json()["code"] == "profile_built_in"

    remaining, _ = run_command("profiles", "--delete", "trial-2", "-c", collection)
    assert [history["name"] for history in remaining["profiles"]] == list(BUILT_IN_PROFILES)
    assert not list_stored_names() and not get_collection_config(collection).profiles
