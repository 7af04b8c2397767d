"""Benchmark of ingestion, refit, search, groups and other latencies at a labour court's scale.

Each synthetic case recombines three real sentences from headnotes on one topic. Types, dates and outcomes are
random.
"""

import argparse
import json
import random
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, product
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks import latency, timing
from benchmarks.monitoring import monitor_operation, print_sizes
from benchmarks.stack import (
    SHARED,
    Stack,
    get_largest_process_mb,
    run_command,
    start_stack,
    wait_for_idle_cpu,
)
from precedentes_core.domain.scope import Scope
from precedentes_core.fitted import Floats
from precedentes_core.settings import get_settings
from precedentes_core.stores import cases, catalog, opensearch
from precedentes_core.stores.vector_codec import quantize_rows
from search.filters import build_filter_clauses
from search.query import build_text_query
from search.request import Filters
from search.retrievers import build_knn_clause

FULL_COLLECTION, TENTH_COLLECTION = "scale", "tenth"
STEP_COUNT = 10
QUERY_COUNT = 500
OUTCOME_SHARES = {"imposed": 0.6, "acquitted": 0.3, "pending": 0.1}
FILTERS = {
    "no filter": Filters(),
    "half the cases": Filters(type=("Acórdão",)),
    "one year in twenty": Filters.model_validate({"date_from": "2015-01-01", "date_to": "2015-12-31"}),
}


def generate_synthetic_cases(shared: Path) -> Iterator[dict[str, str]]:
    topics: dict[str, list[str]] = {}
    for name in ("tjrj-temas", "juristcu-pool"):
        for row in map(json.loads, (shared / "data" / name / "corpus.jsonl").read_text().splitlines()):
            topic = str(row["metadata"].get("temas") or row["metadata"].get("tema"))
            sentences = re.split(r"(?<=[a-zà-ÿA-Z]{4}[.;,])\s+", row["text"])
            topics.setdefault(topic, []).extend(s for s in sentences if 6 <= len(s.split()) <= 20)
    pools = [sentences for sentences in topics.values() if len(sentences) >= 40]
    rng = random.Random(0)
    for number, pool in enumerate(iter(lambda: rng.choice(pools), None)):
        outcome = rng.choices(list(OUTCOME_SHARES), list(OUTCOME_SHARES.values()))[0]
        yield {
            "id": f"case-{number}",
            "text": " ".join(rng.sample(pool, 3)),
            "type": rng.choice(("Acórdão", "Decisão")),
            "date": f"{rng.randrange(2005, 2025)}-{rng.randrange(1, 13):02}-15",
            "outcome": outcome,
            "amount": str(rng.randrange(1000, 90_000, 500)) if outcome == "imposed" else "",
        }


def write_jsonl(rows: Iterable[dict[str, str]]) -> Path:
    path = get_settings().home / "cases.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def ingest_rows(rows: list[dict[str, str]]) -> None:
    path = write_jsonl(rows)
    rate = len(rows) / timing.measure_seconds(
        lambda: run_command("ingest", path, "--no-refit", "-c", FULL_COLLECTION)
    )
    size = catalog.summarize_collection(catalog.load_collection(FULL_COLLECTION)).cases
    print(
        f"Up to {size:,}: {rate:.0f} records/s; largest worker {get_largest_process_mb('worker'):.0f} MB",
        flush=True,
    )


def measure_search_latency(stack: Stack, unindexed_rows: Iterator[dict[str, str]]) -> None:
    """Print the search latency of both collections.

    Requests alternate between them, so that JVM warm-up and machine speed affect both equally.
    """
    requests_by_collection = {
        name: _build_requests(name, unindexed_rows) for name in (TENTH_COLLECTION, FULL_COLLECTION)
    }
    for kind in requests_by_collection[FULL_COLLECTION]:
        times: dict[str, list[float]] = {name: [] for name in requests_by_collection}
        for query_index, name in product(range(QUERY_COUNT), requests_by_collection):
            times[name].append(
                timing.measure_seconds(
                    partial(stack.search_collection, name, **requests_by_collection[name][kind][query_index])
                )
            )
        for name, seconds in times.items():
            percentiles_ms = timing.compute_percentiles(seconds)
            print(
                f"  {kind}, {name}: p50 {percentiles_ms['p50']:.1f} ms, p95 {percentiles_ms['p95']:.1f} ms",
                flush=True,
            )


