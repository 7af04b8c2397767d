"""Search latency and throughput on full-length rulings.

Both systems return ten hits as passages: Precedentes is asked with `include_text: false`, as its page does.
"""

from dataclasses import replace
from itertools import batched, islice
from pathlib import Path
from typing import NamedTuple

from benchmarks.comparison.baseline import BaselineClient, get_baseline_index
from benchmarks.comparison.quality import RULING_CORPUS
from benchmarks.comparison.search_timing import SearchComparison
from benchmarks.ruling_samples import sample_queries
from benchmarks.stack import Stack

FILL_BATCH_SIZE = 200


class QueryCounts(NamedTuple):
    warm_up: int
    latency: int
    throughput: int


QUERY_COUNTS = {
    "keywords": QueryCounts(200, 200, 200),
    "legal points": QueryCounts(60, 100, 100),
    "reports": QueryCounts(16, 48, 48),
}


def compare_ruling_search(
    stack: Stack, baseline: BaselineClient, shared: Path, rulings: dict[str, str], max_query_count: int | None
) -> None:
    """Print both systems' times for each kind of query on `rulings`, which `RULING_CORPUS` holds."""
    index = _fill_baseline_index(baseline, rulings)
    comparison = SearchComparison(stack, baseline, RULING_CORPUS, index, {"include_text": False})
    unused_queries = {kind: iter(texts) for kind, texts in sample_queries(shared).items()}

    def take_queries(kind: str, count: int) -> list[str]:
        return list(islice(unused_queries[kind], min(count, max_query_count or count)))

    for kind, counts in QUERY_COUNTS.items():
        comparison.warm_up(take_queries(kind, counts.warm_up))
    for kind, counts in QUERY_COUNTS.items():
        comparison.print_latencies(f"{RULING_CORPUS}, {kind}", take_queries(kind, counts.latency))
        comparison.print_throughput(f"{RULING_CORPUS}, {kind}", take_queries(kind, counts.throughput))
    replace(comparison, options={}).print_latencies(
        f"{RULING_CORPUS}, keywords, where only Precedentes also returns each hit's whole text",
        take_queries("keywords", QUERY_COUNTS["keywords"].latency // 2),
    )


def _fill_baseline_index(baseline: BaselineClient, rulings: dict[str, str]) -> str:
    index = get_baseline_index(RULING_CORPUS)
    passage_count = sum(
        baseline("fill_passage_index", index, dict(batch))
        for batch in batched(rulings.items(), FILL_BATCH_SIZE, strict=False)
    )
    print(
        f"| Searches of {len(rulings)} rulings. The peer has all its {passage_count:,} passages at full "
        "text. For this timing only, their vectors are random mixes of its encoder's vectors for the opening "
        "words of a few passages of the same ruling. | | | |",
        flush=True,
    )
    return index
