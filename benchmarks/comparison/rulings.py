"""Ingestion of full-length rulings, into the collection that the other parts search.

Each round, Precedentes ingests the next share of the rulings, and the baseline only a few of that share. Its
cost is proportional to the length of the text, so the two systems are compared in characters a second.
"""

from itertools import batched, islice
from math import ceil
from pathlib import Path
from statistics import median

from benchmarks import timing
from benchmarks.comparison.baseline import BaselineClient, get_baseline_index
from benchmarks.comparison.ingestion import time_cli_ingestion
from benchmarks.comparison.quality import RULING_CORPUS
from benchmarks.comparison.table import print_comparison_row, print_round_ratios
from benchmarks.stack import read_texts, run_command, wait_for_idle_cpu, write_records
from precedentes_core.settings import get_settings
from precedentes_core.stores import catalog

WARM_UP_CORPUS = "data/crsfn-appeals/decisions.jsonl.gz"
WARM_UP_RULINGS = 2
WARM_UP_CHARACTERS = 5000  # of each, for the baseline


def ingest_rulings(rulings: dict[str, str]) -> None:
    _time_ingestion(rulings, RULING_CORPUS)
    _time_refit()


def compare_ruling_ingestion(
    baseline: BaselineClient,
    shared: Path,
    rulings: dict[str, str],
    baseline_ruling_count: int,
    round_count: int,
) -> None:
    """Print both systems' median rates on `rulings`, and the time of the refit."""
    _warm_up(baseline, dict(islice(read_texts(shared / WARM_UP_CORPUS).items(), WARM_UP_RULINGS)))
    product_rates, baseline_rates = [], []
    for number, batch in enumerate(batched(rulings.items(), ceil(len(rulings) / round_count), strict=False)):
        share, subset = dict(batch), dict(batch[:baseline_ruling_count])
        wait_for_idle_cpu()
        seconds = baseline("ingest_long_texts", get_baseline_index("rulings", f"round-{number}"), subset)
        baseline_rates.append(_count_characters(subset) / seconds)
        wait_for_idle_cpu()
        product_rates.append(_count_characters(share) / _time_ingestion(share, RULING_CORPUS))
    refit_seconds = _time_refit()

    product_rate, baseline_rate = median(product_rates), median(baseline_rates)
    character_count = _count_characters(rulings)
    mean_length = character_count / len(rulings)
    print_comparison_row(
        f"Ingest {len(rulings)} full-length rulings (the peer: {len(subset)} of them a round)",
        product_rate / 1000,
        baseline_rate / 1000,
        "thousand characters/s",
    )
    print_round_ratios(product_rates, baseline_rates)
    print_comparison_row(
        f"The same in rulings of {mean_length:,.0f} characters, their mean",
        product_rate / mean_length,
        baseline_rate / mean_length,
        "rulings/s",
    )
    print(f"| Refit those rulings | {refit_seconds:.1f} s | | |")
    print_comparison_row(
        "Ingest and refit them",
        character_count / (character_count / product_rate + refit_seconds) / 1000,
        baseline_rate / 1000,
        "thousand characters/s",
    )


def _warm_up(baseline: BaselineClient, texts: dict[str, str]) -> None:
    """Ingest `texts` in both systems, so that timings exclude loading the models and compiling the rules."""
    _time_ingestion(texts, "warm-up")
    catalog.drop_collection("warm-up")
    excerpts = {key: text[:WARM_UP_CHARACTERS] for key, text in texts.items()}
    baseline("ingest_long_texts", get_baseline_index("warm-up-rulings"), excerpts)


def _time_ingestion(texts: dict[str, str], collection: str) -> float:
    return time_cli_ingestion(write_records(texts, get_settings().home / "rulings.jsonl"), collection)


def _time_refit() -> float:
    return timing.measure_seconds(lambda: run_command("refit", "-c", RULING_CORPUS))


def _count_characters(texts: dict[str, str]) -> int:
    return sum(map(len, texts.values()))
