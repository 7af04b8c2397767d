"""Entry point of the archive benchmark, which grows one collection in steps and then measures it."""

import argparse
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks import latency, timing
from benchmarks.archive.corpus import generate_rulings
from benchmarks.comparison.ingestion import time_cli_ingestion
from benchmarks.monitoring import monitor_operation, print_sizes
from benchmarks.ruling_samples import sample_queries
from benchmarks.stack import (
    SHARED,
    Stack,
    get_largest_process_mb,
    run_command,
    start_stack,
    wait_for_idle_cpu,
    write_records,
)
from precedentes_core.settings import get_settings

COLLECTION = "archive"
QUERY_COUNTS = {"keywords": 250, "legal points": 150, "reports": 75}  # the first fifth is warm-up


def ingest_step(rulings: Iterator[tuple[str, str]], ruling_count: int, previous_count: int) -> None:
    path = write_records(dict(islice(rulings, ruling_count)), get_settings().home / "rulings.jsonl")
    rate = ruling_count / time_cli_ingestion(path, COLLECTION)
    print(
        f"Up to {previous_count + ruling_count:,} rulings: {rate:.2f} a second; "
        f"largest worker {get_largest_process_mb('worker'):.0f} MB",
        flush=True,
    )


def refit_and_search(stack: Stack, queries: dict[str, Iterator[str]]) -> None:
    """Refit the collection, and print its size and the latency of `queries` that were not sent before."""
    with monitor_operation("Refit", stack, COLLECTION):
        run_command("refit", "-c", COLLECTION)
    wait_for_idle_cpu()
    print_sizes(COLLECTION)
    search = partial(stack.search_collection, COLLECTION, include_text=False)
    for kind, query_count in QUERY_COUNTS.items():
        texts = list(islice(queries[kind], query_count))
        latencies = timing.measure_latencies(lambda text: search(text=text), texts)
        print(f"  {kind}: p50 {latencies['p50']:.0f} ms, p95 {latencies['p95']:.0f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=SHARED)
    parser.add_argument("--rulings", type=int, default=15_000)
    parser.add_argument("--steps", type=int, default=10, help="The collection is fitted after the first.")
    arguments = parser.parse_args()
    rulings = generate_rulings(arguments.shared / "data/cvm-precedents/corpus.jsonl.gz")
    queries = {kind: iter(texts) for kind, texts in sample_queries(arguments.shared).items()}
    step_size = arguments.rulings // arguments.steps
    with start_stack() as stack:
        for step in range(arguments.steps):
            ingest_step(rulings, step_size, step * step_size)
            if step in (0, arguments.steps - 1):
                refit_and_search(stack, queries)
        with monitor_operation("Groups and map", stack, COLLECTION):
            run_command("groups", "-c", COLLECTION)
        wait_for_idle_cpu()
        latency.measure_latencies(stack, COLLECTION, shared=arguments.shared)


if __name__ == "__main__":
    main()