def _build_requests(name: str, unindexed_rows: Iterator[dict[str, str]]) -> dict[str, list[dict[str, str]]]:
    def get_next_text() -> str:
        return next(unindexed_rows)["text"]

    indexed = islice(cases.iter_cases(catalog.load_collection(name).current, {"match_all": {}}), QUERY_COUNT)
    return {
        "indexed case": [{"like": record.case.id} for record in indexed],
        "pasted case": [
            {"text": f"{get_next_text()} {get_next_text()} {get_next_text()}"} for _ in range(QUERY_COUNT)
        ],
        "keywords": [{"text": " ".join(get_next_text().split()[2:6])} for _ in range(QUERY_COUNT)],
    }


def measure_vector_recall(unindexed_rows: Iterator[dict[str, str]], query_count: int = 100) -> None:
    """Print the share of the exact ten nearest neighbours that approximate search retrieves.

    The approximate search runs at the default depth.
    """
    generation = catalog.load_collection(FULL_COLLECTION).current
    queries = [
        build_text_query(generation, row["text"]).vectors for row in islice(unindexed_rows, query_count)
    ]
    joined = [np.concatenate([query[space][0] for space in generation.fitted_spaces]) for query in queries]
    for field, vectors in (("vector_encoder", [q["encoder"][0] for q in queries]), ("vector_joined", joined)):
        for name, filters in FILTERS.items():
            filter_query = {
                "bool": {
                    "filter": [
                        Scope(FULL_COLLECTION).build_search_filter(),
                        *build_filter_clauses(filters, ()),
                    ]
                }
            }
            recall = mean(
                _compute_recall(generation.index, field, vector, filter_query) for vector in vectors
            )
            print(f"  {field}, {name}: {recall:.3f}", flush=True)


def _compute_recall(index: str, field: str, vector: Floats, filter_query: opensearch.Json) -> float:
    parameters = {"field": field, "query_value": quantize_rows(vector), "space_type": "cosinesimil"}
    exact = {
        "script_score": {
            "query": filter_query,
            "script": {"lang": "knn", "source": "knn_score", "params": parameters},
        }
    }
    approximate = build_knn_clause(field, vector, 100, filter_query)
    exact_ids, approximate_ids = (
        {
            hit["_id"]
            for hit in opensearch.search_index(index, {"query": query, "size": size, "_source": False})[
                "hits"
            ]["hits"]
        }
        for query, size in ((exact, 10), (approximate, 100))
    )
    return len(exact_ids & approximate_ids) / len(exact_ids)


def measure_collection(stack: Stack, unindexed_rows: Iterator[dict[str, str]]) -> None:
    with monitor_operation("Refit", stack, FULL_COLLECTION):
        run_command("refit", "-c", FULL_COLLECTION)
    wait_for_idle_cpu()
    measure_vector_recall(unindexed_rows)
    print_sizes(FULL_COLLECTION)
    with monitor_operation("Groups and map", stack, FULL_COLLECTION):
        run_command("groups", "-c", FULL_COLLECTION)
    wait_for_idle_cpu()
    latency.measure_latencies(stack, FULL_COLLECTION)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=SHARED)
    parser.add_argument("--cases", type=int, default=210_000)
    arguments = parser.parse_args()
    rows = generate_synthetic_cases(arguments.shared)
    with start_stack() as stack:
        for step in range(1, STEP_COUNT + 1):
            ingest_rows(list(islice(rows, arguments.cases // STEP_COUNT)))
            if step in (1, STEP_COUNT):
                measure_collection(stack, rows)
        run_command(
            "ingest", write_jsonl(islice(rows, arguments.cases // STEP_COUNT)), "-c", TENTH_COLLECTION
        )
        wait_for_idle_cpu()
        measure_search_latency(stack, rows)


if __name__ == "__main__":
    main()
