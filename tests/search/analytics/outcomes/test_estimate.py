import pytest
from pytest import approx

from precedentes.services import outcomes
from precedentes_core.stores import cases, catalog
from search.analytics.outcomes import precedents, text_neighbors
from search.analytics.outcomes.request import OutcomesRequest
from tests.support.documents import LATE_CLAIM, LAUNDERING, NO_BIDDING, make_notice_html, search_hits
from tests.support.outcome_formulas import assert_amounts_recomputable, assert_recomputable
from tests.support.processes import run_cli, run_cli_json


def list_document_ids(estimate):
    return sorted(precedent["document_id"].removesuffix("-again") for precedent in estimate["precedents"])


def list_amounts(summary):
    return sorted(point["amount"] for point in summary["points"])


def test_each_visible_decided_case_counts_once(request_estimate, client_as):
    estimate = request_estimate(text=LATE_CLAIM)
    assert list_document_ids(estimate) == [
        f"late-{end}" for end in (1, 2, 3, 4, "cancelled", "ufir", "unknown")
    ]
    assert {e["outcome"]: e["cases"] for e in estimate["outcomes"]} == {
        "imposed": 5,
        "upheld": 1,
        "overturned": 1,
    }
    assert (estimate["best"], estimate["most_likely"], estimate["worst"]) == (
        "overturned",
        "imposed",
        "upheld",
    )
    similarity = {p["document_id"]: p["similarity"] for p in estimate["precedents"]}
    upheld = next(
        outcome_summary for outcome_summary in estimate["outcomes"] if outcome_summary["outcome"] == "upheld"
    )
    assert upheld["share"] == approx(similarity["late-3"] / sum(similarity.values()))
    assert "late-secret" in list_document_ids(
        request_estimate(client_as(role="read", units=("COFIS",)), text=LATE_CLAIM)
    )


def test_a_cancelled_fine_is_zero_and_other_currencies_and_unknown_amounts_stay_out(request_estimate):
    estimate = request_estimate(text=LATE_CLAIM, limits={"accepts_at_least": 8000, "pays_at_most": 90_000})
    (brl_summary,) = estimate["amounts"]
    assert list_amounts(brl_summary) == [0, 10_000, 11_000, 12_000, 40_000]
    assert brl_summary["nothing_to_pay"] == approx(1 / 7, abs=0.02)  # of all seven, not of the five plotted
    assert (brl_summary["batna"]["utility"], brl_summary["watna"]["utility"]) == (0, -40_000)
    assert (brl_summary["clusters"][0]["low"], brl_summary["clusters"][0]["high"]) == (10_000, 12_000)
    assert 10_000 <= brl_summary["mlatna"]["amount"] <= 12_000
    assert brl_summary["zopa"] == {"low": 8000, "high": 40_000}
    assert (
        brl_summary["range"]["low"]
        == 0
        < brl_summary["range_if_paid"]["low"]
        < 11_000
        < brl_summary["range"]["high"]
    )
    assert "Too few amounts in UFIR" in estimate["warnings"][0] and "not known: 1" in estimate["warnings"][1]


def test_claimant_side_reverses_utility_and_limits_apply_only_to_their_currency(request_estimate):
    estimate = request_estimate(
        text=LATE_CLAIM, side="claimant", limits={"pays_at_most": 1, "currency": "ufir"}
    )
    (brl_summary,) = estimate["amounts"]
    assert (estimate["worst"], brl_summary["batna"]["utility"], brl_summary["watna"]["utility"]) == (
        "overturned",
        40_000,
        0,
    )
    assert brl_summary["zopa"] == {"low": 0, "high": 40_000}
    assert "The limits are in UFIR" in estimate["warnings"][-1]


@pytest.mark.parametrize(
    "text", [LAUNDERING, "Horas extras e adicional noturno devidos ao vigia da fábrica."]
)
def test_too_few_similar_cases_give_no_number(request_estimate, text):
    estimate = request_estimate(text=text)
    assert not estimate["enough"] and "Too few similar cases" in estimate["warnings"][0]
    assert not (estimate["outcomes"] or estimate["amounts"] or estimate["most_likely"])


@pytest.mark.parametrize("method", ["text", "features"])
def test_own_process_and_later_cases_are_left_out(request_estimate, outcomes_scope, method):
    query_hit = next(hit for hit in search_hits(outcomes_scope, LATE_CLAIM, top=20) if hit.process_number)
    result = list_document_ids(request_estimate(like=query_hit.id, method=method))
    assert "late-3" in result and not {"late-2", "late-pending", "late-secret"} & set(result)
    assert list_document_ids(
        request_estimate(like=query_hit.id, method=method, filters={"date_to": "2021-01-01"})
    ) == [
        "late-1",
        "late-4",
    ]


