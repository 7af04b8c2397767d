"""Search latency, throughput, memory and reranking on short texts."""

import random
import time
from pathlib import Path

import psutil

from benchmarks import timing
from benchmarks.comparison.baseline import BaselineClient, get_baseline_index
from benchmarks.comparison.search_timing import SearchComparison
from benchmarks.comparison.table import print_comparison_row, print_latency_rows
from benchmarks.stack import (
    Stack,
    get_largest_process_mb,
    read_texts,
)
from precedentes_core.settings import get_settings
from precedentes_core.stores import cases, catalog
from search.collection_config import update_collection_config
from search.profiles import BUILT_IN_PROFILES

RERANK_DEPTH = 20
KEYWORD_WARM_UP_COUNT = 30


def compare_search(stack: Stack, baseline: BaselineClient, shared: Path) -> None:
    long_cases, keywords = "tjrj-temas", "juristcu-pool"
    indexed = [
        r.case for r in cases.iter_cases(catalog.load_collection(long_cases).current, {"match_all": {}})
    ]
    random.Random(0).shuffle(indexed)
    warm_up_cases, like_cases, text_cases, concurrent_cases = (
        indexed[:600],
        *(indexed[600 + n * 250 :][:120] for n in range(3)),
    )
    for case in warm_up_cases:  # the JVM compiles the search path only after some hundreds of calls
        stack.search_collection(long_cases, like=case.id)
    comparison = SearchComparison(stack, baseline, long_cases, get_baseline_index(long_cases))
    comparison.warm_up([case.text for case in warm_up_cases[:60]])
    comparison.print_latencies(
        "Precedents of an indexed case",
        [case.text for case in like_cases],
        [{"like": case.id} for case in like_cases],
    )
    comparison.print_latencies("A pasted case", [case.text for case in text_cases])
    keyword_queries = list(read_texts(shared / "data" / keywords / "queries.jsonl").values())
    random.Random(0).shuffle(keyword_queries)
    keyword_comparison = SearchComparison(stack, baseline, keywords, get_baseline_index(keywords))
    keyword_comparison.warm_up(keyword_queries[:KEYWORD_WARM_UP_COUNT])
    keyword_comparison.print_latencies("Keywords", keyword_queries[KEYWORD_WARM_UP_COUNT:])
    comparison.print_throughput("Pasted cases", [case.text for case in concurrent_cases])
    for role in ("worker", "serve"):
        memory = psutil.Process(baseline.process.pid).memory_info().rss / 2**20
        print_comparison_row(
            f"Memory of the largest `{role}` process",
            get_largest_process_mb(role),
            memory,
            "MB",
            lower_is_better=True,
        )
    compare_reranking(stack, baseline, keywords, keyword_queries[::6])


def compare_reranking(stack: Stack, baseline: BaselineClient, name: str, queries: list[str]) -> None:
    """Compare a whole reranked search with the baseline's CrossEncoder alone, on the same hits."""
    shallow = BUILT_IN_PROFILES["keywords"].model_copy(update={"rerank_depth": RERANK_DEPTH})
    update_collection_config(name, lambda _: {"profiles": {"shallow": shallow}})
    time.sleep(catalog.CACHE_SECONDS)
    batches = [
        (query, [hit["text"] for hit in stack.search_collection(name, text=query, top=RERANK_DEPTH)["hits"]])
        for query in queries
    ]
    product_latencies = timing.measure_latencies(
        lambda q: stack.search_collection(name, text=q, rerank=True, profile="shallow"), queries
    )
    print_latency_rows(
        f"Rerank {RERANK_DEPTH} hits", product_latencies, baseline("rerank", get_settings().reranker, batches)
    )
