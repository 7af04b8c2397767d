"""Benchmark of outcome probabilities and fine ranges, through the HTTP API.

Probabilities are measured on tjal-outcomes and ranges on tcern-decicontas. Only the train splits are indexed.
A test text is sent as a query and nothing else of its row is, so no outcome extracted from it can leak into
an estimate. Where the product declines to answer, the baseline's answer is scored.
"""

import argparse
import datetime
import gzip
import json
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import binomtest, bootstrap

from benchmarks.stack import ROOT, SHARED, Stack, run_command, start_stack
from precedentes_core.fitted import Floats
from precedentes_core.legal.values import parse_digits
from precedentes_core.settings import get_settings
from precedentes_core.stores import catalog
from search.evaluation.statistics import compute_confidence_interval

JsonObject = dict[str, Any]

OUTCOMES = {
    "no": "denied",
    "partial": "partly_granted",
    "yes": "granted",
    "prejudicada": "moot",
    "not-cognized": "not_heard",
    "conflito-competencia": "other",
}
AMOUNT_PATTERN = re.compile(
    r"R\$\s*(\d(?:[\d.]*\d)?(?:, ?\d\d\b)?)(?:,?\s*\([^()]*\))?(?:\s*reais)?", re.IGNORECASE
)
AMOUNT_IN_WORDS_PATTERN = re.compile(r"\b(?:reais|mil|centavos)\b", re.IGNORECASE)
MISS_PENALTY = 10  # 2 / alpha, for an 80% range (Gneiting and Raftery, 2007)
BIN_COUNT = 10
PLOT_PATH = ROOT / "docs" / "images" / "calibration.svg"


def fetch_outcome_estimates(
    stack: Stack, records: Sequence[JsonObject], requests: Sequence[JsonObject]
) -> list[JsonObject]:
    """Index `records` in a temporary collection and return the outcome estimate for each request."""
    table = get_settings().home / "records.jsonl"
    table.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
    name = f"of-{len(records)}"
    run_command("ingest", table, "--collection", name)
    try:
        with ThreadPoolExecutor(2) as pool:
            return list(
                pool.map(lambda r: stack.send_request("POST", f"/v1/outlook?collection={name}", r), requests)
            )
    finally:
        catalog.drop_collection(name)


def format_mean_with_interval(values: Floats) -> str:
    low, high = compute_confidence_interval(values)
    return f"{values.mean():.3f} ({low:.3f} to {high:.3f})"


def compute_interval_scores(truth: Floats, low: Floats | float, high: Floats | float) -> Floats:
    return high - low + MISS_PENALTY * ((low - truth).clip(0) + (truth - high).clip(0))


