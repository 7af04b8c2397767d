"""Ingestion rates of short records and of files."""

import shutil
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import timing
from benchmarks.comparison.baseline import BaselineClient, get_baseline_index
from benchmarks.comparison.table import print_comparison_row, print_round_ratios
from benchmarks.stack import (
    Stack,
    read_texts,
    run_command,
    wait_for_idle_cpu,
    write_records,
)
from precedentes.sample import write_sample
from precedentes_core.settings import get_settings
from precedentes_core.stores import catalog

SCANNED_PDF_PATTERNS = ("*-scan.pdf", "*-ocr.pdf")  # the baseline has no OCR

TimedIngestion = Callable[[str], float]  # returns the seconds taken to fill the named index


def warm_up(baseline: BaselineClient, shared: Path) -> None:
    """Ingest unrelated texts in both systems, so that timings exclude model loading and JIT warm-up."""
    rulings = read_texts(shared / "data/tcern-decicontas/decisions.jsonl", key="id")
    texts = {f"{key}-{n}": text[n * 150 :][:150] for key, text in rulings.items() for n in range(4)}
    path = write_records(texts, get_settings().home / "warm-up.jsonl")
    run_command("ingest", path, "--no-refit", "-c", "warm-up")
    catalog.drop_collection("warm-up")
    baseline("ingest_records", get_baseline_index("warm-up"), dict(list(texts.items())[:300]))


def compare_ingestion_rates(
    description: str,
    count: int,
    unit: str,
    baseline_ingestion: TimedIngestion,
    product_ingestions: dict[str, TimedIngestion],
    round_count: int,
    kept_collection: str | None = None,
) -> None:
    """Print each system's median ingestion rate over alternating rounds, each on a new index.

    Several rounds are needed because the machine's speed drifts. The very last ingestion fills
    `kept_collection`, if that is given. The other collections are dropped.
    """
    times = defaultdict(list)
    last_run = round_count - 1, list(product_ingestions)[-1]
    for number in range(round_count):
        wait_for_idle_cpu()
        times["peer"].append(baseline_ingestion(f"round-{number}"))
        for entry_point, timed_ingestion in product_ingestions.items():
            collection = ((number, entry_point) == last_run and kept_collection) or f"round-{number}"
            wait_for_idle_cpu()
            times[entry_point].append(timed_ingestion(collection))
            if collection != kept_collection:
                catalog.drop_collection(collection)
    for entry_point in product_ingestions:
        print_comparison_row(
            f"{description}, {entry_point}",
            count / median(times[entry_point]),
            count / median(times["peer"]),
            unit,
        )
        print_round_ratios(times["peer"], times[entry_point])


def time_cli_ingestion(path: Path, collection: str) -> float:
    """Return the seconds until `path` is searchable in `collection`; exit if any document fails."""

    def ingest_path() -> None:
        if failed := run_command("ingest", path, "--no-refit", "-c", collection)["failed"]:
            raise SystemExit(f"{len(failed)} documents of {path.name} failed, such as {failed[0]}.")

    return timing.measure_seconds(ingest_path)


def compare_record_ingestion(stack: Stack, baseline: BaselineClient, path: Path, round_count: int) -> None:
    name, texts = path.parent.name, read_texts(path)
    compare_ingestion_rates(
        f"Ingest {name}",
        len(texts),
        "records/s",
        lambda round_name: baseline("ingest_records", get_baseline_index(name, round_name), texts),
        {
            "HTTP": lambda collection: timing.measure_seconds(lambda: stack.ingest_texts(collection, texts)),
            "command line": partial(time_cli_ingestion, path),
        },
        round_count,
        kept_collection=name,
    )
    print(f"| Refit {name} | {timing.measure_seconds(lambda: run_command('refit', '-c', name)):.1f} s | | |")


def compare_file_ingestion(baseline: BaselineClient, shared: Path, round_count: int) -> None:
    directory = get_settings().home / "files"
    write_sample(directory)
    for path in (*shared.glob("documents/*/*.pdf"), *shared.glob("documents/*/*.html")):
        if not any(map(path.match, SCANNED_PDF_PATTERNS)):
            shutil.copy(path, directory)
    count = sum(path.is_file() for path in directory.rglob("*"))
    compare_ingestion_rates(
        f"Ingest {count} text PDFs and HTML files",
        count,
        "files/s",
        lambda round_name: baseline("ingest_files", get_baseline_index("files", round_name), str(directory)),
        {"command line": partial(time_cli_ingestion, directory)},
        round_count,
    )