def test_price_index_adjusts_amounts_to_its_latest_date(request_estimate, outcomes_scope, api, reader):
    request_options = {"url": "/v1/price-index", "params": {"collection": outcomes_scope.collection}}
    table = {"file": ("ipca.csv", b"data;indice\n01/2020;100\n01/2022;150\n01/2025;300\n")}
    assert reader.put(**request_options, files=table).status_code == 403
    assert api.put(**request_options, files=table).is_success
    estimate = request_estimate(text=LATE_CLAIM)
    assert api.delete(**request_options).is_success
    assert list_amounts(estimate["amounts"][0]) == [0, 11_000 * 2, 12_000 * 2, 10_000 * 3, 40_000 * 3]
    assert_recomputable(estimate)
    assert estimate["amounts"][0]["valued_at"] == "2025-01-01"
    assert "lacks their date: 1" in estimate["warnings"][-1]
    assert request_estimate(text=LATE_CLAIM)["amounts"][0]["valued_at"] is None


def test_feature_matching_generalizes_up_the_norm_hierarchy_with_a_warning(
    request_estimate, outcomes_scope, reader
):
    estimate = request_estimate(text=NO_BIDDING, method="features", wanted=7)
    assert estimate["hierarchy"]["steps"] == [{"level": "article", "cases": 5}, {"level": "norm", "cases": 7}]
    assert "higher up, by norm" in estimate["warnings"][0] and len(estimate["precedents"]) == 7
    claimed = request_estimate(text="Sem normas.", method="features", objectives=["anulacao do contrato"])
    assert list_document_ids(claimed) == [f"bid-{number}" for number in range(5)]
    body_without_norms = {"text": "Sem normas.", "method": "features"}
    assert (
        "cites no norm"
        in reader.post(f"/v1/outlook?collection={outcomes_scope.collection}", json=body_without_norms).text
    )


def test_the_command_takes_text_a_document_or_a_file(outcomes_scope, tmp_path):
    collection_arguments = ("--collection", outcomes_scope.collection)
    output = run_cli("outcomes", LATE_CLAIM, "--pays-at-most", "R$ 15.000,00", *collection_arguments).stdout
    assert "0.00 to 15,000.00" in output
    assert output.count("amount used") + output.count("amount unknown") == 8
    assert (
        run_cli_json("outcomes", "--like", "late-pending", *collection_arguments)["most_likely"] == "imposed"
    )
    (tmp_path / "new.html").write_bytes(make_notice_html("15414.600001/2024-01", LATE_CLAIM, NO_BIDDING))
    result = run_cli_json("outcomes", "--file", tmp_path / "new.html", *collection_arguments)["infractions"]
    assert [estimate["most_likely"] for estimate in result] == ["imposed", "acquitted"]


def test_a_ruling_never_counts_beside_the_infraction_it_decides(sample):
    generation = catalog.load_collection(sample.collection).current
    cases_by_id = {
        record.case.id: record.case for record in cases.iter_cases(generation, sample.build_search_filter())
    }
    fined_cases = [case for case in cases_by_id.values() if case.amount and not case.sanctions]
    for case in fined_cases[:6]:
        result = outcomes.estimate_for_case(
            sample, OutcomesRequest(like=case.id, method="features", wanted=200)
        )
        used = [cases_by_id[precedent.id] for precedent in result.precedents]
        notices, rulings = ({c.family for c in used if bool(c.sanctions) == kind} for kind in (False, True))
        assert notices and not notices & rulings


def test_the_command_reads_brazilian_amounts_and_refuses_ambiguous_ones(outcomes_scope):
    command = ("outcomes", LATE_CLAIM, "--collection", outcomes_scope.collection)
    estimate = run_cli_json(*command, "--accepts-at-least", "15000,50", "--pays-at-most", "30.000")
    assert estimate["amounts"][0]["zopa"] == {"low": 15_000.5, "high": 30_000}
    assert "ambiguous" in run_cli_json(*command, "--pays-at-most", "15,000")["error"]


def test_every_figure_on_the_sample_follows_from_the_response(sample, reader):
    generation = catalog.load_collection(sample.collection).current
    pending = [
        r.case.id
        for r in cases.iter_cases(generation, sample.build_search_filter())
        if r.case.outcome == "pending"
    ]
    estimates = [
        reader.post("/v1/outlook?collection=sample", json={"like": case_id}).json()
        for case_id in pending[:30]
    ]
    assert sum(bool(estimate["amounts"] and estimate["probability_model"]) for estimate in estimates) >= 10
    for estimate in estimates:
        assert_recomputable(estimate)


def test_precedents_among_long_texts_are_weighted_by_recency_without_a_regression(sample, monkeypatch):
    monkeypatch.setattr(precedents, "classify_text_length", lambda generation: "long")
    estimate = outcomes.estimate_for_case(sample, OutcomesRequest(text=LATE_CLAIM)).model_dump()
    rows = sorted((row for row in estimate["precedents"] if row["date"]), key=lambda row: row["date"])
    recencies = [row["recency"] for row in rows]
    assert recencies == sorted(recencies) and recencies[0] < recencies[-1] <= 1
    assert estimate["probability_model"] is None
    assert_amounts_recomputable(
        estimate["amounts"][0], estimate["precedents"], "payer", text_neighbors.MIN_EFFECTIVE_RULINGS
    )