def appeals(stack: Stack, shared: Path) -> None:
    """Print the accuracy and Brier score on tjal-outcomes, and write the calibration plot."""
    with gzip.open(shared / "data/tjal-outcomes/decisions.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = [row | {"outcome": OUTCOMES[row["outcome"]]} for row in map(json.loads, lines)]
    train = [
        {k: row[k] for k in ("id", "text", "date", "outcome")} for row in rows if row["split"] == "train"
    ]
    test = [row for row in rows if row["split"] == "test" and not row["text_states_outcome"]]
    previous_days = [datetime.date.fromisoformat(row["date"]) - datetime.timedelta(1) for row in test]
    requests = [
        {"text": r["text"], "filters": {"date_to": previous_day}}
        for r, previous_day in zip(test, previous_days, strict=True)
    ]
    responses = fetch_outcome_estimates(stack, train, requests)

    classes = list(OUTCOMES.values())
    truth = np.equal.outer([row["outcome"] for row in test], classes)
    base_rates = np.equal.outer([row["outcome"] for row in train], classes).mean(axis=0)

    def collect_probabilities(field: str) -> Floats:
        values_by_query = [
            {outcome["outcome"]: outcome[field] for outcome in a["outcomes"]} for a in responses
        ]
        return np.array(
            [
                [values.get(name, 0) for name in classes] if values else base_rates
                for values in values_by_query
            ]
        )

    print(f"\ntjal-outcomes: {len(test):,} queries, {sum(not a['enough'] for a in responses)} declined\n")
    print("| Estimate | Accuracy (95%) | Brier score (95%) |\n| --- | --- | --- |")
    estimates = {"Base rates": np.tile(base_rates, (len(test), 1))}
    estimates |= {
        "Weighted share": collect_probabilities("share"),
        "Probability": collect_probabilities("probability"),
    }
    for name, estimate in estimates.items():
        is_correct = estimate.argmax(axis=1) == truth.argmax(axis=1)
        print(
            f"| {name} | {format_mean_with_interval(is_correct)} | "
            f"{format_mean_with_interval(np.square(estimate - truth).sum(axis=1))} |"
        )
    PLOT_PATH.write_text(render_calibration_plot(estimates["Probability"].ravel(), truth.ravel()), "utf-8")


def render_calibration_plot(probabilities: Floats, occurred: Floats) -> str:
    """Return an SVG reliability diagram of every outcome of every query, binned by probability."""

    def format_x(share: float) -> str:
        return f"{56 + 300 * share:.1f}"

    def format_y(share: float) -> str:
        return f"{316 - 300 * share:.1f}"

    parts = ['<rect width="380" height="364" fill="#fff"/>']
    for tick in np.linspace(0, 1, 6):
        parts += [
            f'<path d="M{format_x(0)} {format_y(tick)}H{format_x(1)}'
            f'M{format_x(tick)} {format_y(0)}V{format_y(1)}" stroke="#e1dfd7"/>',
            f'<text x="{format_x(tick)}" y="333">{tick:.0%}</text>',
            f'<text x="50" y="{format_y(tick)}" dy="4" text-anchor="end">{tick:.0%}</text>',
        ]
    parts.append(
        f'<path d="M{format_x(0)} {format_y(0)}L{format_x(1)} {format_y(1)}" '
        f'stroke="#8b9190" stroke-dasharray="4"/>'
    )
    bins = (probabilities * BIN_COUNT).astype(int).clip(max=BIN_COUNT - 1)
    for in_bin in (bins == number for number in np.unique(bins)):
        mean_probability, observed_frequency = probabilities[in_bin].mean(), occurred[in_bin].mean()
        low, high = binomtest(int(occurred[in_bin].sum()), int(in_bin.sum())).proportion_ci(method="wilson")
        parts += [
            f'<path d="M{format_x(mean_probability)} {format_y(low)}V{format_y(high)}" '
            f'stroke="#17564f" stroke-width="1.5"/>',
            f'<circle cx="{format_x(mean_probability)}" cy="{format_y(observed_frequency)}" '
            f'r="3.5" fill="#17564f"/>',
        ]
    parts += [
        '<text x="206" y="354">Probability given to an outcome</text>',
        '<text transform="translate(14 166) rotate(-90)">How often it was the outcome (95% interval)</text>',
    ]
    style = 'font-family="sans-serif" font-size="12" text-anchor="middle" fill="#1c2626"'
    opening_tag = f'<svg xmlns="http://www.w3.org/2000/svg" width="380" height="364" {style}>'
    return "\n".join([opening_tag, "<title>Calibration on tjal-outcomes</title>", *parts, "</svg>\n"])


def read_single_amount_fines(shared: Path) -> Iterator[tuple[str, JsonObject]]:
    """Yield the split and record of each labelled fine that states exactly one amount."""
    for line in (shared / "data/tcern-decicontas/decisions.jsonl").read_text("utf-8").split("\n"):
        ruling = json.loads(line or '{"spans": []}')
        for span in ruling["spans"]:
            text = ruling["text"][span["start"] : span["end"]]
            if span["label"] == "MULTA" and len(amounts := AMOUNT_PATTERN.findall(text)) == 1:
                fine = {
                    "text": text,
                    "penalty_kind": "fine",
                    "amount": parse_digits(amounts[0].replace(" ", "")),
                }
                yield ruling["split"], {"id": f"{ruling['id']}-{span['start']}", **fine}


def fines(stack: Stack, shared: Path) -> None:
    """Print the coverage and interval score of the fine ranges on tcern-decicontas."""
    spans = list(read_single_amount_fines(shared))
    train, test = ([fine for split, fine in spans if split == name] for name in ("train", "test"))
    masked = [AMOUNT_PATTERN.sub("R$ [valor]", fine["text"]) for fine in test]
    assert not any(map(AMOUNT_IN_WORDS_PATTERN.search, masked)), "an amount in words is left unmasked"
    responses = fetch_outcome_estimates(stack, train, [{"text": text} for text in masked])

    truth = np.log10([fine["amount"] for fine in test])
    baseline_range = np.percentile(np.log10([fine["amount"] for fine in train]), [10, 90])
    predicted_ranges = [a["amounts"][0]["range"] if a["amounts"] else None for a in responses]
    low, high = np.array(
        [np.log10([r["low"], r["high"]]) if r else baseline_range for r in predicted_ranges]
    ).T

    def compute_mean_ratio(product_scores: Floats, baseline_scores: Floats, axis: int = -1) -> Floats:
        return np.asarray(product_scores.mean(axis) / baseline_scores.mean(axis))

    covered, pair = (
        (low <= truth) & (truth <= high),
        (compute_interval_scores(truth, low, high), compute_interval_scores(truth, *baseline_range)),
    )
    bounds = bootstrap(pair, compute_mean_ratio, paired=True, method="percentile", rng=0).confidence_interval
    declined = np.array([r is None for r in predicted_ranges])
    print(f"\ntcern-decicontas: {len(test)} queries, {declined.sum()} declined\n")
    print(f"- Covered by the 80% range: {format_mean_with_interval(covered)}")
    print(f"- The same, counting a declined query as a miss: {(covered & ~declined).mean():.3f}")
    print(f"- Mean interval score: {pair[0].mean():.3f}, and {pair[1].mean():.3f} for train's own range")
    print(
        f"- Their ratio: {compute_mean_ratio(*pair):.3f} ({bounds.low:.3f} to {bounds.high:.3f})", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=SHARED)
    parser.add_argument("--skip", nargs="*", default=[], choices=["fines", "appeals"])
    arguments = parser.parse_args()
    with start_stack() as stack:
        for measure in (fines, appeals):
            if measure.__name__ not in arguments.skip:
                measure(stack, arguments.shared)


if __name__ == "__main__":
    main()
