"""Assertions that recompute an outcome estimate from its JSON, using the documented formulas.

They use no product code.
"""

from collections import Counter
from itertools import accumulate

from pytest import approx

EXEMPT_OUTCOMES = {"acquitted", "acquittal_upheld", "overturned", "time_barred", "denied"}


def assert_recomputable(estimate):
    rows = estimate["precedents"]
    for row in (*rows, *(result for _, result in list_results(rows))):
        factor = row["adjustment"]["factor"] if row["adjustment"] else 1
        expected = row["amount"] * factor if row["payment"] == "stated" else {"zero": 0}.get(row["payment"])
        assert row["amount_used"] == approx(expected, abs=0.006)
    if estimate["enough"]:
        assert_outcomes_recomputable(estimate)
    for summary in estimate["amounts"]:
        assert_amounts_recomputable(summary, rows, estimate["side"])


def list_results(rows):
    return [(row, result) for row in rows for result in row["results"]]


def get_relevance(row):
    return row["similarity"] * row["recency"]


def compute_share(rows, matches, applies=lambda result: True):
    groups = [(row, results) for row in rows if (results := list(filter(applies, row["results"])))]
    matching = sum(get_relevance(row) * sum(map(matches, results)) / len(results) for row, results in groups)
    return matching / sum(get_relevance(row) for row, _ in groups)


def find_quantile(amount_weights, level):
    amounts, weights = zip(*sorted(amount_weights), strict=True)
    totals = zip(amounts, accumulate(weights), strict=True)
    return next(amount for amount, total in totals if total >= (level - 1e-9) * sum(weights))


def assert_outcomes_recomputable(estimate):
    rows, model = estimate["precedents"], estimate["probability_model"]
    shares = {
        outcome: compute_share(rows, lambda result, outcome=outcome: result["outcome"] == outcome)
        for outcome in {result["outcome"] for _, result in list_results(rows)}
    }
    scores = shares
    if model:
        totals = Counter()
        for row in model["cases"]:
            totals[row["outcome"]] += row["weight"]
        scores = {key: max(model["floor"], total) ** model["exponent"] for key, total in totals.items()}
    for summary in estimate["outcomes"]:
        ids = [row["id"] for row, result in list_results(rows) if result["outcome"] == summary["outcome"]]
        assert (summary["cases"], summary["result_count"]) == (len(set(ids)), len(ids))
        assert summary["share"] == approx(shares.get(summary["outcome"], 0))
        assert summary["probability"] == approx(scores.get(summary["outcome"], 0) / sum(scores.values()))
    assert scores[estimate["most_likely"]] == approx(max(scores.values()))
    if estimate["penalty"]:
        chance = compute_share(rows, lambda r: r["penalized"], lambda r: r["penalized"] is not None)
        assert estimate["penalty"]["probability"] == approx(chance)


def assert_amounts_recomputable(summary, rows, side, min_effective_cases=3):
    unit = summary["currency"], summary["restitution"]
    paid = [
        (row, result)
        for row, result in list_results(rows)
        if result["payment"] == "stated"
        and (result["currency"] or "BRL", result["penalty_kind"] == "restitution") == unit
    ]
    zeros = [(row, result) for row, result in list_results(rows) if result["payment"] == "zero"]
    zero_share = compute_share(
        rows, lambda r: r["payment"] == "zero", lambda r: r["payment"] != "not_applicable"
    )
    assert summary["nothing_to_pay"] == approx(zero_share)

    for exponent in (8, 4, 2, 1):
        powers = {row["id"]: get_relevance(row) ** exponent for row, _ in paid}
        total = sum(powers.values())
        if total**2 / sum(power**2 for power in powers.values()) >= min_effective_cases - 1e-9:
            break
    assert summary["weight_exponent"] == exponent
    counts = Counter(row["id"] for row, _ in paid)
    if_paid = [(result["amount_used"], powers[row["id"]] / total / counts[row["id"]]) for row, result in paid]
    expected_points = [*if_paid, *[(0, 0)] * len(zeros)]
    assert [(p["amount"], p["weight"]) for p in summary["points"]] == [approx(p) for p in expected_points]
    assert [point["id"] for point in summary["points"]] == [row["id"] for row, _ in (*paid, *zeros)]
    mean = sum(amount * weight for amount, weight in if_paid)
    assert summary["expected"] == approx((1 - zero_share) * mean, abs=0.006)

    overall = [(0, zero_share), *((amount, (1 - zero_share) * weight) for amount, weight in if_paid)]
    for key, weighted in (("range", overall), ("range_if_paid", if_paid)):
        assert summary[key] == {"low": find_quantile(weighted, 0.1), "high": find_quantile(weighted, 0.9)}
    for cluster in summary["clusters"]:
        cluster_points = [pair for pair in overall if cluster["low"] <= pair[0] <= cluster["high"]]
        assert cluster["share"] == approx(sum(weight for _, weight in cluster_points))
        assert cluster["typical"] == find_quantile(cluster_points, 0.5)
        assert cluster["cases"] == sum(cluster["low"] <= a <= cluster["high"] for a, _ in expected_points)

    median = find_quantile(if_paid, 0.5)
    is_exempt = (
        compute_share(rows, lambda r: r["outcome"] in EXEMPT_OUTCOMES and r["payment"] == "zero") > 0.5
    )
    assert summary["median_if_paid"]["amount"] == median
    assert summary["mlatna"]["amount"] == (0 if is_exempt else median)

    low, high = min(expected_points)[0], max(expected_points)[0]
    assert (summary["batna"]["amount"], summary["watna"]["amount"]) == (
        (low, high) if side == "payer" else (high, low)
    )
    amounts_used = {(row["id"], result["amount_used"]) for row, result in list_results(rows)}
    for alternative in (summary[key] for key in ("batna", "watna", "mlatna", "median_if_paid")):
        assert (alternative["id"], alternative["amount"]) in amounts_used
        assert alternative["utility"] == alternative["amount"] * (-1 if side == "payer" else 1)
    limits = summary["limits"]
    low = max(low, limits["accepts_at_least"] or 0)
    high = high if limits["pays_at_most"] is None else min(high, limits["pays_at_most"])
    assert summary["zopa"] == ({"low": low, "high": high} if low <= high else None)
